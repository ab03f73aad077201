"""From a level to what is exported: its layout, hidden faces, chunks, collision and JSON."""
