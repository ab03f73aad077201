"""DirectX .x as text, in the form that Irrlicht, assimp and Panda3D all accept."""

import re
from dataclasses import replace

import numpy as np

from ...base.arrays import moves, ranks, spread
from ...files.writing import Content
from ...kit import naming
from ...kit.findings import Finding
from ...mesh import axes
from ...mesh.materials import Material
from ...mesh.welding import Meshes, weld
from ..common.numbers import Rows, decimals
from ..common.output import Output
from ..common.scene import Scene
from ..common.side_textures import Textured, display_color, display_colors
from ..common.welded_kit import Entry
from .model_files import SIGNATURE, TextFormat

_HEADER = b"xof 0303txt 0032\n" + SIGNATURE + b"\n"
_MOST_VERTICES = 65_535  # Irrlicht wraps wider indices without a word.
_KEYWORDS = re.compile(
    "(?i)array|binary|binary_resource|char|cstring|double|dword|float|sdword|string|sword|template|uchar|ulonglong"
    "|unicode|word|byte"
)


class _Encoder:
    def __init__(self, textured: Textured) -> None:
        self.textured = textured
        kit = replace(textured.kit, meshes=narrowed(textured.kit.meshes))
        meshes = kit.meshes
        starts = kit.meshes.vertex_starts
        self.starts = meshes.primitive_starts.tolist()
        self.sizes = list(zip(np.diff(starts).tolist(), np.diff(meshes.triangle_starts).tolist()))
        self.material_of = meshes.materials.tolist()
        self.materials = [_material(material, textured) for material in kit.materials]
        self.positions = Rows("%f;%f;%f;,\n", starts, *axes.to_directx(meshes.positions).T)
        self.normals = Rows("%f;%f;%f;,\n", starts, *axes.to_directx(meshes.normals).T)
        self.uvs = Rows("%f;%f;,\n", starts, *axes.v_downwards(meshes.uvs).T)
        self.faces = Rows("3;%d,%d,%d;,\n", meshes.triangle_starts, *meshes.indices.T[::-1])
        self.colors = None
        if (colors := display_colors(kit)) is not None:
            self.colors = Rows("%d;%f;%f;%f;%f;;,\n", starts, ranks(starts), *colors.T)

    def piece(self, entry: Entry) -> Content:
        return [_HEADER, *self._frame(entry)]

    def level(self, scene: Scene) -> Content:
        """Return all placed pieces as one mesh, since a static node in Irrlicht ignores a Frame's matrix.

        So each that acts has a frame of its own with its points in the world, and an empty one at its origin.
        """
        kit = self.textured.kit
        placements = scene.model.placements
        mesh_of = np.array([entry.mesh or 0 for entry in kit.entries])
        placed = kit.meshes.as_geometry().take(mesh_of[placements.ids])
        turned = placed.transformed(replace(placements, positions=np.zeros_like(placements.positions)).matrices)
        # In float64, since neighbours a kilometre out would be rounded a tenth of a millimetre apart.
        moved = replace(turned, points=turned.points + spread(placements.positions, placed.point_starts))
        furniture = scene.furniture
        first_actor = len(moved) - len(furniture.actors)
        names = _distinct([kit.name] * bool(first_actor) + [actor.name for actor in furniture.actors])
        starts = np.unique([0, *range(first_actor, len(moved) + 1)])
        entries = [Entry(name, index) for index, name in enumerate(names)]
        encoder = _Encoder(replace(self.textured, kit=replace(kit, entries=entries, meshes=weld(moved.merged(starts)))))
        parts = [_HEADER, *(part for entry in entries for part in encoder._frame(entry))]
        # Frames with one name would merge.
        empties = [(f"{each.node_name}_{number}", each.pose) for number, each in enumerate(furniture.markers)]
        empties += [(f"{name}_origin", each.pose) for name, each in zip(names[bool(first_actor) :], furniture.actors)]
        empties += [(each.name, moves(each.position)) for each in furniture.lights]
        for label, pose in empties:
            matrix = decimals(pose[[0, 2, 1, 3]][:, [0, 2, 1, 3]].T.ravel(), ", ").encode()  # assimp reads 1,5 as 1.5.
            name = _identifier(label)
            parts.append(b"Frame %b {\nFrameTransformMatrix {\n%b;;\n}\n}\n" % (name, matrix))
        return parts

    def _frame(self, entry: Entry) -> list[bytes]:
        assert entry.mesh is not None
        name = _identifier(entry.label)
        parts = [b"Frame %b {\n" % name]
        for number, primitive in enumerate(range(self.starts[entry.mesh], self.starts[entry.mesh + 1])):
            vertices, triangles = self.sizes[primitive]
            material = self.material_of[primitive]
            faces = _listed(triangles, self.faces[primitive])
            parts += [b"Mesh %b_%d {\n" % (name, number), _listed(vertices, self.positions[primitive]), faces]
            parts += [b"MeshNormals {\n", _listed(vertices, self.normals[primitive]), faces, b"}\n"]
            parts += [b"MeshTextureCoords {\n", _listed(vertices, self.uvs[primitive]), b"}\n"]
            if self.colors and self.textured.kit.materials[material].vertex_colors:
                parts += [b"MeshVertexColors {\n", _listed(vertices, self.colors[primitive]), b"}\n"]
            parts += [b"MeshMaterialList {\n1;\n", _listed(triangles, b"0,\n" * triangles), self.materials[material]]
            parts.append(b"}\n}\n")
        return [*parts, b"}\n"]


def _listed(count: int, rows: bytes) -> bytes:
    """Return a list: its length comes first, and its last row ends in a semicolon where the others have a comma."""
    return b"%d;\n%b;\n" % (count, rows[:-2])


def _identifier(label: str) -> bytes:
    name = re.sub("[^A-Za-z0-9_]", "_", label)
    return ("_" + name if name[0].isdigit() or _KEYWORDS.fullmatch(name) else name).encode()


def _distinct(labels: list[str]) -> list[str]:
    """Return labels whose identifiers differ. A minus is an `m`, since names hold the numbers of cells."""
    taken: dict[str, None] = {}
    for label in (each.replace("_-", "_m") for each in labels):
        taken[naming.unique(_identifier(label).decode(), taken.__contains__)] = None
    return list(taken)


def _material(material: Material, textured: Textured) -> bytes:
    color = (1.0,) * 4 if material.vertex_colors else display_color(material.color)
    glow = color[:3] if material.unlit else display_color(material.emission)
    text = f"Material {{\n{decimals(color, ';')};;\n0;\n0;0;0;;\n{decimals(glow, ';')};;\n"
    if material.color_map:
        text += f'TextureFilename {{ "{textured.file_names[material.color_map]}"; }}\n'
    return (text + "}\n").encode()


def narrowed(meshes: Meshes) -> Meshes:
    """Cut each primitive that has too many vertices into several."""
    wide = np.diff(meshes.vertex_starts) > _MOST_VERTICES
    if not wide.any():
        return meshes
    # Each run of triangles that cannot have too many vertices poses as a material, which welding keeps apart.
    starts = meshes.triangle_starts
    runs = ranks(starts) // (_MOST_VERTICES // 3) * spread(wide, starts)
    geometry = meshes.as_geometry().unshared()
    stride = int(runs.max()) + 1
    cut = weld(replace(geometry, materials=geometry.materials * stride + runs))
    return replace(cut, materials=cut.materials // stride)


# On Windows, Irrlicht reads the names of images in the system's code page.
FORMAT = TextFormat(".x", _Encoder, has_instances=False, ascii_images=True, slots=("color_map",))
kit_output = FORMAT.kit_output


def level_output(scene: Scene) -> Output:
    output = FORMAT.level_output(scene)
    if scene.furniture.lights or any(each.properties for each in scene.furniture.actors):
        cause = "An .x has no lights or properties, only a frame at the place of each."
        output.findings.append(Finding("not-in-x", scene.stem, cause, "The level's JSON has them.", "note"))
    return output
