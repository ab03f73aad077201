"""What Blender's importer gets wrong about an .obj without a word: a missing .mtl, and a BOM, which hides a line."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..files.reading import read_bytes
from ..kit.findings import refusal

_LIBRARY = re.compile(rb"(?m)mtllib(?<![^\n]mtllib)[ \t]+(.*?)[ \t\r]*$")  # With `^`, each byte would be tried.
_MAP = re.compile(rb"(?mi)^([ \t]*(?:map_\w+|bump|norm|refl)[ \t]+)(.*?)[ \t\r]*$")


@contextmanager
def fit_to_import(path: Path, inputs: set[Path]) -> Iterator[Path]:
    """Yield the file itself, or a copy that has no BOM. Its material files are added to `inputs`."""
    text = read_bytes(path)
    libraries = {}
    for name in _LIBRARY.findall(text.removeprefix(BOM_UTF8)):
        named = path.parent / os.fsdecode(name.strip(b'"').replace(b"\\", b"/"))
        if found := next(filter(os.path.isfile, (named, path.with_suffix(".mtl"))), None):
            libraries[found] = read_bytes(found)
        elif b"usemtl" in text:
            remedy = "Put it beside the model, or remove the line mtllib to export it without materials."
            raise refusal("missing-file", path, f"Its materials are in {named.name}, which is missing.", remedy)
    inputs.update(libraries)
    if not any(each.startswith(BOM_UTF8) for each in (text, *libraries.values())):
        yield path
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        materials = (_with_whole_paths(each, file.parent) for file, each in libraries.items())
        copy.with_name("materials.mtl").write_bytes(b"\n".join(materials))
        copy.write_bytes(b"mtllib materials.mtl\n" + _LIBRARY.sub(b"", text.removeprefix(BOM_UTF8)))
        yield copy


def _with_whole_paths(library: bytes, folder: Path) -> bytes:
    def mend(line: re.Match[bytes]) -> bytes:
        """Make the path absolute. Options stand before it, and it may have spaces."""
        words = line[2].replace(b"\\", b"/").split(b" ")
        paths = [folder.absolute() / os.fsdecode(b" ".join(words[first:]).strip(b'"')) for first in range(len(words))]
        first = next((index for index, path in enumerate(paths) if os.path.isfile(path)), len(words) - 1)  # noqa: PTH113
        return line[1] + b" ".join([*words[:first], os.fsencode(paths[first])])

    return _MAP.sub(mend, library.removeprefix(BOM_UTF8))
