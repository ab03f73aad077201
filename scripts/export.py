"""Exports from a bare clone: `blender -b [FILE.blend] -P scripts/export.py -- [arguments of blocktools export]`."""

import gc
import sys
from pathlib import Path

gc.set_threshold(200_000)  # Importing and exporting make many objects and little garbage.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

try:
    from blocktools.blender.host import run_command
except (ImportError, SyntaxError) as error:  # Blender would exit with 0.
    sys.exit(f"blocktools needs Blender 4.2 or newer, with NumPy: {error}")

sys.exit(run_command(["export", *(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])]))
