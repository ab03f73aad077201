"""What a team does in real git, one habit at a time."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import art
from support.git_histories import DRIVER, LOCK, changed_files, commit, git, start_repository
from support.gltf import ids
from support.programs import ENVIRONMENT

pytestmark = [pytest.mark.usefixtures("folder"), pytest.mark.skipif(not shutil.which("git"), reason="There is no git.")]


def write(names):
    pairs = (word.partition(":")[::2] for word in names.split())
    return art.block_set("\n".join(f'{name} = {{ all = "0-0"{tag and f", tag = {tag!r}"} }}' for name, tag in pairs))


@pytest.fixture
def work(run):
    def work(branch, names):
        git("switch", branch, may_fail=True).returncode and git("switch", "-c", branch)
        run("export", write(names), "--format", "glb")
        commit()

    return work


@pytest.fixture
def branches(work):
    """Each has added a piece at id 1. The feature is checked out."""

    def branches(driver="", default="main"):
        start_repository(default, driver)
        work(default, "oak")
        git("branch", "feature")
        work(default, "oak mud")
        git("switch", "feature")
        shutil.rmtree("build")
        work("feature", "ash oak")

    return branches


def test_an_export_on_another_branch_leaves_its_lock_alone(run, work):
    start_repository()
    work("main", "oak")
    work("feature", "oak mud")
    git("switch", "main")
    assert "warning" not in run("export", "kit.toml", "--format", "glb")
    assert not changed_files()


def test_the_last_export_still_keeps_an_id_from_a_new_piece(run, work):
    start_repository()
    work("main", "oak")
    work("feature", "oak mud")
    work("main", "oak tin")
    assert ids() == {"OA": 0, "TI": 2}


@pytest.mark.parametrize("driver", [DRIVER, "", "no-such-program %A"], ids=["driver", "none", "not on the path"])
@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_update_branch_keeps_the_shipped_ids(run, branches, driver, command):
    branches(driver)
    if git(command, "main", may_fail=True).returncode:
        assert "moved AS (ash) from id 1 to id 2" in run("merge", LOCK)
    run("export", "kit.toml", "--locked")
    assert ids() == {"OA": 0, "MU": 1, "AS": 2}


def test_the_config_names_the_branch_that_ships(run, branches):
    branches(DRIVER)
    git("config", "blocktools.defaultBranch", "feature")
    git("switch", "main")
    git("merge", "feature")
    run("export", "kit.toml", "--locked")
    assert ids() == {"OA": 0, "AS": 1, "MU": 2}


def test_what_the_server_has_counts_before_what_is_not_pushed(run, work, monkeypatch):
    start_repository("trunk-line")
    work("trunk-line", "oak")
    git("clone", ".", "build/clone")
    work("trunk-line", "oak mud")
    monkeypatch.chdir("build/clone")
    work("trunk-line", "ash oak")
    git("pull", "--no-rebase", may_fail=True)
    run("merge", LOCK)
    run("export", "kit.toml", "--locked")
    assert ids() == {"OA": 0, "MU": 1, "AS": 2}


def test_a_conflict_that_is_ended_by_taking_a_side_moves_no_shipped_id(run, branches):
    branches()
    git("merge", "main", may_fail=True)
    git("checkout", "--ours", LOCK)
    assert "moved AS (ash) from id 1 to id 2" in run("export", "kit.toml")
    assert ids() == {"OA": 0, "MU": 1, "AS": 2}


def test_a_branch_whose_lock_would_move_a_shipped_id_fails_until_it_is_merged_or_restarted(run, branches):
    branches()
    git("merge", "main", may_fail=True)
    rows = [
        {"id": n, "tag": name[:2].upper(), "name": name, "auto": name} for n, name in enumerate(["oak", "ash", "mud"])
    ]
    Path(LOCK).write_text(json.dumps({"version": 2, "kit": "kit", "pieces": rows}))
    commit()
    assert "MU (mud, id 1)" in run("check", "kit.toml", "--locked", status=1)
    run("merge", LOCK)
    run("export", "kit.toml", "--locked")
    assert ids() == {"OA": 0, "MU": 1, "AS": 2}
    run("export", "kit.toml", "--new-lock")
    run("check", "kit.toml", "--locked")


@pytest.mark.parametrize("has_git", [True, False])
def test_a_piece_that_a_branch_has_renamed_and_tagged_keeps_its_id(run, work, has_git):
    start_repository()
    work("main", "oak stone")
    git("branch", "feature")
    work("feature", "oak rock:ST tin")
    shutil.rmtree("build")
    work("main", "oak stone mud")
    git("merge", "feature", may_fail=True)
    if not has_git:
        Path(".git").rename("build/git")
    run("merge", LOCK)
    run("export", write("oak rock:ST mud tin"))
    assert ids() == {"OA": 0, "ST": 1, "MU": 2, "TI": 3}


@pytest.mark.parametrize("driver", [DRIVER, "no-such-program %A"], ids=["driver", "not on the path"])
@pytest.mark.parametrize("line", [1, 8])
def test_another_tool_s_lock_is_merged_by_its_lines(run, driver, line):
    def change(number):
        lines = [f'  "{n}": {number if n == line_of[number] else 0},' for n in range(9)]
        Path("packages.lock.json").write_text("\n".join(["{", *lines, '  "version": 1', "}", ""]))
        commit()

    line_of = {0: 0, 111: 1, 222: line}
    start_repository(driver=driver)
    change(0)
    git("switch", "-c", "feature")
    change(111)
    git("switch", "main")
    change(222)
    status = git("merge", "feature", may_fail=True).returncode
    if driver != DRIVER:
        run("merge", "packages.lock.json", status=int(line == 1))
    else:
        assert bool(status) == (line == 1)
    text = Path("packages.lock.json").read_text()
    assert ("111" in text, "222" in text, "<<<<<<<" in text) == (True, True, line == 1)


def test_git_switches_and_rebases_under_a_watch(branches):
    branches(DRIVER)
    command = [sys.executable, "-m", "blocktools", "export", "kit.toml", "--watch", "--format", "glb"]
    shutil.rmtree("build")

    def wait_for(tags):
        deadline = time.monotonic() + 60
        while not (Path("build/kit/kit.tags.json").exists() and ids() == tags):
            assert time.monotonic() < deadline
            time.sleep(0.02)

    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as watch:
        try:
            wait_for({"OA": 0, "AS": 1})
            for number in range(30):
                git("switch", ("main", "feature")[number % 2])
                time.sleep(number / 300)
                assert not changed_files()
            git("rebase", "main")
            wait_for({"OA": 0, "MU": 1, "AS": 2})
            assert not changed_files()
        finally:
            watch.kill()


def test_a_reverted_piece_keeps_its_id_from_the_next_one(run, work):
    start_repository()
    for names in ("oak", "oak mud", "oak mud fir"):
        work("main", names)
    git("revert", "--no-edit", "HEAD", "HEAD^")
    shutil.rmtree("build")
    work("main", "oak ash")
    assert [(row["name"], row["id"]) for row in json.loads(Path(LOCK).read_text())["pieces"]] == [
        ("oak", 0),
        ("ash", 3),
    ]
    assert "restored MU (mud, id 1)" in run("export", write("oak ash mud"), "--format", "glb")


def test_a_piece_of_another_branch_does_not_count_as_renamed(run, work):
    start_repository()
    work("main", "oak")
    work("feature", "oak mud")
    git("switch", "main")
    assert "warning" not in run("export", write("oak ash"), "--format", "glb")


def test_committed_output_stays_clean_where_git_changes_line_endings(run):
    start_repository()
    export = "export", write("oak mud"), "--format", "glb,godot,egg", "-o", "game"
    run(*export)
    commit()
    git("config", "core.autocrlf", "true")
    shutil.rmtree("game")
    git("checkout", "game")
    assert b"\r\n" in Path("game/kit.tags.json").read_bytes()
    run(*export)
    assert not changed_files()


@pytest.fixture
def rivals(work):
    """Each branch has given the tag ST and the id 1 to a piece. The default branch is checked out."""

    def rivals(driver=""):
        start_repository(driver=driver)
        work("main", "oak")
        work("feature", "oak stove")
        shutil.rmtree("build")
        work("main", "oak stone")
        shutil.rmtree("build")

    return rivals


def ids_by_name():
    return {row["name"]: row["id"] for row in json.loads(Path(LOCK).read_text())["pieces"]}


@pytest.mark.parametrize(
    ("side", "is_committed"), [("", False), ("--ours", True), ("--theirs", False), ("--theirs", True)]
)
def test_a_lock_that_a_merge_has_dropped_is_merged_by_the_next_export(run, rivals, side, is_committed):
    rivals("no-such-program %A")
    git("merge", "feature", may_fail=True)
    if side:
        git("checkout", side, LOCK)
    write("oak stone stove")
    if is_committed:
        commit()
    assert "retired ST" in run("export", "kit.toml", "--format", "glb")
    assert ids_by_name() == {"oak": 0, "stone": 1, "stove": 2}
    run("check", "kit.toml", "--locked")


def test_the_server_keeps_its_ids_when_a_pull_is_ended_by_taking_its_lock(run, work, monkeypatch):
    start_repository()
    work("main", "oak")
    git("clone", ".", "build/clone")
    work("main", "oak mud")
    monkeypatch.chdir("build/clone")
    work("main", "ash oak")
    git("pull", "--no-rebase", may_fail=True)
    git("checkout", "--theirs", LOCK)
    commit()
    run("export", "kit.toml")
    assert ids() == {"OA": 0, "MU": 1, "AS": 2}


def test_a_branch_does_not_land_with_an_id_that_was_reverted(run, rivals):
    rivals()
    git("revert", "--no-edit", "HEAD")
    git("switch", "feature")
    assert "ST (stone, id 1)" in run("check", "kit.toml", "--locked", status=1)
    run("merge", LOCK)
    run("export", "kit.toml")
    assert ids_by_name() == {"oak": 0, "stove": 2}


def test_a_cherry_pick_takes_no_other_piece_for_a_renamed_one(run, rivals, work):
    rivals(DRIVER)
    work("feature", "ash oak stove")
    shutil.rmtree("build")
    git("switch", "main")
    git("cherry-pick", "feature", may_fail=True)
    run("export", write("ash oak stone"), "--format", "luanti")
    assert "register_alias" not in Path("build/kit/kit/init.lua").read_text()
    assert ids_by_name()["stone"] == 1


def test_a_piece_that_keeps_its_id_under_a_new_tag_has_not_moved(run, rivals):
    rivals(DRIVER)
    run("export", "kit.toml", "--format", "glb")
    git("merge", "feature", may_fail=True)
    assert "moved-ids" not in run("export", write("oak stone stove"), "--format", "glb")


def test_check_says_what_an_export_would_do_to_the_ids(run):
    run("export", write("oak mud"))
    assert "An export would have retired MU (mud, id 0)" in run("check", write("oak"))
