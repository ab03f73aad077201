"""The showcase's crate is a cube of 1, in a collider of 2 that is 0.25 to its right."""

import numpy as np
import pytest
from panda3d import core
from support.engines import irrlicht, panda
from support.parts import corners


def first_hit(scene, start, direction):
    ray = core.CollisionNode("ray")
    ray.add_solid(core.CollisionRay(start, direction))
    ray.into_collide_mask = 0
    hits = core.CollisionHandlerQueue()
    traverser = core.CollisionTraverser()
    traverser.add_collider(scene.attach_new_node(ray), hits)
    traverser.traverse(scene)
    hits.sort_entries()
    return hits.entries[0] if hits.entries else None


@pytest.mark.parametrize(
    ("start", "direction", "point"),
    [((1.1, -5, 0.3), (0, 1, 0), (1.1, -1, 0.3)), ((-5, 0.1, 0.2), (1, 0, 0), (-0.75, 0.1, 0.2))],
)
def test_a_ray_hits_the_collider(showcase, start, direction, point):
    scene = panda.load(showcase.file("CT", "egg"))
    hit = first_hit(scene, start, direction)
    assert hit.into_node.name == "ColliderCC"
    assert hit.into_node_path.get_net_tag("health") == "3"
    assert np.allclose(hit.get_surface_point(scene), point, atol=1e-5)
    assert np.allclose(hit.get_surface_normal(scene), np.negative(direction), atol=1e-5)


def test_a_ray_beside_the_collider_misses(showcase):
    assert first_hit(panda.load(showcase.file("CT", "egg")), (-0.8, -5, 0), (0, 1, 0)) is None


def test_the_collider_is_not_drawn(showcase):
    from_glb = core.NodePath("both")
    whole = panda.load(showcase.glb)
    for name in ("CrateCT", "ColliderCC"):
        whole.find(f"**/{name}").reparent_to(from_glb)
    # Without a light, Panda3D ignores a .glb's material colours, and with them the collider's alpha of zero.
    from_glb.set_light(from_glb.attach_new_node(core.DirectionalLight("sun")))
    for scene in (panda.load(showcase.file("CT", "egg")), from_glb):
        drawn = (panda.render(scene, (0, -5, 0), (0, 0, 0), film=4, background=(9, 9, 9)) != 9).any(axis=2)
        assert drawn.sum() == drawn[48:80, 48:80].sum() == 32 * 32


def test_in_x_the_collider_is_a_file_of_its_own(showcase):
    crate = showcase.rows["CT"]
    assert np.abs(corners(irrlicht.load(showcase.file("CT", "x")))).max() == 0.5
    collider = corners(irrlicht.load(showcase.file(crate["collider"], "x")))
    assert [*collider.min(axis=(0, 1)), *collider.max(axis=(0, 1))] == [-0.75, -1, -1, 1.25, 1, 1]
