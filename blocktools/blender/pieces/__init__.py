"""Changing pieces that were modelled by hand: fixes, turns and colliders."""
