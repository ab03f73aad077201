"""What blocktools stores in a .blend, and Blender's types as the rest of the add-on uses them."""
