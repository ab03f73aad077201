"""The files of an export are all old or all new, whatever goes wrong while they are written."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

import pytest
from support import art
from support.gltf import files_in, ids
from support.programs import ENVIRONMENT, IS_WINDOWS, call, command

from blocktools.files import folder_lock
from blocktools.ids import lockfile

COMMAND = (sys.executable, "-m", "blocktools")


@pytest.fixture
def before(folder, run):
    """The files of an export whose block set has since lost a block, gained one, and changed one."""
    run("export", art.block_set('z = "0-0"\ngone = "0-1"'))
    art.block_set('z = "1-1"\na = "0-2"')
    return files_in()


@contextmanager
def held_open(path, monkeypatch):
    """On Windows, an open file cannot be replaced or removed. Elsewhere that refusal is put in."""
    with Path(path).open("rb") as file, monkeypatch.context() as patch:

        def refuse(*paths, replace=os.replace):
            if not file.closed and Path(path).resolve() in (Path(each).resolve() for each in paths):
                raise PermissionError(errno.EACCES, "Access is denied")
            replace(*paths)

        if not IS_WINDOWS:
            patch.setattr(os, "replace", refuse)
        yield file


@pytest.mark.parametrize(
    "path", ["kit.lock.json", "build/kit/gone.egg", "build/kit/kit.glb", "build/kit/z.egg", "build/kit/kit.tags.json"]
)
def test_a_file_that_is_held_open_is_named_and_nothing_changes(before, run, monkeypatch, path):
    with held_open(path, monkeypatch):
        text = run("export", "kit.toml", status=1)
    assert f"{Path(path)}: It cannot be changed" in text
    assert "Nothing was written" in text
    assert files_in() == before
    assert not list(Path().rglob(".blocktools*"))
    run("export", "kit.toml")


def test_a_file_that_is_held_for_a_moment_is_waited_for(before, run, monkeypatch):
    with held_open("build/kit/kit.glb", monkeypatch) as file:
        Timer(0.5, file.close).start()
        run("export", "kit.toml")
    run("check", "build/kit/kit.glb")


def test_an_unchanged_file_may_be_held_open(before, run, monkeypatch):
    run("export", "kit.toml")
    with held_open("build/kit/kit.glb", monkeypatch):
        assert "5 unchanged" in run("export", "kit.toml")


@pytest.mark.parametrize("has_links", [True, False])
def test_a_failure_at_the_last_file_takes_the_others_back(before, run, monkeypatch, has_links):
    def fail(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda old, new: (fail if new.endswith(".tags.json") else replace)(old, new))
    monkeypatch.setattr(os, "link", os.link if has_links else fail)
    assert "kit.tags.json: It cannot be changed: Input/output error." in run("export", "kit.toml", status=1)
    assert files_in() == before


def test_files_that_cannot_be_taken_back_are_named(before, run, monkeypatch):
    def work_twice(*paths, replace=os.replace, left=iter([True, True])):  # noqa: B008
        if not next(left, False):
            raise OSError(errno.EIO, "The share is gone")
        replace(*paths)

    monkeypatch.setattr(os, "replace", work_twice)
    text = run("export", "kit.toml", status=1)
    assert "These are new, and all others old: kit.lock.json." in text
    assert "Nothing was written" not in text


def test_a_full_disk_changes_nothing(before):
    cap = (
        "import resource, sys; sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    )
    refusal = """
import sys
def refuse(event, arguments):
    if event == "open" and str(arguments[0]).endswith("staging\\\\3"):
        raise OSError(28, "No space left on device")
sys.addaudithook(refuse)
"""
    text = command("export", "kit.toml", status=1, before=refusal if IS_WINDOWS else cap)
    assert "cannot be written" in text
    assert "Traceback" not in text
    assert files_in() == before


@contextmanager
def read_only(folder):
    """Yields how to run a program that it holds for. On Windows it is the files that are marked, as Perforce does."""
    paths = [path for path in Path(folder).iterdir() if path.is_file()] if IS_WINDOWS else [Path(folder)]
    for path in paths:
        path.chmod(0o555)
    try:
        yield ["setpriv", "--bounding-set=-dac_override"] if not IS_WINDOWS and os.geteuid() == 0 else []
    finally:
        for path in paths:
            path.chmod(0o755)


@pytest.mark.parametrize("closed", ["build/kit", "."])
def test_a_read_only_folder_changes_nothing(before, closed):
    with read_only(closed) as as_a_user:
        assert "[cannot-write]" in call(*as_a_user, *COMMAND, "export", "kit.toml", status=1, env=ENVIRONMENT)
    assert files_in() == before


def test_a_source_in_a_read_only_folder_exports_if_its_lock_stays(before, run):
    run("export", "kit.toml")
    with read_only(".") as as_a_user:
        call(*as_a_user, *COMMAND, "export", "kit.toml", "--format", "x", env=ENVIRONMENT)
    assert Path("build/kit/a.x").exists()


@pytest.mark.parametrize(("event", "count"), [("open", 2), *(("os.rename", count) for count in (1, 2, 3, 5, 7))])
def test_a_killed_export_leaves_whole_files_and_the_ids(before, run, event, count):
    die = f"""
import os, sys
seen = []
def die(event, arguments):
    if event == {event!r} and "staging" + os.sep in str(arguments[0]):
        seen.append(event)
        if len(seen) == {count}:
            os._exit(9)
sys.addaudithook(die)
"""
    command("export", "kit.toml", status=9, before=die)
    after_kill = files_in()
    run("export", "kit.toml")
    finished = files_in()
    assert all(after_kill.get(path) in (before.get(path), data) for path, data in finished.items())
    assert ids() == {"Z1": 1, "A1": 2}
    assert not Path("build/kit/gone.egg").exists()
    assert not list(Path().rglob(".blocktools*"))


@pytest.mark.parametrize("count", range(2, 9))
def test_what_a_killed_export_wrote_is_still_ours(before, run, count):
    die = f"""
import os, sys
left = iter(range({count - 1}))
sys.addaudithook(lambda event, paths: event == "os.rename" and paths[0] != paths[1] and next(left, None) is None and os._exit(9))
"""
    command("export", "kit.toml", status=9, before=die)
    assert "[partly-written]" in run("check", "build/kit/kit.glb", status=1)
    run("export", art.block_set('z = "2-2"'))
    assert {path.name for path in files_in("build")} == {"kit.glb", "kit.png", "kit.tags.json", "z.egg"}
    run("check", "build/kit/kit.glb")


def test_an_export_waits_for_its_turn(before):
    with folder_lock.exclusive(Path("build/kit")):
        process = subprocess.Popen([*COMMAND, "export", "kit.toml"], env=ENVIRONMENT, stdout=subprocess.DEVNULL)
        while not Path(folder_lock.TOKEN).exists():  # It has the lock's folder, and wants ours next.
            assert process.poll() is None
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        assert Path("kit.lock.json").read_bytes() == before[Path("kit.lock.json")]
    assert process.wait() == 0
    assert "A1" in ids()


def test_exports_at_once_never_give_one_id_to_two_tags(folder):
    options = {"env": ENVIRONMENT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for c in "abcd":
        art.block_set("\n".join(f'{c}{n} = "0-0"' for n in range(150)), 'name = "kit"', path=f"{c}.toml")
    processes = [subprocess.Popen([*COMMAND, "export", f"{c}.toml", "--moved"], **options) for c in "abcd"]
    assert [process.wait() for process in processes] == [0] * 4
    rows = lockfile.read(Path("kit.lock.json")).rows
    assert len(rows) == 600
    assert ids() == {row.tag: index for index, row in enumerate(rows) if not row.retired}
    command("check", "build/kit/kit.glb")


def test_a_share_that_has_no_locks_is_written_to(before, run, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    monkeypatch.setattr(folder_lock, "_lock", refuse)
    run("export", "kit.toml")
    assert "A1" in ids()
    assert not list(Path().rglob(".blocktools*"))
