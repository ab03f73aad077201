"""What runs when Blender loads, saves, undoes or changes a file."""
