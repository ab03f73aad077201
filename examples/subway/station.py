"""The pieces that fill a cell. Their walls and ceilings face inwards only, so one can look in from outside."""

from shape import Shape, about, box, face, front, join, obstacle, panel, solid, sweep

CELL = about(2)
RAIL_TOP, FLOOR, CEILING = 0.2, 1.0, 4.0
GAUGE = 1.44
BACK, LEFT, FRONT, RIGHT = range(4)  # The turns that take something at the back of a cell to each side.


def _ceiling() -> Shape:
    lamps = sweep("lamp", about(1.5), (0.9, CEILING - 0.05), (1.15, CEILING - 0.05)).doubled()
    return sweep("ceiling", CELL, (-2, CEILING), (2, CEILING)) + lamps


def _platform(edge: int | None = None, tile: str = "floor") -> Shape:
    base = front("concrete", CELL, -2, (0, FLOOR), repeat=True).doubled()
    floor = panel(tile, (-2, -2, FLOOR), (4, 0, 0), (0, 4 if edge is None else 3, 0))
    if edge is not None:
        floor += panel("edge", (-2, 1, FLOOR), (4, 0, 0), (0, 1, 0)) + obstacle(CELL, (1.75, 2))
    return floor.placed(turns=edge or 0) + base + base.placed(turns=1) + _ceiling()


def _wall(side: int, *fittings: Shape) -> Shape:
    return join(
        front("dado", CELL, 2, (FLOOR, FLOOR + 1), repeat=True),
        front("wall", CELL, 2, (FLOOR + 1, CEILING), repeat=True),
        obstacle(CELL, (1.75, 2)),
        *fittings,
    ).placed(turns=side)


def _picture(tile: str, width: float = 1.2, low: float = 2.2, high: float = 3.4) -> Shape:
    return front(tile, about(width / 2), 1.94, (low, high), repeat=False)


def _bench() -> Shape:
    legs = [box("dark", about(0.04, x), (1.45, 1.85), (FLOOR, FLOOR + 0.4)) for x in (-0.8, 0.8)]
    seat = solid("wood", about(1), (1.35, 1.85), (FLOOR + 0.4, FLOOR + 0.47))
    return join(*legs, seat, box("wood", about(1), (1.82, 1.88), (FLOOR + 0.55, FLOOR + 0.9)))


def _pillar() -> Shape:
    side = about(0.25)
    return solid("dado", side, side, (FLOOR, FLOOR + 1)) + box("wall", side, side, (FLOOR + 1, CEILING), repeat=True)


def _hanging(tile: str, width: float) -> Shape:
    sign = front(tile, about(width / 2), -0.03, (3.25, 3.7))
    return (sign + box("dark", about(0.02, width / 3), about(0.02), (3.7, CEILING))).doubled()


def _machines() -> Shape:
    machine = solid("steel", about(0.45), (1.5, 1.95), (FLOOR, 2.9)) + front("machine", about(0.4), 1.48, (1.7, 2.8))
    return join(*(machine.placed(x) for x in (-1, 0, 1)), _picture("tickets", 2, 3.1, 3.6))


def _railing(x: tuple[float, float] = CELL) -> Shape:
    posts = [box("steel", about(0.03, x[0] + (x[1] - x[0]) * (i + 0.5) / 8), about(0.03), (FLOOR, 2)) for i in range(8)]
    return join(*posts, solid("steel", x, about(0.04), (2, 2.07), repeat=True))


def _gates() -> Shape:
    gate = solid("steel", about(0.25), about(0.7), (FLOOR, 2), "teal")
    gate += front("green", about(0.1), -0.72, (1.7, 1.9)).doubled()
    return gate.placed(-1) + gate.placed(1) + _hanging("exit", 1.2)


def stations() -> dict[str, Shape]:
    name = _picture("name", 2.4, 2.6, 3.26)
    hall = _platform(tile="hall")
    fence = _railing() + _railing((-2, 0)).placed(-1.95, turns=1)
    lift = _picture("lift", 1.8, FLOOR, 3.1) + _picture("exit", 1.2, 3.2, 3.65)
    return {
        "A1": _platform(LEFT) + _wall(BACK, _picture("map")),
        "A2": _platform() + _wall(BACK, name, _bench()),
        "A3": _platform(RIGHT) + _wall(BACK, _picture("poster")),
        "B1": _platform(LEFT) + _pillar().placed(0.5),
        "B2": _platform() + _pillar() + _hanging("name", 1.6).placed(y=1.5),
        "B3": _platform(RIGHT) + _pillar().placed(-0.5),
        "C1": _platform(LEFT) + _wall(FRONT, _picture("poster")),
        "C2": _platform() + _wall(FRONT, name, _bench()),
        "C3": _platform(RIGHT) + _wall(FRONT, _picture("map")),
        "C4": _platform() + _wall(LEFT, _picture("map")) + _wall(FRONT, _picture("poster"), _bench()),
        "C5": _platform() + _wall(FRONT, name, _bench()),
        "C6": _platform() + _wall(RIGHT, _picture("map")) + _wall(FRONT, _picture("poster"), _bench()),
        "D1": hall + fence,
        "D2": hall + _gates(),
        "D3": hall + _railing() + _railing((-2, 0)).placed(1.95, turns=1),
        "D4": hall + _railing().placed(-1.95, turns=1) + _wall(FRONT, _machines()),
        "D5": hall + _wall(FRONT, lift),
        "D6": hall + _wall(RIGHT, _machines()) + _wall(FRONT, _picture("map")),
    }


def _track() -> Shape:
    left, right = about(0.04, GAUGE / 2)
    half = join(
        sweep("ballast", CELL, (2, 0), (1.2, 0)),
        sweep("sleepers", CELL, (1.2, 0), (0, 0)),
        sweep("rust", CELL, (right, 0), (right, RAIL_TOP)),
        sweep("steel", CELL, (right, RAIL_TOP), (left, RAIL_TOP)),
        sweep("rust", CELL, (left, RAIL_TOP), (left, 0)),
    )
    return half.doubled()


def rails() -> dict[str, Shape]:
    wall = _wall(BACK, _picture("name", 2.4, 2.3, 2.96), front("concrete", CELL, 2, (0, FLOOR), repeat=True))
    signal = solid("dark", about(0.04), about(0.04), (0, 2.2)) + box("dark", about(0.12), about(0.1), (2.2, 2.8))
    signal += (
        front("green", about(0.08), -0.11, (2.55, 2.72)) + front("red", about(0.08), -0.11, (2.28, 2.45))
    ).doubled()
    posts = box("dark", about(0.1, GAUGE / 2), about(0.3), (0, 1.1)).doubled()
    return {
        "R1": _track() + _ceiling() + wall.placed(turns=LEFT),
        "R2": _track() + _ceiling(),
        "R3": _track() + _ceiling() + wall.placed(turns=RIGHT),
        "S1": _track(),
        "S2": _track() + signal.placed(-1.87),
        "S3": _track() + posts + solid("red", about(1.2), about(0.4), (0.7, 1)),
    }


def tunnel() -> Shape:
    # Where the tunnel opens into a station, this closes the corner above the vault.
    corner = face("concrete", (-2, -2, 3.2), (-1.2, -2, CEILING), (-2, -2, CEILING))
    corner += face("concrete", (2, -2, 3.2), (2, -2, CEILING), (1.2, -2, CEILING))
    half = join(
        sweep("concrete", CELL, (-2, 0), (-2, 1)),
        sweep("cables", CELL, (-2, 1), (-2, 2)),
        sweep("concrete", CELL, (-2, 2), (-2, 3.2), (-1.2, CEILING), (0, CEILING)),
        sweep("lamp", (0, 1), (-1.95, 2.7), (-1.95, 2.9)),
        obstacle((-2, -1.75), CELL),
        corner,
    )
    return _track() + half.doubled()


def escalator() -> Shape:
    """Return an escalator that climbs towards the back, to the floor of the cell above."""
    steps = [box("dark", about(0.7), (i / 4 - 2, i / 4 - 1.75), (0, FLOOR + (i + 1) / 4), "tread") for i in range(16)]

    def side(x: float) -> Shape:
        outline = [(-2, 0), (2, 0), (2, FLOOR + 5), (-2, FLOOR + 1)]
        return join(
            face("steel", *((x + 0.1, y, z) for y, z in outline)),
            face("steel", *((x - 0.1, y, z) for y, z in reversed(outline))),
            panel("dark", (x - 0.1, -2, FLOOR + 1), (0.2, 0, 0), (0, 4, 4)),
            front("teal", about(0.1, x), -2, (0, FLOOR + 1)),
            front("teal", about(-0.1, x), 2, (0, FLOOR + 5)),
        )

    return join(*steps, side(-0.8), side(0.8))
