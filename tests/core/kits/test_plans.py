"""Bringing a block set's file, its list and its objects into agreement."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from blocktools.blocks import list_plan
from blocktools.blocks.block_set import BlockSet, Style
from blocktools.blocks.object_names import Labels
from blocktools.blocks.proposing import with_tags
from blocktools.blocks.scene_plan import Listed, adopt_labels, plan_scene
from blocktools.ids.lock import Lock, Row
from blocktools.kit import naming
from blocktools.kit.block import Block, Face
from blocktools.tiles.places import Tiles

seeded = settings(derandomize=True, deadline=None, database=None)
TILES = Tiles((32, 16), np.array([[0, 0, 16, 16], [16, 0, 16, 16]]), ["0-0", "0-1"])
faces = st.sampled_from([{"all": Face(name)} for name in TILES.names])
block = st.builds(
    Block, st.sampled_from(["stone", "stove", "sand", "oak", "TNT"]), faces, st.sampled_from(["cube", "slab"])
)
blocks = st.lists(block, unique_by=lambda each: each.name, max_size=5)


def lock_of(listed):
    return Lock(tuple(Row(each.tag, each.name) for each in listed.blocks))


def loaded(source):
    return list_plan.take_source(BlockSet("kit", source), Lock()).listed


def untagged(block_set):
    return [replace(each, tag="") for each in block_set.blocks]


@seeded
@given(blocks, blocks, blocks)
def test_a_changed_list_is_kept_and_an_unchanged_one_follows_its_file(first, in_list, in_file):
    remembered = loaded(first)
    listed = BlockSet("kit", with_tags(in_list, lock_of(remembered)))
    plan = list_plan.follow_file(listed, BlockSet("kit", in_file), remembered, lock_of(listed))
    assert untagged(plan.listed) == (in_file if in_list == first else in_list)
    assert plan.is_behind == (in_list != first and in_file != first)
    again = list_plan.follow_file(plan.listed, BlockSet("kit", in_file), plan.remembered, lock_of(plan.listed))
    assert again.listed == plan.listed


@seeded
@given(blocks, blocks, blocks)
def test_new_tiles_get_blocks_and_the_artists_changes_stay(first, in_list, proposed):
    remembered = loaded(first)
    listed = BlockSet("kit", with_tags(in_list, lock_of(remembered)))
    plan = list_plan.follow_tiles(listed, proposed, remembered, lock_of(listed))
    result = {each.name: each for each in plan.listed.blocks}
    assert len({each.tag for each in result.values()}) == len(plan.listed.blocks)
    for each in listed.blocks:
        if each not in remembered.blocks:
            assert result[each.name] == each
        elif each.name in result:
            assert result[each.name].tag == each.tag
    had, has = ({each.name for each in some} for some in (first, in_list))
    assert {each.name for each in proposed} - had <= result.keys()
    assert (had - has).isdisjoint(result)
    assert list_plan.follow_tiles(plan.listed, proposed, plan.remembered, lock_of(plan.listed)).listed == plan.listed


def planned(wanted, listed, overwrite=False):
    return plan_scene(wanted, listed, TILES, Style(), Labels({each.label for each in listed}, 63), overwrite)


def built(plan):
    return [Listed(step.block, step.stamp, step.label, step.stamp) for step in plan.steps]


@seeded
@given(blocks, blocks, st.sets(st.integers(0, 4)), st.booleans())
def test_no_edited_mesh_is_rebuilt_or_removed_unasked(first, second, edited, overwrite):
    before = loaded(first)
    listed = built(planned(before.blocks, []))
    listed = [each._replace(stamp_now="edited") if n in edited else each for n, each in enumerate(listed)]
    wanted = with_tags(second, lock_of(before))
    plan = planned(wanted, listed, overwrite)
    assert [naming.split(step.label) for step in plan.steps] == [(each.name, each.tag) for each in wanted]
    heirs = [step.heir_to for step in plan.steps if step.heir_to is not None]
    assert len({*heirs, *plan.removed}) == len(heirs) + len(plan.removed)
    lost = {*plan.removed, *(step.heir_to for step in plan.steps if step.mesh)} & edited
    assert lost == (edited & set(range(len(listed))) if overwrite else set())
    again = planned(wanted, built(plan))
    if overwrite:
        assert not again.removed
        assert not any(step.mesh for step in again.steps)


@seeded
@given(blocks, st.lists(st.sampled_from(["sandSA", "beachBE", "stoneBE", "Cube", "oakST"]), min_size=5, max_size=5))
def test_renamed_objects_never_give_two_blocks_one_name_or_tag(first, labels):
    before = loaded(first).blocks
    listed = [Listed(each, label=label) for each, label in zip(before, labels)]
    after = [each.block for each in adopt_labels(listed, [b.name for b in before], [b.tag for b in before])]
    assert len({each.name for each in after}) == len({each.tag for each in after}) == len(before)
