"""Shows exported files as a game would. These modules need only NumPy, and drawing/ needs Panda3D."""
