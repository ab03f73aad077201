"""Draws the sample's atlas, blocktools/sample/meadow.png: `python scripts/draw_sample.py`."""

import random
from collections.abc import Callable
from math import hypot, sin
from pathlib import Path

from PIL import Image, ImageColor

SIZE = 16
Painter = Callable[[int, int], str | None]  # The colour at x, y from the top left; None is clear.

GRASS = ("#4e9a3c", "#5aab45", "#68b94f", "#7cc95c")
DIRT = ("#6b4a32", "#7d583b", "#8b6444", "#9a7350")
STONE = ("#737880", "#7f858d", "#8b9199", "#989ea5")
SAND = ("#d6c289", "#dfcd96", "#e6d6a3", "#ede0b2")
SNOW = ("#dbe7f0", "#e8f0f6", "#f3f7fa", "#ffffff")
WOOD = ("#7a5630", "#a87b46", "#b98a52", "#c79a60")
BARK = ("#43301e", "#563d25", "#664a2c", "#775835")
LEAF = ("#27612f", "#2f7537", "#3d8a40", "#52a04b")
BRICK = ("#96412f", "#a84c36", "#b65a40", "#c2694b")
WATER = ("#2f6fd0b0", "#3a7edbb0", "#4a90e4b0", "#9ccbf7c8")
LAVA = ("#c9330f", "#e85a14", "#f78c1e", "#ffd04a")
INK = "#25252b"


def chance(*key: object) -> float:
    return random.Random(repr(key)).random()


def pick(palette: tuple[str, ...], amount: float) -> str:
    return palette[max(0, min(int(amount * len(palette)), len(palette) - 1))]


def grain(palette: tuple[str, ...], across: int = 2, down: int = 2) -> Painter:
    return lambda x, y: pick(palette, 0.6 * chance(palette, x // across, y // down) + 0.4 * chance(x, y, palette))


def capped(cap: tuple[str, ...]) -> Painter:
    def paint(x: int, y: int) -> str | None:
        depth = 3 + int(2.5 * chance(x, cap))
        return grain(cap)(x, y) if y < depth else DIRT[0] if y == depth else grain(DIRT)(x, y)

    return paint


def courses(palette: tuple[str, ...], joint: str, width: int, height: int) -> Painter:
    def paint(x: int, y: int) -> str:
        shifted = (x + y // height * (width // 2 + (width == SIZE) * 3)) % SIZE
        if y % height == height - 1 or shifted % width == width - 1:
            return joint
        light = 0.3 * (y % height == 0) + 0.45 * chance(palette, shifted // width, y // height)
        return pick(palette, light + 0.35 * chance(x // 2, y))

    return paint


def cobbles(x: int, y: int) -> str:
    seeds = [
        (i * 5.33 + 4 * chance(i % 3, j % 3), j * 5.33 + 4 * chance(j % 3, i % 3, 1))
        for i in range(-1, 4)
        for j in range(-1, 4)
    ]
    (near, seed_y), (next_near, _) = sorted((hypot(x - sx, y - sy), sy) for sx, sy in seeds)[:2]
    return "#565a62" if next_near - near < 0.8 else pick(STONE, 0.5 + (seed_y - y) / 6 + 0.2 * chance(x, y))


def mossy(x: int, y: int) -> str | None:
    return grain(LEAF[1:])(x, y) if chance(x // 3, y // 3, "moss") + 0.5 * chance(x, y) > 0.95 else cobbles(x, y)


def ore(*colors: str) -> Painter:
    def paint(x: int, y: int) -> str | None:
        for left, top in ((2, 2), (10, 3), (6, 7), (12, 10), (2, 11)):
            if 0 <= x - left < 3 and 0 <= y - top < 3 and (x - left, y - top) not in ((2, 0), (0, 2)):
                return colors[min((x - left + y - top + 1) // 2, 2)]
        return grain(STONE, 4, 1)(x, y)

    return paint


def rings(x: int, y: int) -> str | None:
    ring = int(max(abs(x - 7.5), abs(y - 7.5)))
    return grain(BARK)(x, y) if ring == 7 else WOOD[1 + (ring % 3)]


def waves(palette: tuple[str, ...], crest: float, frame: int = 0) -> Painter:
    return lambda x, y: pick(palette, crest + 0.42 * sin((y - 2 * frame) * 0.785 + 1.4 * sin(x * 0.393 + y // 8 * 2)))


def framed(frame: str, inside: Painter) -> Painter:
    return lambda x, y: frame if min(x, y) == 0 or max(x, y) == SIZE - 1 else inside(x, y)


def stamped(under: Painter, left: int, top: int, art: str, **inks: str) -> Painter:
    rows = art.split()
    pixels = {(left + x, top + y): inks[ink] for y, row in enumerate(rows) for x, ink in enumerate(row) if ink in inks}
    return lambda x, y: pixels.get((x, y)) or under(x, y)


def clear(x: int, y: int) -> None:
    return None


def books(x: int, y: int) -> str | None:
    if y in (0, 7, 8, 15) or x in (0, 15):
        return WOOD[2 if y % 8 == 0 else 0]
    spine = pick(("#b33d3d", "#3d6fb3", "#d9b13b", "#3f9b62", "#8a4fb0"), chance((x + 1) // 2, y // 8, "books"))
    return INK if y % 8 < 1 + 2.4 * chance((x + 1) // 2, y // 8) else "#f0e6c8" if y % 8 == 4 and x % 2 else spine


def blades(x: int, y: int) -> str | None:
    return pick(GRASS, 1 - y / 18) if 0 < x < 15 and x % 3 and y > 3 + 9 * chance(x, "blade") else None


PLANKS = courses(WOOD[1:], WOOD[0], 16, 4)
SLABS = framed("#565a62", grain(STONE[1:], 4, 1))
CHEST = framed(BARK[0], lambda x, y: BARK[0] if y == 5 else grain(WOOD[1:], 6, 1)(x, y))
DOOR = framed(BARK[1], lambda x, y: WOOD[0] if x % 5 == 0 else grain(WOOD[1:], 1, 6)(x, y))
FIRE = "..kkkkkk.. .kkkkkkkk. kkkkkkkkkk kkkrkkkrkk kkrorkrork kroyoroyor kroyyyyyor"
POPPY = "..rrr.. .rrwrr. .rwywr. .rrwrr. ..rrr.. ...g... ...g.gg gg.ggg. .ggg... ...g... ...g..."
ARROW = "...ww... ..wwww.. .wwwwww. wwwwwwww ..wwww.. ..wwww.. ..wwww.. ..wwww.."
TILES: list[list[Painter]] = [
    [grain(GRASS), capped(GRASS), grain(DIRT), grain(STONE, 4, 1), cobbles, mossy, grain(SAND), grain(SNOW)],
    [
        *(
            capped(SNOW),
            grain(BARK, 1, 5),
            rings,
            PLANKS,
            courses(BRICK, "#d8cbb8", 8, 4),
            courses(STONE, "#565a62", 8, 8),
        ),
        *(ore("#fff2a8", "#f4c430", "#b8860b"), ore("#d9fbff", "#52d6e8", "#1f8fa8")),
    ],
    [
        lambda x, y: None if chance(x, y, "gap") < 0.2 else grain(LEAF)(x, y),
        framed(
            "#cfe9f2",
            lambda x, y: "#ffffff" if (x + y in (7, 9) and 1 < x < 7) or (x + y == 23 and 9 < x < 14) else None,
        ),
        *(waves(WATER, 0.36), waves(LAVA, 0.45), books, SLABS),
        stamped(SLABS, 3, 6, FIRE, k=INK, r=LAVA[0], o=LAVA[2], y=LAVA[3]),
        framed(BARK[0], lambda x, y: WOOD[0] if abs(x - y) < 2 or abs(x + y - 15) < 2 else grain(WOOD[1:], 1, 6)(x, y)),
    ],
    [
        *(CHEST, stamped(CHEST, 6, 4, "kkkk kyyk kyyk kkkk", k=BARK[0], y="#f4c430"), framed(BARK[0], PLANKS)),
        stamped(clear, 4, 5, POPPY, r="#d93636", w="#f27b6b", y="#ffd04a", g=LEAF[2]),
        blades,
        stamped(SLABS, 4, 4, ARROW, w="#f4c430"),
        stamped(clear, 7, 6, "yw yo bb bd bb bd bb bd bb bd", y=LAVA[3], w="#fff6c8", o=LAVA[2], b=WOOD[1], d=WOOD[0]),
        lambda x, y: (
            WOOD[x % 2] if x in (2, 3, 12, 13) else WOOD[3 - y % 2] if y % 4 in (1, 2) and 0 < x < 15 else None
        ),
    ],
    [
        *(waves(WATER, 0.36, frame) for frame in (1, 2, 3)),
        *(waves(LAVA, 0.45, frame) for frame in (1, 2, 3)),
        stamped(DOOR, 12, 1, "yy yk", y="#f4c430", k="#b8860b"),
        lambda x, y: None if x in (3, 4, 5, 6, 9, 10, 11, 12) and y in (3, 4, 5, 7, 8, 9) else DOOR(x, y),
    ],
]


def main() -> None:
    atlas = Image.new("RGBA", (8 * SIZE, len(TILES) * SIZE))
    for row, painters in enumerate(TILES):
        for column, paint in enumerate(painters):
            for y in range(SIZE):
                for x in range(SIZE):
                    if color := paint(x, y):
                        atlas.putpixel((column * SIZE + x, row * SIZE + y), ImageColor.getcolor(color, "RGBA"))
    atlas.save(Path(__file__).parent.parent / "blocktools" / "sample" / "meadow.png", optimize=True)


if __name__ == "__main__":
    main()
