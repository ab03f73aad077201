"""The formats of an export. registry.py lists them."""
