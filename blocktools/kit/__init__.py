"""A kit as its source gives it, with the findings on it, their fixes, and the packing of its tiles."""
