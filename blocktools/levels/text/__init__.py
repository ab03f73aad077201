"""A level as it is written: maps, legends, layers and tracks, and reading and writing them."""
