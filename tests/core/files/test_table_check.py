import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import art
from support.gltf import table

GLB = Path("build/kit/kit.glb")
TABLE = Path("build/kit/kit.tags.json")
BLOCKS = 'stone = "0-0"\nslab = { all = "0-1", shape = "slab" }'


@pytest.fixture(autouse=True)
def kit(folder, run):
    run("export", art.block_set(BLOCKS + '\nmud = "0-0"'))
    run("export", art.block_set(BLOCKS), "--table", "cpp,cs,py,lua,ts,gd,csv")


def codes(run):
    return {finding["code"] for finding in json.loads(run("check", GLB, "--json", status=1))["findings"]}


def swap(rows):
    rows[0]["id"], rows[1]["id"] = rows[1]["id"], rows[0]["id"]


def test_a_true_table_passes(run):
    assert "2 pieces; 0 errors" in run("check", GLB)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (swap, "wrong-id"),
        (list.pop, "missing-tag"),
        (lambda rows: rows.append(rows[0] | {"id": 3, "tag": "XX"}), "extra-tag"),
        (lambda rows: rows[0].update(max=[0.5, 0.51, 0.5]), "wrong-bounds"),
        (lambda rows: rows[0].update(min="low"), "wrong-bounds"),
        (lambda rows: rows[0].update(first_primitive=0), "wrong-value"),
        (lambda rows: rows[0].update(id=2), "bad-table"),
    ],
)
def test_a_wrong_table_is_caught(run, change, code):
    stated = table()
    change(stated["pieces"])
    TABLE.write_text(json.dumps(stated))
    assert codes(run) == {code}


def test_a_table_from_another_export_is_caught(run):
    earlier = TABLE.read_bytes()
    run("export", art.block_set(BLOCKS.replace("0-0", "2-2")))
    TABLE.write_bytes(earlier)
    assert codes(run) == {"other-export"}


def test_stale_tables_in_code_are_caught_but_not_their_line_endings(run):
    header = Path("build/kit/kit_tags.hpp")
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    run("check", GLB)
    run("export", art.block_set(BLOCKS + '\nsand = "0-0"'), "--table", "py")
    assert run("check", GLB, status=1).count("[stale-table]") == 6


def test_tags_lists_what_the_table_does(run):
    listed = json.loads(run("tags", GLB, "--json"))
    stated = table()
    assert listed["pieces"] == [
        {key: row[key] for key in row if key not in ("file", "boxes")} for row in stated["pieces"]
    ]
    assert listed["retired"] == stated["retired"]
    assert "mud (retired)" in run("tags", GLB)


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.data())
def test_a_cut_or_damaged_glb_gives_a_finding(run, data):
    whole = GLB.read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    other = data.draw(
        st.sampled_from([each for each in (b"9", b"0", b'"', b"-", b"[", b"\xff") if each[0] != whole[at]])
    )
    GLB.write_bytes(data.draw(st.sampled_from([whole[:at], whole[:at] + other + whole[at + 1 :]])))
    try:
        assert codes(run)
    finally:
        GLB.write_bytes(whole)


def test_a_level_is_not_taken_for_a_kit_without_a_table(run):
    Path("hall.level.glb").touch()
    assert "This is a level" in run("check", "hall.level.glb", status=1)
