"""Playing a level by script, with no window."""

from dataclasses import replace

import numpy as np

from blocktools.blocks.source import read_kit
from blocktools.cli.host import Host
from blocktools.levels import read_level
from blocktools.levels.exporting import export_level
from blocktools.viewer.controls import Controls
from blocktools.viewer.player import Player
from blocktools.viewer.world import read_world

from . import art, levels

BLOCKS = """
stone = { all = "0-0", tag = "ST" }
slab  = { all = "0-1", tag = "SL", shape = "slab" }
pane  = { all = "0-2", tag = "PA", boxes = [[0, 0.495, 0, 1, 0.505, 1]] }
room  = { all = "1-0", tag = "RO" }
rails = { all = "1-1", tag = "R1", boxes = [[0, 0, 0, 1, 1, 0.01]] }
head  = { all = "2-0", tag = "TR1" }
car   = { all = "2-1", tag = "TR2" }
tail  = { all = "2-2", tag = "TR10" }
"""
AISLE = ["##....##"] * 8


def build(*layers, grids=None, unit=1, settings="", **more):
    """A level of the blocks above. `grids` is by tag; a piece with one has its floor a tenth up."""
    kit = read_kit(art.block_set(BLOCKS, f"unit = {unit}\n{settings}").resolve(), Host().decode)
    pieces = [
        replace(piece, grid=tuple(grids[piece.tag]), properties={"floor": unit / 10})
        if piece.tag in (grids or {})
        else piece
        for piece in kit.pieces
    ]
    export_level(replace(kit, pieces=pieces), read_level(levels.level_file(*layers, **more)))
    return levels.level_path("json")


def start(*layers, at=None, properties="", tail="", **more):
    properties += f"\nstart = {list(at)}" if at else ""
    return Player(read_world(build(*layers, tail=f"[properties]\n{properties}\n{tail}", **more)))


def press(player, *keys):
    player.update(Controls(pressed=list(keys)), 0)


def hold(player, keys, seconds, rate=60):
    """The eye's pose before the first frame and after each."""
    eyes = [player.eye]
    for _ in range(round(seconds * rate)):
        player.update(Controls(held=set(keys.split())), 1 / rate)
        eyes.append(player.eye)
    return np.array(eyes)
