"""A level in first person, or from outside."""

from pathlib import Path
from typing import Any

import numpy as np
from panda3d import core

from ...base.arrays import Array, moves
from ...kit.findings import refusal
from .. import poses
from ..controls import Controls
from ..models import model_beside, read_model
from ..player import Player
from ..world import World, read_world
from . import marks, minimap, orbit
from .scenery import Scenery
from .stage import BACKGROUND, Stage, matrix

_SIGHT = 96  # Units. The last half fades into the background.
_HEIGHT = 1.15  # Of the view, at a distance of 1.
_NEARBY = 15  # Units across the map, and across the colliders that are shown.
_KEYS = {"V": "from outside", "M": "map", "C": "collision boxes"}
_WALKING = {"W A S D": "walk", "Arrows": "walk and turn", "Drag, PgUp PgDn": "look", "Shift": "run"}
_ON_FOOT = {"Space": "jump", "Tab": "freely, or cell by cell", "Home": "back to the start"}
_DRIVING = {"Enter": "get on or off the train", "X, Z": "throttle up, down", "B": "brake"}


class LevelView:
    def __init__(self, stage: Stage, path: Path) -> None:
        self.stage = stage
        self.files = [path, path.with_suffix(".json")]
        self.root = stage.scene.attach_new_node("level")
        self.boxes = core.NodePath("boxes")
        self.on = {"m"}
        self.orbit = orbit.Orbit()
        self.map = marks.card(minimap.SIDE, minimap.SIDE)
        self.map_texture = core.Texture("map")
        self.map_texture.auto_texture_scale = core.ATS_none
        self.map_texture.setup_2d_texture(minimap.SIDE, minimap.SIDE, core.Texture.T_unsigned_byte, core.Texture.F_rgba)
        self.map.set_texture(self.map_texture)
        self._show(read_world(self.files[1]))

    @property
    def keys(self) -> dict[str, str]:
        moving = orbit.KEYS if "v" in self.on else _WALKING | ({} if self.player.riding else _ON_FOOT)
        return moving | (_DRIVING if self.player.train else {}) | _KEYS

    def load(self) -> None:
        earlier = self.player
        self._show(read_world(self.files[1]))
        self.player.take_over(earlier)

    def _show(self, world: World) -> None:
        model = read_model(self.files[0])
        kit_path = model_beside(world.table_path)
        level = Scenery(model).pieces(model.ids, model.placed, world.unit)
        cars = _cars(world, kit_path)
        self.files[2:] = [world.table_path, kit_path]
        self.root.children.detach()
        for node in (level, *cars, *_lights(world)):
            node.reparent_to(self.root)
        self.player = Player(world)
        self.cars = cars
        self.extent = model.extent
        if world.track:
            self.outline = world.track.frames(np.linspace(0, world.track.length, 2000))[:, :3, 3]
        self.fog = core.Fog("distance")
        self.fog.color = (*BACKGROUND, 1)
        self.fog.set_linear_range(_SIGHT * world.unit / 2, _SIGHT * world.unit)

    def update(self, controls: Controls, seconds: float) -> str:
        self.on ^= set(filter(controls.toggles, "vmc"))
        player = self.player
        stage = self.stage
        outside = "v" in self.on
        driving = Controls(pressed=[key for key in controls.pressed if key in ("x", "z", "b", "enter")])
        player.update(driving if outside else controls, seconds)
        placed = player.train.placed() if player.train else np.zeros((0, 4, 4))
        eye = player.eye
        for car, pose in zip(self.cars, placed):
            car.set_mat(matrix(pose))
        if outside:
            if controls.toggles("v"):
                self.orbit.frame(self.extent, stage.size)
            self.orbit.steer(controls, seconds)
            self.orbit.look(stage)
            self.root.clear_fog()
        else:
            width = _HEIGHT * stage.size[0] / stage.size[1]
            # The corners of the near plane stay inside the body, so that no wall is ever cut open.
            near = min(player.world.body.radius, 0.1 * player.world.body.eye) / np.hypot(1, width)
            stage.look(eye, width, near, _SIGHT * player.world.unit)
            self.root.set_fog(self.fog)
        self._draw_map(placed, eye)
        self._draw_boxes()
        return f"{player}  |  from outside" if outside else str(player)

    def _draw_map(self, cars: Array, eye: Array) -> None:
        self.map.detach_node()
        if "m" in self.on:
            world = self.player.world
            if world.track:
                pixels = minimap.route(self.outline, cars, eye)
            else:
                pixels = minimap.floor_plan(self.player.walker, _NEARBY * world.cell.max())
            self.map_texture.set_ram_image_as(pixels[::-1].tobytes(), "RGBA")
            self.map.reparent_to(self.stage.overlay)
            self.map.set_pos(self.stage.size[0] - minimap.SIDE - 10, 0, -10)

    def _draw_boxes(self) -> None:
        self.boxes.remove_node()
        if "c" in self.on:
            walker = self.player.walker
            carrier = self.player.riding or self.player.world.track
            region = walker.feet + np.array([[-1], [1]]) * _NEARBY * walker.body.eye / 2
            points = poses.corners(walker.solids.within(region).clip(*region))
            if carrier:
                points = carrier.to_world(moves(points.reshape(-1, 3)))[:, :3, 3].reshape(-1, 8, 3)
            self.boxes = marks.in_front(marks.edges(points, marks.GREEN))
            self.boxes.reparent_to(self.root)


def _lights(world: World) -> list[Any]:
    """Return a small star in its colour for each light."""
    star = np.stack([-np.eye(3), np.eye(3)], axis=1) * world.unit / 12
    return [
        marks.lines(places[:, None, None] + star, (*(part / 255 for part in bytes.fromhex(color)), 1))
        for color, places in world.lights.items()
    ]


def _cars(world: World, kit_path: Path) -> list[Any]:
    """Return the train's cars from the kit's own file, since a baked level holds no pieces."""
    if not world.cars:
        return []
    scenery = Scenery(read_model(kit_path))
    if any(car.get("id") not in range(len(scenery.model.boxes)) for car in world.cars):
        raise refusal("bad-level", kit_path, "It lacks a car that its tag table lists.", "Build the level again.")
    return [scenery.piece(car["id"], np.eye(4)) for car in world.cars]
