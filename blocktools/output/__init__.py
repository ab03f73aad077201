"""The output folder: which of its files are ours, which are out of date, and whether they agree."""
