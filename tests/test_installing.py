"""Each way to get blocktools, and each way to run it."""

import ast
import os
import shutil
import site
import sys
import tomllib
import zipfile
from pathlib import Path

import build_extension
import pytest
from support import art
from support.gltf import files_in, ids
from support.programs import ROOT, call

pytestmark = pytest.mark.usefixtures("folder")


def test_the_package_and_the_extension_have_one_version():
    project, manifest = (
        tomllib.loads((ROOT / name).read_text()) for name in ("pyproject.toml", "blender_manifest.toml")
    )
    assert project["project"]["version"] == manifest["version"]


def test_the_zip_needs_nothing_but_blender_and_starts_no_program_but_git(folder):
    of_blender = {"addon_utils", "bpy_extras", "bpy", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "numpy"}
    allowed = of_blender | sys.stdlib_module_names - {"subprocess", "socket", "urllib", "http", "ctypes"}
    with zipfile.ZipFile(build_extension.build(folder)) as archive:
        sources = {name: archive.read(name).decode() for name in archive.namelist() if name.endswith(".py")}
        others = set(archive.namelist()) - sources.keys()
    assert others == {
        "LICENSE",
        "blender_manifest.toml",
        "sample/meadow.png",
        "sample/meadow.toml",
        "sample/terrain.toml",
    }
    for name, source in sources.items():
        nodes = list(ast.walk(ast.parse(source)))
        imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        own = {"subprocess"} if name == "files/git.py" else set()
        assert {module.partition(".")[0] for module in imported if module != "urllib.parse"} <= allowed | own, name
        assert not any(words in source for words in ("sys.path", "sys.modules", "pip install", " exec(", " eval(")), (
            name
        )


@pytest.mark.parametrize("script", ["quickstart.py", "test"])
def test_an_old_python_is_told_so_and_leaves_nothing(script, folder):
    shutil.copytree(ROOT / "scripts", "scripts", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (script, "environment.py"):
        ast.parse(Path("scripts", name).read_bytes(), feature_version=(3, 7))
    code = "import runpy, sys, venv; sys.version_info = (3, 9, 6); sys.path[0] = 'scripts'\n"
    code += f"runpy.run_path('scripts/{script}', run_name='__main__')"
    assert "needs Python 3.11 or newer" in call(sys.executable, "-c", code, status=1)
    assert [path.name for path in folder.iterdir()] == ["scripts"]


def test_the_zip_validates_installs_runs_and_disables(blender, folder):
    archive = build_extension.build(folder)
    blender("-c", "extension", "validate", archive)
    blender("-c", "extension", "install-file", "-r", "user_default", "-e", archive)
    blender("-c", "blocktools", "init")
    assert "53 pieces" in blender("-c", "blocktools", "export")
    assert "0 errors" in blender("-c", "blocktools", "check", "build/meadow/meadow.glb")
    blender("-c", "blocktools", "view", "build/meadow/meadow.glb", status=2)
    blender("-c", "blocktools", "export", "absent.toml", status=1)
    blender("-c", "blocktools", "export", "--nonsense", status=2)
    console = blender.python(
        """
import addon_utils
name = "bl_ext.user_default.blocktools"
def traces():
    classes = [each for each in dir(bpy.types) if "blocktools" in each.lower()]
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.Collection, bpy.types.WindowManager)
    properties = [key for owner in owners for key in owner.bl_rna.properties.keys() if "blocktools" in key]
    lists = [each for each in bpy.app.handlers if isinstance(each, list)]
    return classes + properties + [each for handlers in lists for each in handlers if "blocktools" in each.__module__]
for _ in range(2):
    addon_utils.disable(name, default_set=True)
    assert not traces(), traces()
    addon_utils.enable(name, default_set=True)
    assert bpy.ops.blocktools.generate() == {"FINISHED"}
assert "blocktools" not in sys.modules
bpy.ops.wm.save_as_mainfile(filepath="file/kit.blend")
""".replace("file/", f"{folder.as_posix()}/")
    )
    assert "Error" not in console
    assert "Traceback" not in console
    assert "53 pieces" in blender.export("--moved", blend="kit.blend")  # The script runs beside the enabled extension.


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_the_package_builds_the_sample_outside_the_checkout(how, folder):
    source = folder / "source"
    shutil.copytree(ROOT / "blocktools", source / "blocktools", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if how == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "dist", source)
        (wanted,) = Path("dist").iterdir()
    else:
        for step in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test"]):
            call("git", *step, cwd=source)
        wanted = f"git+{source.as_uri()}"
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", wanted)
    shutil.rmtree(source)
    # -S keeps the checkout's own installation off the path.
    (program,) = Path("site/bin").iterdir()
    path = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder / "site"), *site.getsitepackages()])}
    for command in (["init"], ["export"], ["check", "build/meadow/meadow.glb"]):
        call(sys.executable, "-S", program, *command, env=path)
    assert len(ids("meadow")) == 53


def test_the_command_the_script_and_the_panel_agree(blender, run, folder):
    art.save("terrain.png", art.grid(36, 24))
    run("init", "--preset", "terrain")
    untagged = Path("blocks.toml").read_text().replace('tag = "', 'alpha = "auto" } # ')
    Path("blocks.toml").write_text(untagged)
    results = []
    for way in ("command", "script", "panel"):
        if way == "command":
            run("export")
        elif way == "script":
            blender.export("blocks.toml")
        else:
            blender.python(f"""
import blocktools
blocktools.register()
bpy.context.scene.blocktools.source = "{folder.as_posix()}/blocks.toml"
bpy.ops.blocktools.generate()
bpy.ops.wm.save_as_mainfile(filepath="{folder.as_posix()}/kit.blend")
bpy.ops.blocktools.export()
""")
        results.append(
            (ids("terrain"), {path: data for path, data in files_in("build").items() if path.suffix == ".egg"})
        )
        shutil.rmtree("build")
        Path("terrain.lock.json").unlink()
    assert results[0] == results[1] == results[2]
    assert len(results[0][1]) == 65


def test_a_headless_build_that_fails_says_so_and_keeps_the_last_output(blender):
    blender.export(art.block_set('stone = "0-0"'))
    art.block_set('stone = "9-9"')
    before = files_in()
    text = blender.export("kit.toml", status=1)
    assert 'kit.toml:4: block "stone"' in text
    assert "Traceback" not in text
    blender.export("--nonsense", status=2)
    assert files_in() == before


def test_opening_a_blend_does_not_run_its_scripts(blender, folder):
    blender.python(f"""
text = bpy.data.texts.new("startup.py")
text.write("open('{folder.as_posix()}/ran', 'w')")
text.use_module = True
bpy.data.objects["Cube"].name = "CubeA1"
bpy.ops.wm.save_as_mainfile(filepath="{folder.as_posix()}/kit.blend")
""")
    blender.command("export", "kit.blend")
    blender("-b", "--enable-autoexec", "-P", ROOT / "scripts/export.py", "--", "kit.blend")
    assert ids() == {"A1": 0}
    assert not Path("ran").exists()
    blender("-b", "--enable-autoexec", "kit.blend")
    assert Path("ran").exists()
