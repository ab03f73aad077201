"""Setting up a family of pieces in the panel."""
