"""Builds dist/blocktools-<version>.zip for Blender to install: `python3 scripts/build_extension.py [FOLDER]`.

It needs nothing installed, and runs on the Python 3.9 of a Mac.
"""

import re
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_OUTSIDE_BLENDER = ("__main__.py", "standalone/", "viewer/", "cli/viewing.py")


def build(folder: Path) -> Path:
    """Write the zip. An extension has its `__init__.py` beside its manifest, so the package's contents are its root."""
    manifest = ROOT / "blender_manifest.toml"
    package = ROOT / "blocktools"
    paths = (path.relative_to(package) for path in package.rglob("*") if path.suffix in (".py", ".toml", ".png"))
    files = {path.as_posix(): package / path for path in paths if not path.as_posix().startswith(_OUTSIDE_BLENDER)}
    files |= {manifest.name: manifest, "LICENSE": ROOT / "LICENSE"}
    (version,) = re.findall(r'(?m)^version = "(.*)"', manifest.read_text(encoding="utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"blocktools-{version}.zip"
    with zipfile.ZipFile(target, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name].read_bytes(), zipfile.ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
