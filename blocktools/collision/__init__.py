"""Fitting boxes to meshes. box_fitting.py has the promise, and the steps that keep it."""
