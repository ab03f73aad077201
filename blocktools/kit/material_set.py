"""The materials of one kit, which may come from many files. Equal ones are shared."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..base.arrays import owners
from ..image.textures import Texture
from ..mesh.geometry import Geometry
from ..mesh.materials import Material
from . import naming
from .findings import Finding
from .model import Piece


@dataclass(frozen=True)
class _Content:
    """An image's bytes as a key.

    Only a sample is hashed, since all of a large file would take as long as reading it.
    """

    sample: bytes
    data: bytes = field(hash=False)

    @classmethod
    def of(cls, texture: Texture) -> "_Content":
        data = texture.original or texture.pixels.tobytes()
        return cls(data[:: len(data) // 4096 + 1], data)


@dataclass
class MaterialSet:
    many_files: bool = False  # Then materials that differ only in name are equal.
    materials: list[Material] = field(default_factory=list)
    inputs: set[Path] = field(default_factory=set)  # The files of their images.
    notes: list[Finding] = field(default_factory=list)  # Of no material in particular.
    _problems: dict[int, Sequence[Finding]] = field(default_factory=dict)
    _indices: dict[Hashable, int] = field(default_factory=dict)
    _textures: dict[Hashable, Texture] = field(default_factory=dict)

    def add(self, material: Material, problems: Sequence[Finding] = ()) -> int:
        """Return the material's index, which is that of an equal one if the set has it already."""
        name = "" if self.many_files else naming.COPY_SUFFIX.sub("", material.name)
        index = self._indices.setdefault((replace(material, name=name), tuple(problems)), len(self.materials))
        if index == len(self.materials):
            self.materials.append(material)
            if problems:
                self._problems[index] = problems
        return index

    def shared(self, texture: Texture, key: Hashable = None) -> Texture:
        """Return the first texture that had this key or, with no key, this content."""
        tiles = None if texture.tiles is None else (texture.tiles.tobytes(), *texture.animations.items())
        return self._textures.setdefault(key or (_Content.of(texture), texture.size, tiles), texture)

    def made_once(self, key: Hashable, make: Callable[[], Texture]) -> Texture:
        """Return the texture for that key, which is made only the first time."""
        if key not in self._textures:
            self._textures[key] = self.shared(make())
        return self._textures[key]

    def findings(self, pieces: Sequence[Piece], geometry: Geometry) -> Iterator[Finding]:
        """Yield the notes, and each material's problems once for each piece that shows it."""
        yield from self.notes
        for index, problems in self._problems.items():
            for number in np.unique(owners(geometry.triangle_starts)[geometry.materials == index]).tolist():
                place = pieces[number].place or pieces[number].source
                source = pieces[number].source
                yield from (replace(each, place=f"{place}: {each.place}", piece=source) for each in problems)
