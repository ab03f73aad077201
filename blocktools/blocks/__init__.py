"""Block sets: their files, their meshes, and the plans for a list of blocks."""
