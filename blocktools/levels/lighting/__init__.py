"""Light as vertex colours. It spreads through a lattice of voxels, and `volume.py` names the steps."""
