"""The levels of a .blend: their list, their texts, and the objects that show them."""
