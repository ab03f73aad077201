"""The kit as plain data, and the steps that work on it: naming, checks, ids, packing and welding."""
