"""The tag table, as JSON and as code."""
