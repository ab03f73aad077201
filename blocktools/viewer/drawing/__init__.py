"""What the viewer draws, with Panda3D: its window, its pictures and its sprites."""
