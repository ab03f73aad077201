"""Following a material's nodes back from a socket.

Nodes are found by type and sockets by identifier, since names are translated and indices shift between versions.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from mathutils import Euler, Matrix

from ...kit.arrays import Array

Value: TypeAlias = float | Iterable[float]  # A number, or a colour.


class Plug(NamedTuple):
    """A socket, and the group nodes that it lies within."""

    socket: Any
    groups: tuple[Any, ...] = ()

    @property
    def node(self) -> Any:
        """The node that gives the value, or None for a socket that holds its own."""
        return self.socket.node if self.socket.is_output else None

    def input(self, key: str | int) -> "Plug":
        """What feeds an input of this node."""
        inputs = self.socket.node.inputs
        socket = inputs[key] if isinstance(key, int) else next(each for each in inputs if each.identifier == key)
        return Plug(socket, self.groups).source()

    def source(self) -> "Plug":
        """What feeds this input, past reroutes, muted nodes and the walls of groups."""
        socket, groups = self
        while links := [link for link in socket.links if link.is_valid and not link.is_muted]:
            node, output = links[0].from_node, links[0].from_socket
            if node.mute:
                through = [link.from_socket for link in node.internal_links if link.to_socket == output]
            elif node.type == "REROUTE":
                through = list(node.inputs)
            elif node.type == "GROUP" and node.node_tree:
                ends = [each for each in node.node_tree.nodes if each.type == "GROUP_OUTPUT" and each.is_active_output]
                through = [s for end in ends for s in end.inputs if s.identifier == output.identifier]
                groups = (*groups, node)
            elif node.type == "GROUP_INPUT" and groups:
                through, groups = [s for s in groups[-1].inputs if s.identifier == output.identifier], groups[:-1]
            else:
                return Plug(output, groups)
            if not through:
                break
            socket = through[0]
        return Plug(socket, groups)


@dataclass(frozen=True)
class Signal:
    """What glTF can say of an input: a factor, times an image, times a colour attribute."""

    factor: Array  # (4,)
    image: Plug | None = None
    channel: int | None = None  # The one channel of the image that is used.
    attribute: str | None = None  # The empty name is the mesh's default.
    cutoff: float | None = None  # The value is 1 above this, and 0 below.

    @property
    def is_constant(self) -> bool:
        return self.image is None and self.attribute is None

    @property
    def value(self) -> float:
        return float(self.factor[0])


def constant(value: Value) -> Signal:
    parts = [value] * 3 if isinstance(value, int | float) else list(value)[:3]
    return Signal(np.array([*parts, 1.0]))


class Tracer:
    """Reads signals, and keeps the nodes that it could not carry."""

    def __init__(self) -> None:
        self.lost: list[str] = []

    def signal(self, plug: Plug, fallback: Value = 1.0) -> Signal:
        node = plug.node
        if node is None or node.type in ("RGB", "VALUE"):
            return constant(plug.socket.default_value)
        if (found := self._known(plug, fallback)) is not None:
            return found
        self.lost.append(node.bl_label)
        # An image behind a colour ramp or a hue shift is nearer the truth than a flat colour.
        upstream = (
            self.signal(plug.input(i), fallback)
            for i, each in enumerate(node.inputs)
            if each.is_linked and each.type != "VECTOR"
        )
        return next((signal for signal in upstream if not signal.is_constant), constant(fallback))

    def _known(self, plug: Plug, fallback: Value) -> Signal | None:
        node, output = plug.node, plug.socket.identifier

        def operand(key: str | int) -> Signal:
            return self.signal(plug.input(key), fallback)

        match node.type:
            case "TEX_IMAGE" if node.image:
                return Signal(np.ones(4), plug, 3 if output == "Alpha" else None)
            case "VERTEX_COLOR":
                return Signal(np.ones(4), attribute=node.layer_name)
            case "ATTRIBUTE" if node.attribute_type == "GEOMETRY":
                return Signal(np.ones(4), attribute=node.attribute_name)
            case "LIGHT_PATH":
                return constant(float(output == "Is Camera Ray"))
            case "SEPARATE_COLOR" if node.mode == "RGB":
                channel, whole = ("Red", "Green", "Blue").index(output), operand(0)
                return replace(whole, factor=constant(float(whole.factor[channel])).factor, channel=channel)
            case "MIX" if node.data_type == "RGBA":
                return _mixed(node.blend_type, *map(operand, ("Factor_Float", "A_Color", "B_Color")))
            case "MIX_RGB":
                return _mixed(node.blend_type, *map(operand, range(3)))
            case "MATH":
                return self._math(plug)
        return None

    def _math(self, plug: Plug) -> Signal | None:
        operation, first = plug.node.operation, plug.input(0)
        if operation == "SUBTRACT" and getattr(plug.input(1).node, "operation", "") == "LESS_THAN":
            plug, operation = plug.input(1), "GREATER_THAN"  # 1 - (alpha < cutoff), as the glTF importer writes it.
            first = plug.input(0)
        if getattr(first.node, "operation", "") == "DISTANCE":  # A colour key, which the image itself carries.
            return constant(1.0)
        if operation not in ("MULTIPLY", "ROUND", "GREATER_THAN"):
            return None
        a, b = self.signal(first), self.signal(plug.input(1))
        if operation == "MULTIPLY":
            return _product(a, b)
        return replace(a, cutoff=0.5 if operation == "ROUND" else b.value) if b.is_constant else None

    def coordinates(self, image: Plug) -> tuple[str, tuple[float, ...]]:
        """The UV map that an image node reads, empty for the default, and the top two rows of a matrix on it."""
        own = image.node.texture_mapping
        plug, matrix = image.input("Vector"), _mapping(own.vector_type, own.translation, own.rotation, own.scale)
        while plug.node and plug.node.type == "MAPPING":
            values = (self.signal(plug.input(key)).factor[:3].tolist() for key in ("Location", "Rotation", "Scale"))
            matrix, plug = matrix @ _mapping(plug.node.vector_type, *values), plug.input(0)
        name = ""
        if plug.node and plug.node.type in ("UVMAP", "ATTRIBUTE"):
            name = plug.node.uv_map if plug.node.type == "UVMAP" else plug.node.attribute_name
        elif plug.node and (plug.node.type, plug.socket.identifier) != ("TEX_COORD", "UV"):
            self.lost.append(f"{plug.node.bl_label} ({plug.socket.identifier})")
        if image.node.projection != "FLAT":
            self.lost.append(f"{image.node.projection.title()} projection")
        return name, tuple(matrix[row][column] for row in (0, 1) for column in (0, 1, 3))


def _mapping(kind: str, location: Any, rotation: Any, scale: Any) -> Matrix:
    matrix = Matrix.LocRotScale(location if kind in ("POINT", "TEXTURE") else None, Euler(rotation), scale)
    return matrix.inverted_safe() if kind == "TEXTURE" else matrix


def _product(a: Signal, b: Signal) -> Signal | None:
    if a.image and b.image:
        return None
    main, other = (b, a) if b.image or a.is_constant else (a, b)
    return replace(
        main, factor=a.factor * b.factor, attribute=other.attribute if main.attribute is None else main.attribute
    )


def _mixed(blend: str, amount: Signal, a: Signal, b: Signal) -> Signal | None:
    if not amount.is_constant:
        return None
    if amount.value == 0:
        return a
    if blend == "MULTIPLY" and (amount.value == 1 or b.is_constant):
        return _product(a, replace(b, factor=1 + (b.factor - 1) * amount.value))
    if blend == "MIX" and (amount.value == 1 or (a.is_constant and b.is_constant)):
        return replace(b, factor=a.factor + (b.factor - a.factor) * amount.value)
    return None
