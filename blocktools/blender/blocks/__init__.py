"""Making and changing a kit's blocks: their list, objects, atlas and materials."""
