"""Godot's text resources: a MeshLibrary for a kit, and a scene for a level."""
