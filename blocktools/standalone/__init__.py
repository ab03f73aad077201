"""What the command needs where it runs outside Blender. The extension leaves this folder out."""
