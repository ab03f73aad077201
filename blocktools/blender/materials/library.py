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
    reads_materials: bool = True
    uses: list[Use] = field(default_factory=list)
    _indices: dict[Hashable, int] = field(default_factory=dict)
    # The names that each material's nodes ask meshes for.
    _named: dict[bpy.types.Material, list[str]] = field(default_factory=dict)

    def index(self, source: bpy.types.Material | None, mesh: bpy.types.Mesh) -> int:
        if (index := self._indices.get(source)) is not None:
            return index
        if source is None or not self.reads_materials:
            return self._add(None, Use(DEFAULT))
        names = MeshNames(mesh)
        if (key := (source, *map(names.uv_map, self._named.get(source, ())))) in self._indices:
            return self._indices[key]
        recipe = recipe_for(source.original or source, names)
        self._named[source] = list(names.answers)
        names.mesh = None  # An evaluated mesh does not last.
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
        """Make the materials in `shared`, and return the geometry with their indices there. Its arrays are changed."""
        assigned = geometry.materials
        is_shown = np.zeros(len(self.uses), bool)
        is_shown[assigned[:1]] = True
        is_shown[assigned[1:][assigned[1:] != assigned[:-1]]] = True  # Only where it changes, which is seldom.
        shown = {index: self.uses[index] for index in np.flatnonzero(is_shown).tolist()}
        corners = _corners_by_material(geometry, shown)

        images = Images(shared)
        for use in shown.values():
            if isinstance(recipe := use.material, Recipe):
                for node in needs_of(recipe.parts["color"].image, recipe.names).images:
                    images.look_ahead(node.image)
        indices = np.zeros(len(self.uses), np.int32)
        for index, use in shown.items():
            indices[index] = shared.add(*_made(use, geometry, corners[index], images))
        is_unchanged = (indices == np.arange(len(indices))).all()
        return geometry if is_unchanged else replace(geometry, materials=indices[assigned])


def _corners_by_material(geometry: Geometry, shown: dict[int, Use]) -> dict[int, Array | slice]:
    """Return the corners that show each material. If none varies over its corners, any one corner serves."""
    if not any(use.uv_maps or use.attributes for use in shown.values()):
        return dict.fromkeys(shown, slice(1))
    if len(shown) == 1:
        return dict.fromkeys(shown, slice(None))
    materials = geometry.corner_values(geometry.materials)
    order = np.argsort(materials, kind="stable")
    return dict(zip(shown, np.split(order, np.searchsorted(materials[order], list(shown)[1:]))))


def _made(use: Use, geometry: Geometry, corners: Array | slice, images: Images) -> tuple[Material, list[Finding]]:
    recipe = use.material
    colors = None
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
    instead = "a plain colour" if colors is None else "its vertex colours"
    if material.maps:
        instead = "its images alone"
    lost = listing(list(dict.fromkeys(recipe.lost)))
    cause = f"It uses what an export cannot carry: {lost}. It is exported with {instead}."
    remedy = "Bake it to an image, or do without it."
    return material, [Finding("lost-nodes", f'material "{recipe.source.name}"', cause, remedy, "warning")]
