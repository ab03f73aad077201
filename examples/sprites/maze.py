"""Paints the example maze in first person, from sprite sheets alone. docs/sprites.md has the commands."""

import argparse
import json
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image

MAZE = (Path(__file__).parents[1] / "maze" / "maze.txt").read_text(encoding="utf-8").splitlines()
WALLS = {"#": "WA", "%": "MO", "B": "BO", "F": "FU", "C": "CH"}
CELLS = {(column, line): WALLS.get(letter) for line, text in enumerate(MAZE) for column, letter in enumerate(text)}
SKY, FLOOR = (38, 42, 51), (110, 96, 72)


@cache
def load(folder: Path, tag: str) -> tuple[Any, Image.Image]:
    """Load a wall's sprites. One that has no sheet of its own looks like the plain wall."""
    path = folder / f"{tag}.sprites.json"
    table = json.loads((path if path.exists() else folder / "WA.sprites.json").read_text(encoding="utf-8"))
    return table, Image.open(folder / table["sheet"])


def paint(folder: Path, column: int, line: int, facing: str) -> Image.Image:
    places, _ = load(folder, "WA")
    screen = Image.new("RGBA", places["screen"], SKY)
    screen.paste(FLOOR, (0, screen.height // 2, screen.width, screen.height))
    for number, place in enumerate(places["sprites"]):  # They are listed in the order to paint them.
        columns, lines = place["cell"][facing]
        if tag := CELLS.get((column + columns, line + lines)):
            table, sheet = load(folder, tag)
            sprite = table["sprites"][number]
            x, y, width, height = sprite["rect"]
            screen.alpha_composite(sheet, tuple(sprite["screen"]), (x, y, x + width, y + height))
    return screen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where `blocktools sprites` wrote to")
    parser.add_argument("column", type=int)
    parser.add_argument("line", type=int)
    parser.add_argument("facing", choices=["north", "east", "south", "west"])
    parser.add_argument("picture", type=Path, help="the PNG to write")
    given = parser.parse_args()
    paint(given.folder, given.column, given.line, given.facing).save(given.picture)
