"""Everything that needs Blender: reading scenes, building blocks, operators and panels."""
