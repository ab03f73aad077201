"""Plumbing that knows nothing of kits: arrays, threads, limits and progress."""
