"""Blocks: where tiles come from, block sets, and the shapes that they make."""
