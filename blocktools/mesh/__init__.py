"""Geometry as kit-wide arrays, its materials, and the steps that need nothing else."""
