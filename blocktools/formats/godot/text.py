"""The syntax of .tres and .tscn files."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha1
from typing import Any

from ...base.arrays import Array
from ...files.writing import Content
from ..common.output import Output, copy_name

# Without these, the editor compresses an image lossily as soon as it sees it in 3D.
_IMPORT = b"""[remap]

importer="texture"

[params]

compress/mode=0
mipmaps/generate=true
detect_3d/compress_to=0
"""


class Code(str):
    """A value in Godot's own syntax. Any other is written as JSON, which Godot reads as data."""


literal = json.JSONEncoder(ensure_ascii=False).encode


def call(kind: str, numbers: Iterable[float]) -> Code:
    return Code(f"{kind}({', '.join(f'{number + 0:.8g}' for number in numbers)})")


def transform(matrix: Array) -> Code:
    """Return a Transform3D for a 4 x 4 matrix in Godot's axes, which are the .glb's."""
    return call("Transform3D", [*matrix[:3, :3].round(7).ravel().tolist(), *matrix[:3, 3].tolist()])


def fields(values: Mapping[str, Any]) -> str:
    """Return a line for each value. One that is None gets none, and so keeps its default."""
    given = ((key, value) for key, value in values.items() if value is not None)
    return "".join(f"{key} = {value if isinstance(value, Code) else literal(value)}\n" for key, value in given)


def _id_of(text: str) -> str:
    return sha1(text.encode(), usedforsecurity=False).hexdigest()[:12]


class Document:
    """The resources of one file, and the images beside it. Equal resources are shared.

    Their ids follow from their content, so that a new piece changes no line of another.
    """

    def __init__(self) -> None:
        self.output = Output()
        self._external: dict[tuple[str, str], str] = {}
        self._internal: dict[tuple[str, str], str] = {}

    def external(self, kind: str, path: str) -> Code:
        return Code(f'ExtResource("{self._external.setdefault((kind, path), _id_of(path))}")')

    def image(self, name: str, data: bytes) -> Code:
        self.output.add(name, [data])
        self.output.seeds[f"{name}.import"] = [_IMPORT]
        return self.external("Texture2D", name)

    def resource(self, kind: str, body: str) -> Code:
        return Code(f'SubResource("{self._internal.setdefault((kind, body), _id_of(kind + body))}")')

    def finish(self, name: str, head: str, body: Iterable[str]) -> Output:
        parts = [f"[{head} format=3]\n\n"]
        parts += (
            f'[ext_resource type="{kind}" path={literal(path)} id="{n}"]\n'
            for (kind, path), n in self._external.items()
        )
        parts += (f'\n[sub_resource type="{kind}" id="{n}"]\n{text}' for (kind, text), n in self._internal.items())
        content: Content = ["".join([*parts, *body]).encode()]
        self.output.add(copy_name(name), content)
        self.output.add(name, content)
        return self.output
