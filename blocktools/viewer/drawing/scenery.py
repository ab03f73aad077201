"""A model's meshes as Panda3D nodes."""

from functools import cache
from typing import Any

import numpy as np
from panda3d import core

from ...base.arrays import Array, in_batches, pick_runs, spread
from ...formats.common.side_textures import display_color
from ...kit.findings import refusal
from ...mesh.materials import Animation, Material, TextureMap
from .. import poses
from ..models import Model
from .stage import matrix

_CHUNK = 24  # Pieces are merged in cubes of this many units, so that what is out of view is not drawn.
_SMALL = 1_000  # Vertices. A larger mesh is worth a draw call of its own, and is shared between its placements.
_MERGED = 40_000_000  # The most vertices that merging may take memory for: the most instances, if they are blocks.
_AT_ONCE = 4_000_000  # Vertices that a picture merges and draws at a time.
_SAMPLER = core.SamplerState
_WRAPS = {"repeat": _SAMPLER.WM_repeat, "clamp": _SAMPLER.WM_clamp, "mirror": _SAMPLER.WM_mirror}


class Scenery:
    """Makes nodes of a model. Without `mipmaps`, pixel art shows only its own colours however small it is drawn."""

    def __init__(self, model: Model, mipmaps: bool = True) -> None:
        self.model = model
        self._mipmaps = mipmaps
        self._textures: dict[tuple[TextureMap | None, tuple[float, ...]], Any] = {}
        self._states = [self._state(material) for material in model.materials]
        self._meshes: dict[int, Any] = {}

    def piece(self, mesh: int, pose: Array) -> Any:
        if mesh not in self._meshes:
            self._meshes[mesh] = self._merge(np.array([mesh]), np.eye(4)[None])
        node = core.NodePath(self._meshes[mesh].copy_subgraph())  # A copy shares the geometry.
        node.set_mat(matrix(pose))
        return node

    def pieces(self, ids: Array, placed: Array, unit: float) -> Any:
        """Return a node with many pieces that stand still, in few draw calls."""
        sizes = np.diff(self.model.vertex_starts[self.model.primitive_starts])[ids]
        by_size = np.argsort(sizes, kind="stable")
        merges = sizes <= _SMALL
        merges[by_size[np.cumsum(sizes[by_size]) > _MERGED]] = False
        centers = poses.apply(placed, self.model.boxes[ids].mean(axis=1, keepdims=True))[:, 0]
        root = core.NodePath("pieces")
        for members in _groups(np.floor(centers / (_CHUNK * unit))):
            chunk = root.attach_new_node("chunk")
            small = members[merges[members]]
            origin = poses.pose(centers[members[0]])  # Near the vertices, which are only float32.
            merged = self._merge(ids[small], np.linalg.inv(origin) @ placed[small])
            chunk.attach_new_node(merged).set_mat(matrix(origin))
            for index in members[~merges[members]]:
                self.piece(ids[index], placed[index]).reparent_to(chunk)
        return root

    def mergeable(self, ids: Array, order: Array) -> list[Array]:
        """Cut the order into parts whose small meshes take little memory to merge."""
        sizes = np.diff(self.model.vertex_starts[self.model.primitive_starts])[ids[order]]
        return in_batches(order, sizes * (sizes <= _SMALL), _AT_ONCE)

    def _merge(self, ids: Array, placed: Array) -> Any:
        """Return one node with those meshes at those poses, in a Geom for each material."""
        primitives, starts = pick_runs(self.model.primitive_starts, ids)
        materials = self.model.material_of[primitives]
        placed = spread(placed, starts)
        node = core.GeomNode("mesh")
        for members in _groups(materials[:, None]):
            shape = geom(core.GeomTriangles, *self.model.merged(primitives[members], placed[members]))
            material = int(materials[members[0]])
            if animation := self.model.materials[material].animation:
                node.add_child(_playing(shape, self._states[material], animation))
            else:
                node.add_geom(shape, self._states[material])
        return node

    def _state(self, material: Material) -> Any:
        node = core.NodePath("material")
        node.set_attrib(core.ColorAttrib.make_vertex())
        node.set_two_sided(material.double_sided)
        if material.color_map:
            node.set_texture(self._texture(material.color_map))
        if material.unlit:
            node.set_light_off()
        elif any(material.emission):
            glow = core.TextureStage("glow")  # Blends towards white, which in sRGB is close to adding light.
            glow.sort = 1
            glow.mode = core.TextureStage.M_blend
            glow.color = (1, 1, 1, 1)
            node.set_texture(glow, self._texture(material.emission_map, display_color(material.emission)))
        if material.alpha == "mask":
            node.set_attrib(core.AlphaTestAttrib.make(core.RenderAttrib.M_greater_equal, material.cutoff))
        elif material.alpha == "blend":
            node.set_transparency(core.TransparencyAttrib.M_alpha)
            node.set_depth_write(False)  # Faces are not sorted within a chunk, so none may hide another.
        return node.get_state()

    def _texture(self, picture: TextureMap | None, glow: tuple[float, ...] = ()) -> Any:
        if (picture, glow) not in self._textures:
            image = core.PNMImage(1, 1)
            image.fill(1)
            if picture and not image.read(core.StringStream(picture.texture.encoded)):
                raise refusal("bad-image", self.model.path, "An image in it cannot be read.", "Export it again.")
            if glow:
                image.remove_alpha()
                image.make_rgb()
                image *= core.LColor(*glow, 1)
            texture = self._textures[picture, glow] = core.Texture("picture")
            texture.auto_texture_scale = core.ATS_none  # Rescaling to a power of two would blur pixel art.
            texture.load(image)
            texture.wrap_u, texture.wrap_v = (_WRAPS[each] for each in (picture.wrap if picture else ("clamp",) * 2))
            texture.magfilter = _SAMPLER.FT_linear
            texture.minfilter = _SAMPLER.FT_linear_mipmap_linear
            if picture and picture.nearest:
                texture.magfilter = _SAMPLER.FT_nearest
                texture.minfilter = _SAMPLER.FT_nearest_mipmap_linear if self._mipmaps else _SAMPLER.FT_nearest
        return self._textures[picture, glow]


def _playing(shape: Any, state: Any, animation: Animation) -> Any:
    """Return a node that shows the shape with each frame's UVs in turn."""
    frames = core.SequenceNode("playing")
    for offset in animation.offsets:
        frame = core.NodePath(core.GeomNode("frame"))
        frame.node().add_geom(shape)
        frame.set_state(state)
        for stage in frame.find_all_texture_stages():
            frame.set_tex_offset(stage, *offset)
        frames.add_child(frame.node())
    frames.frame_rate = animation.fps
    frames.loop(True)
    return frames


def geom(kind: Any, vertices: Array, indices: Array) -> Any:
    """Return a Geom of that kind of primitive. `vertices` are as in a Model, or positions alone."""
    data = core.GeomVertexData("mesh", _format(vertices.shape[1]), core.Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(np.ascontiguousarray(vertices, np.float32).ravel())
    primitive = kind(core.Geom.UH_static)
    primitive.set_index_type(core.Geom.NT_uint32)
    primitive.modify_vertices().modify_handle().copy_data_from(indices.astype(np.uint32))
    result = core.Geom(data)
    result.add_primitive(primitive)
    return result


@cache
def _format(width: int) -> Any:
    kinds = core.Geom
    columns = core.GeomVertexArrayFormat()
    columns.add_column("vertex", 3, kinds.NT_float32, kinds.C_point)
    if width > 3:
        columns.add_column("normal", 3, kinds.NT_float32, kinds.C_normal)
        columns.add_column("texcoord", 2, kinds.NT_float32, kinds.C_texcoord)
        columns.add_column("color", 4, kinds.NT_float32, kinds.C_color)
    return core.GeomVertexFormat.register_format(columns)


def _groups(keys: Array) -> list[Array]:
    """Return the indices of each set of equal rows."""
    order = np.lexsort(keys.T)
    return np.split(order, np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1) if len(keys) else []
