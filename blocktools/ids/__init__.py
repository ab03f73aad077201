"""All that keeps ids from moving: tags, the lock and its file, other evidence, merging and comparing."""
