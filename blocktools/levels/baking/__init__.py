"""Merging a level into chunks: hidden faces go, and equal ones are joined. `bakery.py` names the steps."""
