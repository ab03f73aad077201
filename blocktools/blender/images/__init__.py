"""Reading Blender's images, and atlases among them."""
