"""Ids never move."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import art
from support.gltf import exported, files_in, ids, table

from blocktools.base import limits
from blocktools.ids import lockfile
from blocktools.ids.lock import Lock
from blocktools.ids.tagging import settle_tags
from blocktools.kit.model import Piece


@pytest.fixture
def export(folder, run):
    """Exports blocks given as `name` or `name:TAG`."""

    def export(names, *flags, status=0, path="kit.toml"):
        pairs = (word.partition(":")[::2] for word in names.split())
        lines = [f'{name} = {{ all = "0-0", tag = "{tag}" }}' if tag else f'{name} = "0-0"' for name, tag in pairs]
        return run("export", art.block_set("\n".join(lines), path=path), *flags, status=status)

    return export


def test_new_tags_take_ids_in_natural_order(export):
    export("x:B1 y:A10 z:A2")
    assert ids() == {"A2": 0, "A10": 1, "B1": 2}


def test_a_tag_keeps_its_id_through_adding_removing_renaming_and_reordering(export):
    export("a:AA c:CC")
    assert "added BB (b, id 2)" in export("c:CC b:BB a:AA")
    assert "retired AA (a, id 0)" in export("renamed:CC b:BB")
    assert ids() == {"CC": 1, "BB": 2}
    assert table()["retired"] == [{"id": 0, "tag": "AA", "name": "a"}]
    assert [row["first_primitive"] for row in table()["pieces"]] == [1, 2]
    assert exported().names == ["aAA", "renamedCC", "bBB"]
    assert exported().bounds("aAA") == [0] * 6
    assert "restored AA" in export("back:AA b:BB")
    assert ids() == {"AA": 0, "BB": 2}


def test_node_i_shows_mesh_i(export):
    export("a:AA b:BB c:CC")
    document = exported().json
    assert document["nodes"] == [{"name": name, "mesh": i} for i, name in enumerate(["aAA", "bBB", "cCC"])]
    assert document["scenes"][0]["nodes"] == [0, 1, 2]
    assert all(mesh["primitives"][0]["indices"] > 0 for mesh in document["meshes"])


def test_the_lock_remembers_proposed_tags_one_row_a_line(export):
    export("stone")
    export("stairs stone")
    assert Path("kit.lock.json").read_text().splitlines() == [
        '{"version": 2, "kit": "kit", "source": "kit.toml",',
        ' "pieces": [',
        '  {"id": 0, "tag": "ST", "name": "stone", "auto": "stone"},',
        '  {"id": 1, "tag": "SA", "name": "stairs", "auto": "stairs"}',
        " ],",
        ' "retired": []}',
    ]


def test_a_retired_tag_is_not_proposed_again_but_returns_with_its_piece(export):
    export("stone")
    export("stairs")
    assert ids() == {"SA": 1}
    export("stairs stone")
    assert ids() == {"ST": 0, "SA": 1}


def test_renaming_a_piece_without_a_tag_says_how_to_keep_the_id(export):
    export("stone")
    assert 'tag = "ST"' in export("rock")
    export("rock:ST")
    assert ids() == {"ST": 0}


def test_a_piece_whose_tag_is_erased_keeps_its_id(export):
    export("stone:Q9")
    export("stone")
    assert ids() == {"Q9": 0}


def test_a_written_tag_may_not_take_an_automatic_one(export):
    export("stone")
    assert '"stone"' in export("stone stairs:ST", status=1)


def test_of_two_with_one_tag_the_known_piece_keeps_it(export):
    export("zinc:ZZ")
    assert 'block "apple": The tag ZZ is also that of "zinc"' in export("apple:ZZ zinc:ZZ", status=1)


def test_locked_fails_instead_of_changing_the_lock(export):
    assert "missing" in export("a:AA", "--locked", status=1)
    export("a:AA")
    export("a:AA", "--locked")
    before = Path("kit.lock.json").read_bytes()
    assert "added BB" in export("a:AA b:BB", "--locked", status=1)
    assert Path("kit.lock.json").read_bytes() == before


def test_a_lost_lock_is_restored_from_the_table(export):
    export("z:ZZ mud")
    export("a:AA z:ZZ")
    before = Path("kit.lock.json").read_bytes().replace(b', "heirs": [2, 2]', b"")
    Path("kit.lock.json").unlink()
    assert "adopted-ids" in export("a:AA z:ZZ")
    assert Path("kit.lock.json").read_bytes() == before


def test_a_renamed_kit_stops_and_names_the_choices(export):
    export("a b c")
    text = export("a b c d", path="other.toml", status=1)
    assert "kit.lock.json" in text
    assert "other.lock.json" in text
    assert "--new-lock" in text
    export("x y a", path="unrelated.toml")
    export("a:Q1 b:Q2 c:Q3", path="namesakes.toml")
    export("a b c d", "--new-lock", path="other.toml")


def test_the_tiles_of_two_atlases_are_no_sign_of_a_renamed_kit(export):
    export("tile_0_0 tile_0_1")
    export("tile_0_0 tile_0_1", path="other.toml")
    Path("other.toml").rename("third.toml")
    assert "other.lock.json" in export("tile_0_0 tile_0_1", path="third.toml", status=1)


def test_a_new_lock_starts_afresh(export):
    export("z:ZZ")
    export("a:AA", "--new-lock")
    assert (ids(), table()["retired"]) == ({"AA": 0}, [])


def test_the_table_of_a_glb_serves_as_a_lock(export, run):
    export("z:ZZ mud old:OL")
    export("a:AA z:ZZ mud")
    before = ids()
    Path("carried.json").write_text(run("tags", "build/kit/kit.glb", "--json"))
    shutil.rmtree("build")
    Path("kit.lock.json").unlink()
    export("a:AA z:ZZ mud new:NE", "--lock", "carried.json")
    assert ids() == before | {"NE": 4}


def test_a_lock_whose_folder_is_gone_is_not_started_afresh(export):
    assert "does not exist" in export("a:AA", "--lock", "moved/kit.lock.json", status=1)


def test_a_new_lock_never_replaces_a_source(export):
    assert "A lock is a .json" in export("a:AA", "--lock", "kit.toml", "--new-lock", status=1)


def test_a_reverted_lock_gives_out_no_id_that_the_table_has(export):
    export("z:ZZ")
    older = Path("kit.lock.json").read_bytes()
    assert "warning" not in export("z:ZZ m:MM n:NN")
    Path("kit.lock.json").write_bytes(older)
    export("z:ZZ n:NN a:AA")
    assert ids() == {"ZZ": 0, "NN": 2, "AA": 3}
    assert "[all-retired]" in export("x:XX")


def test_an_output_folder_that_contradicts_the_lock_is_built_again(export):
    export("z:ZZ")
    start = Path("kit.lock.json").read_bytes()
    export("z:ZZ a:AA m:MM")
    ours = Path("kit.lock.json").read_bytes()
    Path("kit.lock.json").write_bytes(start)
    shutil.rmtree("build")
    export("z:ZZ m:MM")
    Path("kit.lock.json").write_bytes(ours)
    assert "MM (1 to 2)" in export("z:ZZ a:AA m:MM", "--locked")
    assert ids() == {"ZZ": 0, "AA": 1, "MM": 2}


def test_a_lock_belongs_to_one_source(export, run):
    export("stone:ST sand:SA")
    other = art.block_set('stove = { all = "0-0", tag = "ST" }\nsink = "0-0"', 'name = "kit"', path="other.toml")
    before = files_in()
    for flags in ([], ["--new-lock"], ["-o", "elsewhere"]):
        assert "the lock of kit.toml" in run("export", other, *flags, status=1)
    assert 'a file of the kit "kit"' in run("export", other, "--lock", "other.lock.json", status=1)
    assert files_in() == before
    run("export", other, "--moved")
    assert "the lock of other.toml" in run("export", "kit.toml", status=1)


def test_a_source_that_was_renamed_takes_its_lock_along(export, run):
    export("z:ZZ")
    export("a:AA z:ZZ")
    Path("new.toml").write_text('name = "kit"\n' + Path("kit.toml").read_text())
    Path("kit.toml").unlink()
    run("export", "new.toml")
    assert ids() == {"ZZ": 0, "AA": 1}
    assert '"source": "new.toml"' in Path("kit.lock.json").read_text()


def test_a_tag_that_was_proposed_for_a_retired_piece_is_kept_for_it(export):
    export("mud stone")
    export("stone")
    assert 'kept for "mud"' in export("stone mushroom:MU", status=1)
    export("stone mud:MU")
    assert ids()["MU"] == 0


def test_a_new_tag_never_takes_a_gap(export):
    Path("kit.lock.json").write_text('{"pieces": [{"id": 1, "tag": "AA", "name": "a"}]}')
    export("a:AA")
    export("a:AA under:UN")
    assert ids() == {"AA": 1, "UN": 2}


def test_the_id_past_the_limit_is_refused_before_it_is_written(export, monkeypatch):
    monkeypatch.setattr(limits, "IDS", 3)
    export("a b c")
    before = Path("kit.lock.json").read_bytes()
    assert "the limit is 3" in export("a b d", status=1)
    assert Path("kit.lock.json").read_bytes() == before
    export("a b")


def test_a_lock_in_utf_16_is_read(export):
    export("z:ZZ")
    Path("kit.lock.json").write_text(Path("kit.lock.json").read_text(), encoding="utf-16")
    shutil.rmtree("build")
    export("a:AA z:ZZ")
    assert ids() == {"ZZ": 0, "AA": 1}


def test_a_lock_that_is_named_as_on_windows_is_found(export, run):
    export("z:ZZ", path="a/kit.toml")
    export("a:AA z:ZZ", "--lock", "a\\kit.lock.json", "-o", "build\\kit", path="a/kit.toml")
    assert ids() == {"ZZ": 0, "AA": 1}


def test_a_gap_in_a_lock_is_never_given_out(export):
    Path("kit.lock.json").write_text('{"pieces": [{"id": 2, "tag": "AA", "name": "a"}]}')
    export("a:AA b:BB")
    assert ids() == {"AA": 2, "BB": 3}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace('  {"id": 1', '<<<<<<< HEAD\n  {"id": 1'), "merge conflict"),
        (lambda text: text.replace('"id": 1', '"id": 0'), "The id 0 is given to both AA and BB"),
        (lambda text: text.replace('"BB"', '"AA"'), "The tag AA has both"),
        (lambda text: text.replace('"id": 1', '"id": 99999999999'), "needs an id"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "Update blocktools"),
        (lambda text: text[:40], "not valid JSON"),
        (lambda text: "", "not valid JSON"),
    ],
)
def test_a_damaged_lock_is_an_error_and_is_not_rebuilt(export, damage, cause):
    export("a:AA b:BB")
    Path("kit.lock.json").write_text(damage(Path("kit.lock.json").read_text()))
    before = files_in()
    assert cause in export("a:AA b:BB", status=1)
    assert files_in() == before


_NAMES = st.sampled_from(["stone", "stairs", "sand", "ST", "駅", "a b"])
_SOURCES = st.dictionaries(_NAMES, st.sampled_from(["", "", "ST", "SA", "A1", "A2"]))


@settings(derandomize=True, max_examples=200)
@given(st.lists(_SOURCES, max_size=8))
def test_any_history_keeps_ids(history):
    lock = Lock()
    id_of = {}
    last = {}
    for source in history:
        tags = settle_tags([Piece(name, name, tag) for name, tag in source.items()], lock)
        pieces = [Piece(name, name, tag, auto=tag != source[name]) for name, tag in zip(source, tags)]
        lock = lockfile.parse(json.loads(lockfile.encode("kit", lock.updated(pieces))), Path())
        assert sorted(row.tag for row in lock.rows if not row.retired) == sorted(set(tags)) == sorted(tags)
        assert all(id_of.setdefault(row.tag, index) == index for index, row in enumerate(lock.rows))
        # A block that nobody touched is the same piece.
        now = dict(zip(source.items(), tags))
        assert all(now[block] == tag for block, tag in last.items() if block in now and block[1] in ("", tag))
        last = now


def test_a_level_of_another_branch_keeps_its_ids_from_new_pieces(export, run):
    export("oak")
    main = Path("kit.lock.json").read_bytes()
    export("oak lava")
    Path("hall.txt").write_text("LA")
    run("level", "kit.toml", "hall.txt")
    Path("kit.lock.json").write_bytes(main)
    export("oak", "--locked")
    export("oak ladder")
    assert ids() == {"OA": 0, "LD": 2}


def test_accents_that_are_stored_apart_are_the_same_piece(export):
    export('"caf\u00e9"')
    export('"cafe\u0301"')
    assert ids() == {"CA": 0}
