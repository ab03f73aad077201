import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.programs import ROOT


@dataclass
class Export:
    """An output folder."""

    folder: Path

    def __post_init__(self):
        (path,) = self.folder.glob("*.tags.json")
        self.table = json.loads(path.read_text(encoding="utf-8"))
        self.rows = {row["tag"]: row for row in self.table["pieces"]}
        self.glb = self.folder / f"{self.table['kit']}.glb"

    def file(self, tag, suffix):
        return self.folder / f"{self.rows[tag]['file']}.{suffix}"


@pytest.fixture
def export_once(blender, tmp_path_factory):
    """Runs code that saves `blend`, and exports that in every format. Later tests get the same files."""

    def export_once(name, code, *arguments):
        folder = tmp_path_factory.getbasetemp() / f"{name}-{blender.program.name}"
        blend = folder / f"{name}.blend"
        output = folder / "out put"
        if not output.exists():
            folder.mkdir(exist_ok=True)
            blender.python(f"import os; os.chdir({str(folder)!r}); blend = {str(blend)!r}\n{code}")
            printed = blender.export("-o", output, "--format", "glb,egg,x", *arguments, blend=blend)
            assert "warning [" not in printed, printed
        return Export(output)

    return export_once


@pytest.fixture
def subway_blend(blender, folder):
    """The example's .blend, built in the current folder, with its lock."""
    example = ROOT / "examples" / "subway"
    blender("-b", "--python-exit-code", 1, "-P", example / "build.py", "--", folder / "subway.blend")
    shutil.copy(example / "subway.lock.json", folder)
    return folder / "subway.blend"


@pytest.fixture
def showcase(export_once):
    code = "from support import showcase; bpy.ops.wm.read_homefile(use_empty=True); showcase.build()\n"
    code += "bpy.ops.wm.save_as_mainfile(filepath=blend)"
    return export_once("showcase", code, "--file-names", "name", "--table", "cpp,cs,py,lua,ts,gd,csv")
