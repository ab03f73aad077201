"""`--watch`, as a process of its own."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import pytest
from support import art
from support.gltf import ids, table
from support.programs import ENVIRONMENT, ROOT

pytestmark = pytest.mark.usefixtures("folder")
COMMAND = sys.executable, "-m", "blocktools"


@contextmanager
def watching(*command, **variables):
    """Yields a function that waits for the next round, and returns what that printed. Then stops it with Ctrl+C."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen([*map(str, command), "--watch"], env=ENVIRONMENT | variables, **options) as process:
        lines = queue.Queue()
        Thread(target=lambda: [lines.put(line) for line in process.stdout], daemon=True).start()

        def next_round():
            printed = ""
            while "Watching for changes" not in printed:
                printed += lines.get(timeout=120)
            return printed

        next_round.group = process.pid
        next_round.is_quiet = lambda: time.sleep(1.5) or lines.empty()
        try:
            yield next_round
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(60) in (130, -signal.SIGINT)  # The second is that of a wrapper around Blender.
            deadline = time.monotonic() + 60
            while members_of(process.pid):
                assert time.monotonic() < deadline, "A process is left."
        finally:
            for member in members_of(process.pid):
                os.kill(member, signal.SIGKILL)


def members_of(group):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,pgid=,stat="], capture_output=True, text=True, check=True).stdout
    rows = map(str.split, listed.splitlines())
    return [int(pid) for pid, own, state in rows if int(own) == group and not state.startswith("Z")]


def test_a_block_set_its_tiles_and_a_level_s_maps_are_followed():
    art.save("tiles/stone.png", art.tile(0, 0))
    kit = Path("kit.toml")
    kit.write_text('atlas = "tiles"\n[blocks]\nstone = "stone"\n')
    Path("hall.toml").write_text('map = "floor.txt"')
    with watching(*COMMAND, "level", kit, "hall.toml", "--new-lock", "--format", "glb") as next_round:
        assert "floor.txt" in next_round()
        assert next_round.is_quiet()
        Path("floor.txt").write_text("ST..ST")
        assert "2 placed pieces" in next_round()
        assert next_round.is_quiet()
        checksum = table()["glb_crc32"]
        shutil.rmtree("build")
        assert "2 placed pieces" in next_round()
        assert next_round.is_quiet()
        art.save("tiles/stone.png", art.tile(1, 1))
        assert "error" not in next_round()
        assert table()["glb_crc32"] != checksum
        kit.write_text('atlas = "tiles"\n[blocks]\nash = "ash"\nstone = "stone"\n')
        assert 'no tile "ash"' in next_round()
        art.save("tiles/ash.png", art.tile(2, 2))
        assert "added AS" in next_round()
        assert ids() == {"ST": 0, "AS": 1}  # --new-lock held for one export.


@pytest.mark.parametrize("way", ["command", "script"])
def test_a_blend_its_image_and_its_linked_file_are_followed_by_one_blender(blender, way):
    def save(name, code):
        start = "from support import scenes; bpy.ops.wm.read_homefile(use_empty=True)"
        blender.python(f"{start}\n{code}\nbpy.ops.wm.save_as_mainfile(filepath={str(Path(name).resolve())!r})")

    image = art.save("wood.png", art.tile(0, 0))
    save("library.blend", "scenes.cube('WallA1')")
    linking = f"""
with bpy.data.libraries.load({str(Path("library.blend").resolve())!r}, link=True) as (_, wanted):
    wanted.objects = ["WallA1"]
bpy.context.scene.collection.objects.link(wanted.objects[0])
scenes.cube("FloorB1").data.materials.append(scenes.principled("wood", {str(image)!r})[0])"""
    save("kit.blend", linking)
    script = blender.program, "-b", "kit.blend", "-P", ROOT / "scripts/export.py", "--"
    command = (*COMMAND, "export", "kit.blend") if way == "command" else script
    with watching(*command, BLENDER=str(blender.program)) as next_round:
        assert "2 pieces" in next_round()
        processes = members_of(next_round.group)
        checksum = table()["glb_crc32"]
        art.save(image, art.tile(3, 3))
        assert "2 pieces" in next_round()
        assert table()["glb_crc32"] != checksum
        save("library.blend", "scenes.cube('WallA1').scale.z = 3")
        next_round()
        assert max(row["max"][1] - row["min"][1] for row in table()["pieces"]) == 3
        Path("kit.blend").write_text("no blend")
        assert "cannot open it" in next_round()
        save("kit.blend", "scenes.cube('DoorC1')")
        while "added C1" not in next_round():
            pass
        assert members_of(next_round.group) == processes
        if way == "command":
            os.kill(max(processes), signal.SIGKILL)
            assert "will be started again" in next_round()
