"""`blocktools view` and `blocktools sprites`."""

from argparse import Namespace
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..base import limits
from ..files.json_rows import json_file, json_rows
from ..files.names import LEVEL, safe_name
from ..files.writing import transaction, write_file
from ..formats.common.output import Output
from ..formats.tables import tag_table
from ..image.png import encode_png
from ..kit.findings import UsageError, counted, listing, refusal, stop_on_errors
from ..output.ownership import Folder
from ..viewer.models import model_beside

_LEVEL = f"{LEVEL}.glb"


def run_view(arguments: Namespace, _: object) -> int:
    if arguments.png and arguments.png.suffix.lower() != ".png":
        raise UsageError(f"--png needs a name that ends in .png, not {arguments.png}")
    path = _checked_model(arguments)
    shaded = not arguments.unlit
    from ..viewer.drawing import kit_view, level_view, pictures, stage, window

    is_level = path.name.endswith(_LEVEL)
    if target := arguments.png:
        pages = [pictures.overview(path, arguments.size, shaded)] if is_level else pictures.contact_sheet(path, shaded)
        for number, pixels in enumerate(pages, 1):
            page = target if number == 1 else target.with_stem(f"{target.stem}-{number}")
            write_file(page, encode_png(pixels))
            print(f"{page}: {pixels.shape[1]} x {pixels.shape[0]} pixels")
        return 0
    with suppress(KeyboardInterrupt), stage.open_stage(arguments.size, window=True) as opened:
        window.Window(opened, (level_view.LevelView if is_level else kit_view.KitView)(opened, path), shaded).run()
    return 0


def run_sprites(arguments: Namespace, _: object) -> int:
    if not 1 <= arguments.depth <= limits.SPRITE_DEPTH:
        raise UsageError(f"--depth runs from 1 to {limits.SPRITE_DEPTH}")
    if arguments.width not in (None, *range(3, limits.SPRITE_WIDTH + 1, 2)):
        raise UsageError(f"--width is an odd number from 3 to {limits.SPRITE_WIDTH}")
    path = _checked_model(arguments)
    if path.name.endswith(_LEVEL):
        raise refusal("not-a-kit", path, "This is a level.", "Name the kit's .glb, which lies beside it.")
    from ..viewer import places
    from ..viewer.drawing import sprites

    sight = places.Sight(arguments.depth, arguments.width)
    sheet, about, rows = sprites.render(path, arguments.tag, sight, arguments.size, not arguments.unlit)
    stem = f"{safe_name(arguments.tag)}.sprites"
    folder = arguments.output
    output = Output()
    output.add(f"{stem}.png", [encode_png(sheet)])
    about |= {"sheet": f"{stem}.png", "files": {f"{stem}.png": output.checksum(f"{stem}.png")}}
    output.add(f"{stem}.json", json_file(about, sprites=json_rows(rows)))
    with transaction(folder) as files:
        stop_on_errors(Folder.of(folder, about["kit"]).conflicts(output, [path], arguments.overwrite))
        files.write(folder, output)
    print(f"{arguments.tag}: {counted(len(rows), 'sprite')} in {folder / stem}.png and .json")
    return 0


def _checked_model(arguments: Namespace) -> Path:
    """Return the .glb that the named file stands for, once it is clear that it can be shown."""
    path: Path = arguments.file
    if max(arguments.size) > limits.SCREEN_SIDE:
        raise UsageError(f"--size is at most {limits.SCREEN_SIDE} pixels a side")
    if not find_spec("panda3d"):
        remedy = 'Install it with `pip install panda3d`, or with `pip install ".[view]"` in a clone of blocktools.'
        raise refusal("missing-library", arguments.parser.prog, "This command needs Panda3D.", remedy)
    if path.name.endswith((tag_table.SUFFIX, f"{LEVEL}.json")):
        path = model_beside(path)
    if path.is_file() and path.suffix.lower() == ".glb":
        return path
    folder = path if path.is_dir() else path.parent
    found = sorted(str(each) for pattern in ("*.glb", "build/*/*.glb") for each in folder.glob(pattern))
    cause = "The viewer reads exported .glb files, and this is none." if path.exists() else "There is no such file."
    remedy = f"Name one of: {listing(found)}." if found else "Export with glb among the formats, and name that file."
    raise refusal("not-a-glb" if path.exists() else "missing-file", path, cause, remedy)
