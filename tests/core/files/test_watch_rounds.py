"""`--watch` in this process, so that it also runs on Windows."""

import _thread
import shutil
import time
from pathlib import Path
from threading import Thread

import pytest
from support import art
from support.gltf import ids

from blocktools.files.paths import expanded

pytestmark = pytest.mark.usefixtures("folder")


def test_a_model_in_a_new_subfolder_and_a_deleted_export_start_rounds(run):
    run("export", art.block_set('stone = "0-0"'), "--format", "glb-each", "-o", "made")
    Path("kit.lock.json").unlink()
    shutil.copytree("made", "pack/first", ignore=shutil.ignore_patterns("*.json"))
    reached = []

    def work():
        steps = {
            "build/pack/stone.egg": lambda: shutil.copytree("pack/first", "pack/second"),
            "build/pack/stoneSO.egg": lambda: shutil.rmtree("build", ignore_errors=True),
            "build/pack/pack.tags.json": lambda: None,
        }
        deadline = time.monotonic() + 120
        for awaited, then in steps.items():
            while not Path(awaited).exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            reached.append(Path(awaited).exists())
            time.sleep(1)  # The round ends.
            then()
        _thread.interrupt_main()

    Thread(target=work).start()
    run("export", "pack", "--watch", status=130)
    assert reached == [True] * 3
    assert ids("pack") == {"ST": 0, "SO": 1}
    assert len(expanded(Path("pack/**/*.glb"))) == 2


def test_an_unforeseen_error_ends_only_its_round(run, monkeypatch):
    errors = [KeyboardInterrupt(), ZeroDivisionError("unforeseen")]

    def fail(*_):
        raise errors.pop()

    monkeypatch.setattr("blocktools.pipeline.export", fail)
    assert "ZeroDivisionError: unforeseen" in run("export", art.block_set('stone = "0-0"'), "--watch", status=130)
    assert errors == []


def test_any_deleted_file_comes_back(run):
    deleted = Path("build/kit/b40.egg")
    seen = []

    def work():
        for _ in range(2):
            deadline = time.monotonic() + 120
            while not deleted.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            seen.append(deleted.exists())
            time.sleep(1)
            deleted.unlink(missing_ok=True)
        _thread.interrupt_main()

    Thread(target=work).start()
    run("export", art.block_set("\n".join(f'b{n} = "0-0"' for n in range(60))), "--watch", status=130)
    assert seen == [True, True]
