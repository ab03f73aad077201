"""A pack of model files as a kit of objects."""
