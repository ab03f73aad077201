"""The materials of one file. They are listed while its meshes are read, and made once those are known."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...base.arrays import Array
from ...kit.findings import Finding, InputError, listing
from ...kit.material_set import MaterialSet
from ...mesh import uv_transforms
from ...mesh.geometry import SECOND_UVS, Geometry
from ...mesh.materials import COLLIDER, DEFAULT, VERTEX_COLORS, Material
from .maps import Images
from .needs import MeshNames, needs_of
from .recipes import Recipe, recipe_for
from .to_material import material_of, uv_change, vertex_colors


@dataclass
class Use:
    """A material, and what it wants of the meshes that use it."""

    material: Material | Recipe
    uv_maps: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    # For each mesh, each attribute's at the material's corners.
    values: list[list[Array]] = field(default_factory=list)

    @property
    def is_special(self) -> bool:
        return bool(self.attributes or any(self.uv_maps))


@dataclass
class Library:
    uses: list[Use] = field(default_factory=list)
    _indices: dict[Hashable, int] = field(default_factory=dict)
    # The names that each material's nodes ask meshes for.
    _named: dict[bpy.types.Material, list[str]] = field(default_factory=dict)

    def index(self, source: bpy.types.Material | None, mesh: bpy.types.Mesh) -> int:
        if (index := self._indices.get(source)) is not None:
            return index
        if source is None:
            return self._add(None, Use(DEFAULT))
        names = MeshNames(mesh)
        if (key := (source, *map(names.uv_map, self._named.get(source, ())))) in self._indices:
            return self._indices[key]
        recipe = recipe_for(source.original or source, names)
        self._named[source], names.mesh = list(names.answers), None  # An evaluated mesh does not last.
        return self._add(
            (source, *names.answers.values()) if names.answers else source,
            Use(recipe, recipe.uv_maps, recipe.attributes),
        )

    def painted(self) -> int:
        return self._add(VERTEX_COLORS, Use(VERTEX_COLORS, attributes=[""]))

    def collider(self) -> int:
        return self._add(COLLIDER, Use(COLLIDER))

    def _add(self, key: Hashable, use: Use) -> int:
        if self._indices.setdefault(key, len(self.uses)) == len(self.uses):
            self.uses.append(use)
        return self._indices[key]

    def finish(self, geometry: Geometry, shared: MaterialSet) -> Geometry:
        """The geometry that was read with this library, with its materials now in `shared`. Its arrays are changed."""
        images, shown, assigned = Images(shared), np.zeros(len(self.uses), bool), geometry.materials
        shown[assigned[:1]] = shown[assigned[1:][assigned[1:] != assigned[:-1]]] = True
        varying = [index for index, use in enumerate(self.uses) if shown[index] and (use.uv_maps or use.attributes)]
        corners: dict[int, Array | slice] = dict.fromkeys(varying, slice(None))
        if varying and shown.sum() > 1:
            owners = geometry.corner_values(geometry.materials)
            order = np.argsort(owners, kind="stable")
            corners = dict(enumerate(np.split(order, np.searchsorted(owners[order], np.arange(1, len(self.uses))))))
        for recipe in (use.material for use, is_shown in zip(self.uses, shown) if is_shown):
            if isinstance(recipe, Recipe):
                for node in needs_of(recipe.parts["color"].image, recipe.names).images:
                    images.look_ahead(node.image)
        indices = np.zeros(len(self.uses), np.int32)
        for index in np.flatnonzero(shown).tolist():
            indices[index] = shared.add(*_made(self.uses[index], geometry, corners.get(index, slice(1)), images))
        is_unchanged = (indices == np.arange(len(indices))).all()
        return geometry if is_unchanged else replace(geometry, materials=indices[geometry.materials])


def _made(use: Use, geometry: Geometry, corners: Array | slice, images: Images) -> tuple[Material, list[Finding]]:
    recipe, colors = use.material, None
    attributes = {name: np.concatenate(values) for name, values in zip(use.attributes, zip(*use.values))}
    try:
        if geometry.colors is not None and attributes:
            colors = attributes[""] if isinstance(recipe, Material) else vertex_colors(recipe, attributes)
            geometry.colors[corners] = colors
        if isinstance(recipe, Material):
            return recipe, []
        layers = (geometry.uvs, geometry.layers.get(SECOND_UVS, geometry.uvs))
        uvs = [values[corners] for values in layers[: len(recipe.uv_maps) or 1]]
        material, matrix = uv_change(material_of(recipe, images, uvs, colors))
    except InputError as error:
        return DEFAULT, error.findings
    if matrix is not None:
        geometry.uvs[corners] = uv_transforms.applied(matrix, uvs[0])
    if not recipe.lost:
        return material, []
    instead = "its images alone" if material.maps else "its vertex colours" if colors is not None else "a plain colour"
    lost = listing(list(dict.fromkeys(recipe.lost)))
    cause = f"It uses what an export cannot carry: {lost}. It is exported with {instead}."
    remedy = "Bake it to an image, or do without it."
    return material, [Finding("lost-nodes", f'material "{recipe.source.name}"', cause, remedy, "warning")]
