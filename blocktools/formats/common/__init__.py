"""What every format takes and gives: a welded kit or a scene, and its output."""
