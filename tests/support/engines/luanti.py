"""Running Luanti on an empty game in the current folder, with an exported mod."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import toolchain
from PIL import ImageGrab

from ..desktop import wait_for
from ..programs import call, engine

_SETTINGS = """mg_name = singlenode
bind_address = 127.0.0.1
ipv6_server = false
screen_w = 900
screen_h = 600
enable_fog = false
enable_clouds = false
enable_post_processing = false
smooth_lighting = false
time_speed = 0
viewing_range = 150
pause_on_lost_focus = false
update_information_url =
"""
_SCRIPT = """
core.register_on_mods_loaded(function() core.after(0, function()
    core.emerge_area(vector.new(-16, -16, -100), vector.new(31, 31, 31), function(_, _, left)
        if left > 0 then return end
        core.safe_file_write(core.get_worldpath() .. "/result.json", core.write_json({(function() %s end)()}))
        if not core.is_singleplayer() then core.request_shutdown() end
    end)
end) end)
"""
_LOOK = """
core.register_on_joinplayer(function(player)
    core.set_timeofday(0.5)
    player:set_physics_override({gravity = 0})
    player:set_properties({eye_height = 0})
    player:set_pos(vector.new(%s, %s, -90))
    player:set_look_horizontal(0)
    player:set_look_vertical(0)
    player:set_fov(%s)
    player:set_sky({type = "plain", base_color = "#ff00ff", clouds = false})
    player:set_sun({visible = false, sunrise_visible = false})
    player:hud_set_flags({hotbar = false, healthbar = false, crosshair = false, wielditem = false, chat = false})
end)
"""


def _command(mod, code):
    """The world stays from one run to the next."""
    game = Path("world/game")
    shutil.rmtree(game, ignore_errors=True)
    shutil.copytree(mod, game / "mods" / Path(mod).name)
    (game / "mods/script").mkdir()
    files = {"game.conf": "title = Empty", "mods/script/mod.conf": "name = script", "mods/script/init.lua": code}
    files |= {"../world.mt": "gameid = empty\nbackend = sqlite3", "../../luanti.conf": _SETTINGS}
    for name, text in files.items():
        (game / name).write_text(text + "\n", encoding="utf-8")
    return [engine("luanti"), "--world", Path("world").resolve(), "--config", "luanti.conf", "--logfile", "luanti.log"]


def _environment():
    return os.environ | {"HOME": str(Path.cwd()), "LC_ALL": "C.UTF-8", "ALSOFT_DRIVERS": "null"}


def serve(mod, body):
    """What the body of a Lua function returns, once the world is loaded."""
    printed = call(*_command(mod, _SCRIPT % body), "--server", env=_environment())
    assert "ERROR" not in printed, printed
    return (json.loads(Path("world/result.json").read_text(encoding="utf-8")) or [None])[0]


def pictures(mod, body, middle, height, is_ready, count=1):
    """Of the world from the front and far away, once `is_ready` accepts one."""
    command = _command(mod, _SCRIPT % body + _LOOK % (*middle, np.degrees(height / 90)))
    with toolchain.virtual_screen("900x600") as display:
        environment = _environment() | {"DISPLAY": display}
        with subprocess.Popen([*command, "--go"], env=environment, stderr=subprocess.DEVNULL) as client:

            def look():
                assert client.poll() is None, Path("luanti.log").read_text(encoding="utf-8")
                time.sleep(0.2)
                return np.asarray(ImageGrab.grab(xdisplay=display))

            try:
                wait_for(look, is_ready)
                time.sleep(2)
                return [look() for _ in range(count)]
            finally:
                client.kill()
