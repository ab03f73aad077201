"""Paths and names, and reading and writing files safely, on every system."""
