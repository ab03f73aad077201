"""Choosing by pictures, on a board that lies over the 3D view."""
