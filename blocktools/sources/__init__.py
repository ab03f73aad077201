"""What a kit can be read from."""
