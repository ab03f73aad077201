"""Fitting boxes to meshes."""
