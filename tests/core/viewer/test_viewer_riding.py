"""Riding, on a tight loop with hills that was really exported."""

import numpy as np
import pytest
from support import levels
from support.playing import AISLE, hold, press, start

from blocktools.base.arrays import moves
from blocktools.kit.findings import InputError
from blocktools.viewer.collision import Z

pytestmark = pytest.mark.usefixtures("folder")
LOOP = [[30, 0, 0], [21, 4, 25], [0, 7, 32], [-21, 2, 21], [-30, -3, 0], [-18, 0, -25], [0, 3, -30], [21, 1, -21]]
GRIDS = dict.fromkeys(("TR1", "TR2", "TR10"), AISLE)


def ride(rows="R1", points=LOOP, grids=GRIDS, closed=True, bend=True, **more):
    return start(rows, unit=4, grids=grids, tail=levels.track(points, closed=closed, repeat=True, bend=bend), **more)


def steps(eyes):
    return np.linalg.norm(np.diff(eyes[:, :3, 3], axis=0), axis=1)


@pytest.mark.parametrize("side", [-0.7, 0, 0.7])
@pytest.mark.parametrize("throttle", [0, 5])
def test_crossing_between_cars_on_a_curve_makes_no_jump(throttle, side):
    player = ride()
    rate = 300
    train = player.train
    assert [car["tag"] for car in train.cars] == ["TR1", "TR2", "TR10"]
    assert "car 3 of 3" in str(player)
    press(player, *"x" * throttle)
    hold(player, "", 6, 2)
    cars = train.placed()
    assert np.degrees(np.arccos(cars[0, :3, Z] @ cars[1, :3, Z])) > 5
    player.walker.feet[0] = side
    eyes = hold(player, "w", 3, rate)
    assert "car 1 of 3" in str(player)
    # Without the blend, the eye would skip at each coupling, and turn by some 9 degrees at once.
    assert steps(eyes).max() < 1.2 * train.speed / rate + 2 * player.world.body.speed / rate
    assert np.degrees(np.linalg.norm(np.diff(eyes[:, :3, Z], axis=0), axis=1)).max() < 0.5


def test_a_passenger_stands_still_in_the_cars_own_space():
    player = ride()
    press(player, *"xxxxx")
    seen = []
    for _ in range(40):  # More than a lap.
        hold(player, "", 0.5, 2)
        seen.append(np.linalg.inv(player.train.placed()[2]) @ player.eye)
    assert np.ptp(seen, axis=0).max() < 1e-9
    assert seen[0][1, 3] == pytest.approx(0.4 + player.world.body.eye)


@pytest.mark.parametrize(("grids", "room"), [(GRIDS, 1), ({}, 2)])
@pytest.mark.parametrize("rate", [1, 60])
def test_the_grid_holds_the_passenger_and_no_open_end_lets_go(grids, room, rate):
    player = ride(grids=grids)
    radius = player.world.body.radius
    press(player, *"xxx")
    hold(player, "w a shift", 4, rate)
    assert player.walker.feet[[0, 2]] == pytest.approx((room - radius, -radius))
    hold(player, "s d shift", 4, rate)
    assert player.walker.feet[[0, 2]] == pytest.approx((radius - room, radius - 12))


def test_the_speed_is_steady_and_the_same_at_any_frame_rate():
    distances = []
    for rate in (1, 60):
        player = ride()
        press(player, *"xxxxxxxz")
        hold(player, "", 5, rate)
        distances.append(player.train.distance)
    assert distances[0] == pytest.approx(distances[1])
    assert player.train.speed == pytest.approx(16)
    places = []
    for _ in range(300):  # Over the seam too.
        player.train.run(0.05)
        places.append(player.train.placed()[1])
    assert steps(np.array(places)) == pytest.approx(16 * 0.05, rel=0.03)
    press(player, "b")
    hold(player, "", 5, 2)
    assert player.train.speed == 0


def test_a_train_stops_at_both_ends_of_an_open_track():
    player = ride(points=[[0, 0, 0], [0, 0, 40]], closed=False)
    for key, middles in (("x", (38, 34, 30)), ("z", (10, 6, 2))):
        press(player, *key * 5)
        hold(player, "", 10, 4)
        assert player.train.placed()[:, 2, 3] == pytest.approx(middles)
        assert (player.train.speed, player.train.throttle) == (0, 0)


def test_properties_choose_the_cars_and_the_rails():
    properties = 'cars = ["TR2", "TR2"]\nrail_column = 0\nrail_height = 0.25'
    train = ride("R1..ST..ST", [[0, 0, 0], [0, 0, 40]], closed=False, properties=properties).train
    assert train.placed()[:, :2, 3] == pytest.approx(np.array([(-4, 0.25)] * 2))
    with pytest.raises(InputError, match=r'cars: The kit has no piece with the tag "TR3"\. Did you mean'):
        ride(properties='cars = ["TR3"]')
    assert ride(properties="cars = []").train is None


@pytest.mark.parametrize("bend", [True, False])
@pytest.mark.parametrize(("wall", "room"), [("ST", 2), ("RO", 4)])
def test_on_foot_one_slides_along_a_curved_wall_and_over_the_seam(wall, room, bend):
    player = ride(f"ST..R1..{wall}", at=(1, 0), grids={"RO": [".#"]}, bend=bend)
    player.walker.heading = np.radians(20)
    track = player.world.track
    body = player.world.body
    eyes = hold(player, "w shift", 30, 10)
    assert steps(eyes).max() < 1.3 * 2.5 * body.speed / 10
    assert player.walker.feet[0] == pytest.approx(room - body.radius)
    gone = track.step / 2 + 30 * 2.5 * body.speed * np.cos(np.radians(20))
    assert gone > track.length
    assert player.walker.feet[Z] == pytest.approx(gone % track.length)


def test_the_straight_level_lies_where_the_placements_are():
    world = ride("ST..R1..ST", grids=GRIDS | {"ST": ["#"]}).world
    rows = levels.level_json()["grids"]
    assert len({row["cell"][0] for row in rows}) > 1
    middles = moves([world.middle(*row["cell"][:2]) for row in rows])
    assert world.track.to_world(middles)[:, :3, 3] == pytest.approx(np.array([r["position"] for r in rows]), abs=0.05)


def test_getting_off_and_on():
    player = ride("....R1..RO", grids=GRIDS | {"RO": ["."]})
    press(player, *"xx")
    aboard = hold(player, "", 3, 4)[-1]
    press(player, "enter")
    assert not player.riding
    assert "cell 2, " in str(player)
    assert np.linalg.norm((player.eye - aboard)[:3, 3]) < 6
    press(player, "enter")
    assert player.riding
