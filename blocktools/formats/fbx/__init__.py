"""Reading .fbx files of version 7, binary or text."""
