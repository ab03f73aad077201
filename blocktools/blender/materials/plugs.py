"""Following a material's nodes back from a socket.

Nodes are found by type and sockets by identifier, since names are translated and indices shift between versions.
"""

from typing import Any, NamedTuple

PLAYING = "blocktools frames"  # A node that moves an atlas's UVs from frame to frame. An export has the first.
_NUMBERS = ("VALUE", "INT", "BOOLEAN")


class Plug(NamedTuple):
    """A socket, and the group nodes that it lies within."""

    socket: Any
    groups: tuple[Any, ...] = ()
    is_narrowed: bool = False  # On its way, the value has passed through a socket that holds one number.

    @property
    def node(self) -> Any:
        """The node that gives the value, or None for a socket that holds its own."""
        return self.socket.node if self.socket.is_output else None

    @property
    def is_number(self) -> bool:
        return self.socket.type in _NUMBERS

    def inputs(self) -> list[tuple[int, "Plug"]]:
        """Return what feeds each input of this node that is in use."""
        return [(index, self.input(index)) for index, socket in enumerate(self.socket.node.inputs) if socket.enabled]

    def input(self, key: str | int) -> "Plug":
        """Return what feeds an input of this node."""
        inputs = self.socket.node.inputs
        socket = inputs[key] if isinstance(key, int) else inputs.get(key)
        if isinstance(key, str) and (socket is None or socket.identifier != key):  # Its name is most often the same.
            socket = next(each for each in inputs if each.identifier == key)
        return Plug(socket, self.groups).source()

    def source(self) -> "Plug":
        """Return what feeds this input, past reroutes, muted nodes and the walls of groups."""
        socket, groups, _ = self
        is_narrowed = socket.type in _NUMBERS
        while socket.is_linked and (links := [link for link in socket.links if link.is_valid and not link.is_muted]):
            node = links[0].from_node
            output = links[0].from_socket
            if node.mute:
                through = [link.from_socket for link in node.internal_links if link.to_socket == output]
            elif node.type == "REROUTE" or node.name == PLAYING:
                through = list(node.inputs)
            elif node.type == "GROUP" and node.node_tree:
                ends = [each for each in node.node_tree.nodes if each.type == "GROUP_OUTPUT" and each.is_active_output]
                through = [s for end in ends for s in end.inputs if s.identifier == output.identifier]
                groups = (*groups, node)
            elif node.type == "GROUP_INPUT" and groups:
                through = [s for s in groups[-1].inputs if s.identifier == output.identifier]
                groups = groups[:-1]
            else:
                return Plug(output, groups, is_narrowed)
            if not through:
                break
            socket = through[0]
            is_narrowed |= socket.type in _NUMBERS
        return Plug(socket, groups, is_narrowed)
