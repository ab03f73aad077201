"""Two branches of a kit: `merge` and `diff`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import art
from support.gltf import ids
from support.programs import ENVIRONMENT, ROOT

from blocktools.ids import lockfile

pytestmark = pytest.mark.usefixtures("folder")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="There is no git.")


def blocks(names):
    pairs = (word.partition(":")[::2] for word in names.split())
    return art.block_set("\n".join(f'{name} = {{ all = "0-0"{tag and f", tag = {tag!r}"} }}' for name, tag in pairs))


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    return subprocess.run(["git", *identity, *arguments], env=ENVIRONMENT, capture_output=True, text=True, check=False)


def merge_branches(run, base, ours, theirs, *options):
    """Only the lock is in version control. Returns what git printed."""
    git("init", "-b", "ours")
    for names, before in ((base, ()), (theirs, ("switch", "-c", "theirs")), (ours, ("switch", "ours"))):
        git(*before)
        shutil.rmtree("build", ignore_errors=True)
        run("export", blocks(names))
        git("add", "kit.lock.json")
        git("commit", "-m", names)
    return git(*options, "merge", "theirs", "-m", "merge")


@needs_git
@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_tag_that_both_sides_proposed_is_retired_and_its_maps_say_why(run, style):
    merge_branches(run, "oak", "oak stone", "oak stove tin", "-c", f"merge.conflictStyle={style}")
    assert "blocktools merge" in run("export", blocks("oak stone stove tin"), status=1)
    assert 'retired ST: "stone" is SO now, and "stove" is SV' in run("merge", "kit.lock.json")
    run("export", "kit.toml", "--locked")
    assert ids() == {"OA": 0, "SO": 1, "SV": 2, "TI": 3}
    Path("hall.txt").write_text("OA..ST")
    assert 'SO ("stone") or SV ("stove")' in run("level", "kit.toml", "hall.txt", status=1)
    assert "A merge has retired the tag ST" in run("export", blocks("oak stone:ST stove tin"), status=1)


@needs_git
def test_diff_fails_for_a_tag_that_a_merge_has_retired(run):
    merge_branches(run, "oak", "oak stone", "oak stove")
    Path("before.json").write_text(git("show", "HEAD:kit.lock.json").stdout)
    run("merge", "kit.lock.json")
    changes = json.loads(run("diff", "before.json", "kit.lock.json", "--json", status=1))
    assert ([row["tag"] for row in changes["retired"]], changes["changed_ids"]) == (["ST"], [])
    assert "ST (stone) is now SO (stone)" in run("diff", "before.json", "kit.lock.json", "--allow-retired")


@needs_git
def test_the_three_lines_of_the_manual_make_it_gits_driver(run):
    manual = (ROOT / "docs/ids.md").read_text(encoding="utf-8")
    assert "*.lock.json merge=blocktools" in manual
    assert '"blocktools merge %A %B %O"' in manual
    Path(".gitattributes").write_text("*.lock.json merge=blocktools")
    driver = f'merge.blocktools.driver="{sys.executable}" -m blocktools merge %A %B %O'
    merged = merge_branches(run, "oak:OA mud:MU", "oak:OA stone:ST", "elm:OA mud:MU stove:ST ash:AS", "-c", driver)
    assert merged.returncode == 0
    assert "retired ST" in merged.stdout
    assert "SO" in run("export", blocks("elm:OA stone:ST stove:ST ash:AS"), status=1)
    run("export", blocks("elm:OA stone:SO stove:SV ash:AS"), "--locked")
    assert ids() == {"OA": 1, "SO": 2, "AS": 3, "SV": 4}


@needs_git
def test_a_piece_that_both_sides_added_is_one_piece(run):
    merge_branches(run, "oak", "oak stone", "ash oak stone")
    run("merge", "kit.lock.json")
    run("export", blocks("ash oak stone"), "--locked")
    assert ids() == {"OA": 0, "ST": 1, "AS": 2}


def test_a_lock_without_conflicts_stays_as_it_is(run):
    run("export", blocks("oak mud"))
    run("export", blocks("oak ash"))
    before = Path("kit.lock.json").read_bytes()
    run("merge", "kit.lock.json")
    assert Path("kit.lock.json").read_bytes() == before


def test_rows_that_a_merge_of_lines_left_with_one_id_are_set_apart(run):
    rows = [{"id": 0, "tag": "AA", "name": "a"}, {"id": 0, "tag": "BB", "name": "b"}]
    Path("kit.lock.json").write_text(json.dumps({"kit": "kit", "pieces": rows}))
    assert "moved BB (b) from id 0 to id 1" in run("merge", "kit.lock.json")
    assert [row.tag for row in lockfile.read(Path("kit.lock.json")).rows] == ["AA", "BB"]


@pytest.mark.parametrize(
    "text", ["", "[]", "<<<<<<< a\n{\n", '{"pieces": [{"id": "x"}]}', '{"pieces": [], "retired": 1}']
)
def test_a_damaged_file_is_a_finding_and_stays(run, text):
    Path("a.json").write_text(text)
    assert "a.json" in run("merge", "a.json", status=1)
    assert "a.json" in run("diff", "a.json", "a.json", status=1)
    assert Path("a.json").read_text() == text


@pytest.mark.parametrize("file", ["kit.glb", "kit.tags.json"])
def test_diff_lists_the_changes_and_fails_for_an_id_that_is_retired_or_has_another_meaning(run, file):
    run("export", blocks("oak:OA mud:MU ash:AS"), "-o", "old")
    path = blocks("elm:OA tin:TI")
    path.write_text(path.read_text() + 'ash = { all = "0-0", tag = "AS", shape = "slab" }')
    run("export", path, "-o", "new")
    changes = json.loads(run("diff", f"old/{file}", f"new/{file}", "--json", "--allow-retired"))
    assert "1 retired" in run("diff", f"old/{file}", f"new/{file}", status=1)
    tags = {key: [row["tag"] for row in rows] for key, rows in changes.items() if key != "ok" and rows}
    assert tags == {"added": ["TI"], "retired": ["MU"], "renamed": ["OA"], "reshaped": ["AS"]}
    run("export", path, "-o", "afresh", "--new-lock")
    assert "changed id 1: MU (mud) is now OA (elm)" in run("diff", f"old/{file}", f"afresh/{file}", status=1)


def test_diff_sees_one_proposed_tag_on_two_pieces(run):
    for name in ("stone", "stove"):
        run("export", blocks(name), "-o", name, "--new-lock")
    assert "ST (stone) is now ST (stove)" in run("diff", "stone/kit.glb", "stove/kit.glb", status=1)
