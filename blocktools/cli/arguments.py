"""The command line. Each command's module is imported only when it runs."""

import re
import tomllib
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from ..base.version import VERSION
from ..files.paths import typed_path
from ..kit.options import COLOR, FILE, FOLDER, LENGTH, PIXELS, SIZE, SWITCH, Kind, OneOf, SomeOf, options_of
from ..settings import BuildSettings, Settings
from ..tiles.grid import Grid

_Command = Callable[[str, str, str], ArgumentParser]  # Adds one, by its name, its module and its summary.
_METAVARS = {FILE: "FILE", FOLDER: "DIR", SIZE: "N|WxH", PIXELS: "N", LENGTH: "N"}
_SOURCE = "a block set, one .blend, or model files and folders (default: the open .blend, else blocks.toml)"
_OVERWRITE = "replace other files that are in the way"
_LEVELS = "take all levels that a .blend lists, or none (default: those that are ticked)"
_ATLAS = "a grid image, a sprite sheet's .xml, .json or .tsx, or a folder of images"


def build_parser(with_viewer: bool) -> ArgumentParser:
    parser = ArgumentParser(prog="blocktools", description="Game-asset kits with ids that never move.")
    parser.add_argument("--version", action="version", version=f"blocktools {VERSION}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> ArgumentParser:
        def run(arguments: Namespace, host: object) -> Any:
            return getattr(import_module(f".{module}", __package__), f"run_{name}")(arguments, host)

        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(run=run, parser=subparser)
        return subparser

    _add_kit_commands(command)
    _add_id_commands(command)
    _add_tile_commands(command)
    if with_viewer:
        _add_viewer_commands(command)
    return parser


def _add_kit_commands(command: _Command) -> None:
    export = command("export", "export", "Export a kit with its tag table.")
    export.add_argument("sources", nargs="*", type=typed_path, metavar="SOURCE", help=_SOURCE)
    _add_export_options(export)

    level = command("level", "export", "Export a kit, and levels built from it.")
    level.add_argument("sources", nargs="+", type=typed_path, metavar="SOURCE", help="the kit's source, as for export")
    level.add_argument("level", type=typed_path, metavar="LEVEL", help="maps, or level files (.toml)")
    _add_export_options(level)
    for each in (export, level):
        each.add_argument("--watch", action="store_true", help="export again whenever a file that was read changes")

    check = command("check", "check", "Check a source against the rules, or a .glb against its tables.")
    check.add_argument(
        "sources", nargs="*", type=typed_path, metavar="FILE", help="a source and any levels, or an exported .glb"
    )
    check.add_argument("--json", action="store_true", help="print the findings as JSON")
    _add_export_options(check)
    for each in (export, level, check):
        _add_flags(each, BuildSettings)
    for each in (export, check):
        each.add_argument("--levels", action=BooleanOptionalAction, help=_LEVELS)


def _add_id_commands(command: _Command) -> None:
    diff = command("diff", "diff", "Compare two exports. The status is 1 if an id changed its meaning or retired.")
    for name in ("old", "new"):
        diff.add_argument(name, type=typed_path, metavar=name.upper(), help="a tag table, a lock or a .glb")
    diff.add_argument("--allow-retired", action="store_true", help="let a retired piece pass")
    diff.add_argument("--json", action="store_true", help="print the changes as JSON")

    merge = command("merge", "merging", "Join the two sides of a lock after a merge in version control.")
    merge.add_argument("lock", type=typed_path, metavar="LOCK", help="it is replaced by the result")
    merge.add_argument(
        "other", nargs="?", type=typed_path, metavar="OTHER", help="the other side, if LOCK has only one"
    )
    merge.add_argument("base", nargs="?", type=typed_path, metavar="BASE", help="the lock that both sides started from")

    tags = command("tags", "check", "Print the tag table of any .glb.")
    tags.add_argument("file", type=typed_path, metavar="FILE.glb")
    tags.add_argument("--json", action="store_true", help="print JSON, which also serves as a lock")
    tags.add_argument("-o", "--output", type=typed_path, metavar="FILE", help="write that JSON to a new file")


def _add_tile_commands(command: _Command) -> None:
    init = command("init", "tiles", "Write a block set or a kit file to start from.")
    init.add_argument(
        "tiles", nargs="?", type=typed_path, metavar="TILES", help=f"{_ATLAS} or models (default: the sample)"
    )
    init.add_argument(
        "-o", "--output", type=typed_path, default="blocks.toml", metavar="FILE", help="default: blocks.toml"
    )
    init.add_argument("--preset", choices=["terrain"], help="the 65 blocks of a classic terrain.png")
    _add_flags(init, Grid)
    _add_unit(init)
    init.add_argument("--color-key", type=partial(_read, COLOR), metavar="#RRGGBB", help="a color that marks holes")

    cut = command("slice", "tiles", "Write one PNG for each tile of an atlas.")
    cut.add_argument("tiles", type=typed_path, metavar="ATLAS", help=_ATLAS)
    cut.add_argument("-o", "--output", type=typed_path, required=True, metavar="DIR")
    _add_flags(cut, Grid)
    cut.add_argument("--overwrite", action="store_true", help=_OVERWRITE)


def _add_viewer_commands(command: _Command) -> None:
    view = command("view", "viewing", "Look at an exported kit, or walk and ride through a level.")
    view.add_argument(
        "file", type=typed_path, metavar="FILE", help="<kit>.glb or <level>.level.glb, or the JSON beside it"
    )
    view.add_argument(
        "--png", type=typed_path, metavar="FILE", help="write a contact sheet, or a level from above, and stop"
    )
    _add_picture_options(view, (1280, 720), "of the window, or of a level's picture")

    sprites = command("sprites", "viewing", "Render a wall as the sprites of a first-person grid maze.")
    sprites.add_argument("file", type=typed_path, metavar="FILE", help="<kit>.glb, or the tag table beside it")
    sprites.add_argument("tag", metavar="TAG", help="the wall")
    sprites.add_argument("-o", "--output", type=typed_path, required=True, metavar="DIR")
    sprites.add_argument("--depth", type=int, default=3, metavar="N", help="cells seen ahead (default: 3)")
    sprites.add_argument("--width", type=int, metavar="N", help="cells across the farthest row (default: 5 at depth 3)")
    sprites.add_argument("--overwrite", action="store_true", help=_OVERWRITE)
    _add_picture_options(sprites, (320, 240), "of the game's screen")


def _add_export_options(parser: ArgumentParser) -> None:
    _add_flags(parser, Settings)
    parser.add_argument("--kit", metavar="NAME", help="the kit, or any collection, of a .blend")
    _add_unit(parser)
    add = parser.add_argument_group("for model files").add_argument
    add("--name", help="the kit's name. By default, the folder's")
    add("--split", action="store_true", help="make each object of a file a piece")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip files and folders that match")
    add(
        "--beneath",
        action="append",
        default=[],
        type=typed_path,
        metavar="PACK",
        help="take missing parents and images from it",
    )


def _add_unit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--unit", type=partial(_read, LENGTH), metavar="N", help="the side of a cell, in place of the kit's"
    )


def _add_flags(parser: ArgumentParser, owner: type) -> None:
    """Add a flag for each option of the dataclass. One that is not given stays None, so that a saved setting holds."""
    for name, option in options_of(owner, False).items():
        how: dict[str, Any] = {"type": partial(_read, option.kind), "metavar": _METAVARS.get(option.kind)}
        if option.kind is SWITCH:
            how = {"action": BooleanOptionalAction if option.is_saved else "store_true", "default": None}
        elif isinstance(option.kind, OneOf):
            how["metavar"] = ("," if isinstance(option.kind, SomeOf) else "|").join(option.kind.items)
        flags = filter(None, [option.short_flag, "--" + name.replace("_", "-")])
        parser.add_argument(
            *flags, help=option.description[0].lower() + option.description[1:].replace("%", "%%"), **how
        )


def _add_picture_options(parser: ArgumentParser, size: tuple[int, int], what: str) -> None:
    help_ = f"the pixels {what} (default: {size[0]}x{size[1]})"
    parser.add_argument("--size", type=partial(_read, SIZE), default=size, metavar="WxH", help=help_)
    parser.add_argument("--unlit", action="store_true", help="show every face as painted, without shading")


def _read(kind: Kind, text: str) -> Any:
    """Read a flag's text as the same value in a file would be read."""
    if kind in (FILE, FOLDER):
        return typed_path(text)
    remedies = []
    for value in _readings(text):
        try:
            return kind.read(value)
        except ValueError as remedy:
            remedies.append(str(remedy))
    raise ArgumentTypeError(f'it cannot be "{text}". {remedies[0].replace("[width, height]", "16x24")}')


def _readings(text: str) -> Iterator[object]:
    """Yield what the text may mean: itself, numbers as in `.5`, `16x24` and `0,1,0`, or a value of TOML."""
    yield text
    with suppress(ValueError):
        numbers = [float(part) for part in re.split("[x,]", text.lower())]
        yield numbers[0] if len(numbers) == 1 else numbers
    if not text.startswith("0x"):  # That is a size with no width, and not a hexadecimal number.
        with suppress(ValueError):
            yield tomllib.loads(f"value = {text}")["value"]
