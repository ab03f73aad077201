"""Pieces that choose themselves by their neighbours: their roles, and how a kit names, checks and proposes them."""
