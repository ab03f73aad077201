"""Builds dist/blocktools-<version>.zip for Blender to install: `python scripts/build_extension.py [FOLDER]`."""

import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def build(folder: Path) -> Path:
    """An extension has its `__init__.py` beside its manifest, so the package's contents are the zip's root."""
    manifest = ROOT / "blender_manifest.toml"
    package = ROOT / "blocktools"
    files = {
        path.relative_to(package).as_posix(): path
        for path in package.rglob("*")
        if path.suffix in (".py", ".toml", ".png")
    }
    files |= {manifest.name: manifest, "LICENSE": ROOT / "LICENSE"}
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"blocktools-{tomllib.loads(manifest.read_text())['version']}.zip"
    with zipfile.ZipFile(target, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name].read_bytes(), zipfile.ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
