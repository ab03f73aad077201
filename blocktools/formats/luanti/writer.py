"""A kit as a mod."""

from ...kit.findings import Finding, listing, refusal
from ..common.output import Output
from ..common.welded_kit import WeldedKit
from .lua import lua
from .names import NodeNames
from .nodes import Nodes
from .schematic import schematic as level_output

__all__ = ["kit_output", "level_output"]

_MOST_NODES = 32_000  # Luanti has 32,767, for all mods together.
_IN_A_FUNCTION = 500  # LuaJIT limits the constants of one.


def kit_output(kit: WeldedKit) -> Output:
    names = NodeNames.of(kit)
    if len(ids := [index for index in kit.placeable if index in names.own]) > _MOST_NODES:
        raise refusal("too-large", kit.name, f"A mod cannot have over {_MOST_NODES:,} nodes.", "Split the kit.")
    nodes = Nodes(kit, names)
    calls = [f"\tcore.register_node({lua(names.nodes[index])}, {lua(nodes.definition(index))})\n" for index in ids]
    calls += [
        f"\tcore.register_node({lua(name)}, {lua(nodes.upper_half(index))})\n"
        for index, name in names.upper_halves.items()
    ]
    calls += [f"\tcore.register_alias({lua(old)}, {lua(new)})\n" for old, new in names.aliases.items()]
    parts = ("".join(calls[start : start + _IN_A_FUNCTION]) for start in range(0, len(calls), _IN_A_FUNCTION))
    code = "-- Exported by blocktools.\n" + "".join(f"\ndo (function()\n{part}end)() end\n" for part in parts)
    output = nodes.output
    if names.unusual:
        output.facts["nodes"] = names.unusual
    output.add(f"{names.mod}/init.lua", [code.encode()])
    output.add(f"{names.mod}/mod.conf", [f"name = {names.mod}\n".encode()])
    for loss, pieces in nodes.losses.items():
        cause = f"{loss} in Luanti: {listing(pieces)}."
        output.findings.append(Finding("not-in-luanti", kit.name, cause, "Change them, or leave it so.", "warning"))
    return output
