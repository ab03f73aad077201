"""Shows exported files as a game would. docs/viewer.md says which modules need Panda3D and which only NumPy."""
