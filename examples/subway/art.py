"""The kit's pixel art: named tiles, as RGBA rows from the top, side by side in one atlas."""

import numpy as np

from blocktools.base.arrays import Array

Color = tuple[int, int, int]

WHITE = (240, 240, 232)
BLACK = (22, 24, 28)
STEEL = (178, 185, 192)
DARK = (62, 66, 74)
TEAL = (18, 140, 138)
NAVY = (24, 46, 98)
YELLOW = (244, 196, 40)
RED = (214, 52, 46)
GREEN = (40, 160, 84)

# Five rows of three pixels, each row an octal digit.
_LETTERS = "ACEIKLNRSTX"
_DOTS = "25755 34443 74647 72227 55655 44447 65555 65655 34216 72222 55255"
_FONT = dict(zip(_LETTERS, _DOTS.split()))


def _plain(color: Color, width: int = 32, height: int = 32, grain: int = 0) -> Array:
    tile = np.full((height, width, 4), 255, np.uint8)
    noise = np.random.RandomState(sum(color)).randint(-grain, grain + 1, (height, width, 1))
    tile[..., :3] = (noise + color).clip(0, 255)
    return tile


def _painted(tile: Array, *boxes: tuple[int, int, int, int, Color | None]) -> Array:
    """Paint boxes of left, top, width, height and colour on the tile. A box of no colour is a hole."""
    tile = tile.copy()
    for left, top, width, height, color in boxes:
        tile[top : top + height, left : left + width] = (*color, 255) if color else (*BLACK, 0)
    return tile


def _tiled(color: Color, joint: Color, width: int, height: int, bond: int = 0) -> Array:
    tile = _plain(color, grain=3)
    rows, columns = np.indices(tile.shape[:2])
    tile[(rows % height == 0) | ((columns + rows // height * bond) % width == 0), :3] = joint
    return tile


def _lettered(tile: Array, text: str, top: int, color: Color = WHITE) -> Array:
    left = (tile.shape[1] - 4 * len(text) + 2) // 2
    dots = [
        (left + 4 * place + column, top + row, 1, 1, color)
        for place, letter in enumerate(text)
        for row, bits in enumerate(_FONT[letter])
        for column in range(3)
        if int(bits) & 4 >> column
    ]
    return _painted(tile, *dots)


def _car_panels(prefix: str, wall: Array) -> dict[str, Array]:
    door = _painted(wall, (1, 2, 30, 46, DARK), (2, 3, 13, 44, STEEL), (17, 3, 13, 44, STEEL), (2, 46, 28, 2, YELLOW))
    return {
        f"{prefix}_wall": wall,
        f"{prefix}_window": _painted(wall, (2, 6, 28, 22, BLACK), (3, 7, 26, 20, None)),
        f"{prefix}_door": _painted(
            door, (4, 7, 9, 21, BLACK), (19, 7, 9, 21, BLACK), (5, 8, 7, 19, None), (20, 8, 7, 19, None)
        ),
        f"{prefix}_cab": _painted(wall, (2, 4, 28, 25, BLACK), (3, 6, 26, 21, None)),
    }


def tiles() -> dict[str, Array]:
    wall = _tiled((226, 226, 214), (178, 180, 172), 8, 4, 4)
    floor = _tiled((150, 146, 140), (116, 113, 110), 16, 16)
    ballast = _plain((78, 74, 70), grain=16)
    concrete = _painted(_plain((112, 112, 110), grain=6), *((x, 0, 1, 32, (84, 84, 84)) for x in (0, 31)))
    studs = [(x, y, 2, 2, (200, 152, 24)) for x in range(1, 32, 4) for y in (13, 17, 21)]
    stops = [(x, 13, 3, 5, NAVY) for x in range(4, 28, 5)]
    plain = {"steel": STEEL, "dark": DARK, "teal": TEAL, "yellow": YELLOW, "red": RED, "green": GREEN, "white": WHITE}
    return {
        **{name: _plain(color, 8, 8) for name, color in plain.items()},
        "wall": wall,
        "dado": _painted(_tiled(TEAL, (12, 104, 104), 8, 4, 4), (0, 0, 32, 3, NAVY), (0, 28, 32, 4, DARK)),
        "floor": floor,
        "hall": _painted(_tiled((206, 192, 164), (160, 148, 126), 16, 16), (13, 13, 7, 7, (132, 72, 56))),
        "edge": _painted(floor, (0, 0, 32, 4, WHITE), (0, 12, 32, 12, YELLOW), *studs),
        "ceiling": _tiled((196, 198, 198), (160, 162, 164), 32, 8),
        "lamp": _painted(_plain(DARK, 32, 8), (1, 1, 30, 6, (255, 252, 226))),
        "concrete": concrete,
        "cables": _painted(concrete, (0, 10, 32, 2, BLACK), (0, 14, 32, 1, RED), (0, 17, 32, 2, BLACK)),
        "ballast": ballast,
        "sleepers": _painted(ballast, (4, 0, 8, 32, (140, 134, 122)), (20, 0, 8, 32, (140, 134, 122))),
        "rust": _plain((104, 66, 46), 8, 8, 6),
        "wood": _tiled((176, 116, 62), (110, 68, 36), 32, 8),
        "tread": _tiled((120, 124, 130), DARK, 2, 32),
        "fabric": _tiled((44, 78, 160), NAVY, 16, 32),
        "lino": _plain((104, 114, 122), grain=5),
        "name": _lettered(_painted(_plain(NAVY, 40, 11), (0, 9, 40, 2, RED)), "CENTRAL", 2),
        "exit": _lettered(_plain(GREEN, 24, 9), "EXIT", 2),
        "tickets": _lettered(_plain(YELLOW, 36, 9), "TICKETS", 2, BLACK),
        "map": _painted(
            _plain(DARK),
            (1, 1, 30, 30, WHITE),
            (3, 14, 26, 3, TEAL),
            (15, 4, 2, 24, RED),
            (6, 23, 20, 2, YELLOW),
            *stops,
        ),
        "poster": _painted(
            _plain(DARK),
            (1, 1, 30, 30, (250, 150, 90)),
            (18, 5, 7, 7, WHITE),
            (1, 20, 30, 11, NAVY),
            (5, 11, 5, 9, NAVY),
            (11, 15, 6, 5, NAVY),
        ),
        "machine": _painted(
            _plain(TEAL),
            (4, 3, 24, 10, BLACK),
            (6, 4, 20, 8, (130, 210, 240)),
            (20, 16, 7, 2, YELLOW),
            (6, 23, 20, 3, BLACK),
        ),
        "lift": _painted(_plain(DARK), (2, 2, 13, 30, STEEL), (17, 2, 13, 30, STEEL)),
        **_car_panels(
            "outer", _painted(_plain(STEEL, 32, 48), (0, 1, 32, 2, TEAL), (0, 31, 32, 6, TEAL), (0, 38, 32, 1, RED))
        ),
        **_car_panels("inner", _painted(_plain((226, 220, 200), 32, 48), (0, 44, 32, 4, DARK))),
    }


def atlas() -> tuple[Array, dict[str, tuple[int, int, int, int]]]:
    """Return the image, and each tile's left, top, width and height in it."""
    pixels = np.zeros((256, 512, 4), np.uint8)
    places = {}
    for number, (name, tile) in enumerate(tiles().items()):
        top, left = 48 * (number // 10), 48 * (number % 10)
        height, width = tile.shape[:2]
        pixels[top : top + height, left : left + width] = tile
        places[name] = left, top, width, height
    return pixels, places
