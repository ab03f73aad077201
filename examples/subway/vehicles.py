"""The pieces that move: train cars, and a game's markers."""

from shape import Shape, about, box, face, front, join, obstacle, solid, sweep
from station import FLOOR, GAUGE, RAIL_TOP

_SIDE, _END, _COUPLING = 1.6, 5.6, 6.0  # From the middle of a car.
_EAVES, _ROOF = 3.1, 3.5
_GANGWAY = 0.7  # Half its width.
_BAYS = ("window", "door", "window", "window", "window", "window", "door", "window")
_WALL = 0.03


def _side() -> Shape:
    """Return the right half of a car, without its ends."""
    length = about(_END)
    inside = _SIDE - _WALL
    bay = 2 * _END / len(_BAYS)
    parts = [
        sweep("steel", length, (_SIDE, _EAVES), (1.1, _ROOF), (0, _ROOF), repeat=False),
        sweep("ceiling", length, (0, _ROOF - _WALL), (1.1, _ROOF - _WALL), (inside, _EAVES)),
        sweep("lamp", about(5), (0.5, _ROOF - 0.08), (0.7, _ROOF - 0.08)),
        sweep("lino", length, (_SIDE, FLOOR), (0, FLOOR)),
        sweep("dark", length, (0, 0.8), (1.5, 0.8), (_SIDE, FLOOR), repeat=False),
        box("steel", about(0.02, 0.9), about(5.4), (2.9, 2.94)),
        obstacle((inside, _SIDE), length),
    ]
    for number, kind in enumerate(_BAYS):
        near = -_END + number * bay
        far = -_END + (number + 1) * bay
        parts.append(sweep(f"outer_{kind}", (near, far), (_SIDE, FLOOR), (_SIDE, _EAVES), repeat=False))
        parts.append(sweep(f"inner_{kind}", (far, near), (inside, FLOOR), (inside, _EAVES), repeat=False))
        if kind == "door":
            parts += [box("yellow", about(0.02, 0.9), about(0.02, y), (FLOOR, 2.9)) for y in (near, far)]
        else:
            seats = near + 0.05, far - 0.05
            parts.append(solid("fabric", (0.95, 1.5), seats, (FLOOR + 0.25, FLOOR + 0.45)))
            parts.append(box("fabric", (1.42, 1.55), seats, (FLOOR + 0.45, FLOOR + 0.88)))
    return join(*parts)


def _bogie() -> Shape:
    wheel = join(
        *(
            box("rust", about(0.06, GAUGE / 2), about(a), about(b, RAIL_TOP + 0.3))
            for a, b in ((0.3, 0.15), (0.15, 0.3))
        )
    )
    return (wheel.placed(y=-0.7) + wheel.placed(y=0.7)).doubled() + box("dark", about(0.95), about(1.1), (0.45, 0.8))


def _bulkhead(kind: str, left: float, right: float) -> Shape:
    outer = front(f"outer_{kind}", (left, right), -_END, (FLOOR, _EAVES))
    inner = front(f"inner_{kind}", (right, left), _WALL - _END, (FLOOR, _EAVES))
    return outer + inner + obstacle((left, right), (-_COUPLING, _WALL - _END))


def _gable() -> Shape:
    outline = [(-_SIDE, _EAVES), (_SIDE, _EAVES), (1.1, _ROOF), (-1.1, _ROOF)]
    outer = face("steel", *((x, -_END, z) for x, z in outline))
    inner = face("white", *((x, _WALL - _END, z) for x, z in reversed(outline)))
    return outer + inner + front("dark", about(1.5), -_END, (0.8, FLOOR))


def _gangway() -> Shape:
    length = -_COUPLING, _WALL - _END
    ring = [(-_GANGWAY, FLOOR), (-_GANGWAY, _EAVES), (_GANGWAY, _EAVES), (_GANGWAY, FLOOR)]
    return join(
        _gable(),
        _bulkhead("wall", -_SIDE, -_GANGWAY),
        _bulkhead("wall", _GANGWAY, _SIDE),
        sweep("dark", length, *ring) + sweep("dark", length, *reversed(ring)),
        box("dark", about(_GANGWAY), (-_COUPLING, -_END), (0.8, FLOOR), "tread"),
    )


def _cab(lights: str) -> Shape:
    return join(
        _gable(),
        _bulkhead("cab", -_SIDE, 0),
        _bulkhead("cab", 0, _SIDE),
        *(box(lights, about(0.16, x), (-_END - 0.06, -_END), (1.15, 1.35)) for x in (-1.1, 1.1)),
        front("name", about(0.55), -_END - 0.03, (3.14, 3.44)),
        box("dark", about(0.2), (-_COUPLING, -_END), (0.6, 0.9)),
        solid("dark", about(0.9), (_WALL - _END, 0.5 - _END), (FLOOR, FLOOR + 0.85), "machine"),
    )


def cars() -> list[Shape]:
    """Return the first, a middle and the last car of a train that runs forward."""
    body = (_side() + _bogie().placed(y=3.8)).doubled()
    ends = (_cab("white"), _gangway()), (_gangway(), _gangway()), (_gangway(), _cab("red"))
    return [body + ahead + behind.placed(turns=2) for ahead, behind in ends]


def car_collider() -> Shape:
    return box("dark", about(_SIDE), about(_COUPLING), (RAIL_TOP, _ROOF))


def drone() -> Shape:
    arm = box("dark", (0, 0.35), about(0.02), (0.16, 0.19)) + box("dark", about(0.02, 0.35), about(0.02), (0, 0.24))
    rotor = box("white", about(0.16, 0.35), about(0.02), (0.24, 0.25))
    body = box("yellow", about(0.12), about(0.16), (0.1, 0.24)) + front("red", about(0.05), -0.165, (0.14, 0.2))
    return join(body, *((arm + rotor).placed(turns=turns) for turns in range(4)))


def arrow() -> Shape:
    rows = [box("red", about(0.05 * i), (0.1 * i - 0.7, 0.1 * i - 0.6), (0, 0.1)) for i in range(1, 7)]
    return join(*rows, box("red", about(0.1), (0, 0.6), (0, 0.1)))


def camera() -> Shape:
    lens = box("steel", about(0.09), (-0.35, -0.15), (0.06, 0.24)) + front("teal", about(0.07), -0.355, (0.08, 0.22))
    return box("dark", about(0.13), (-0.15, 0.35), (0, 0.3)) + lens + box("red", about(0.03), (-0.1, 0), (0.3, 0.34))
