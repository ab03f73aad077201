"""One module for each file format, and writing files safely."""
