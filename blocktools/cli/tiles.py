"""`blocktools init` and `blocktools slice`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..blocks import starters
from ..blocks.atlas import load_atlas
from ..blocks.block_set import BlockSet, Grid
from ..blocks.meshing import mesh_blocks
from ..blocks.proposing import propose_blocks, with_tags
from ..blocks.toml_reader import read_block_set
from ..blocks.toml_writer import encode_block_set
from ..files.names import distinct_stems
from ..files.paths import written_path
from ..files.writing import transaction, write_file
from ..formats import lockfile
from ..formats.ownership import conflicts, tables_in
from ..kit import images
from ..kit.findings import counted, refusal, stop_on_errors
from ..kit.ids import Lock
from ..kit.options import options_of
from .host import Host


def run_init(arguments: Namespace, host: Host) -> int:
    target, tiles = arguments.output, arguments.tiles
    if target.exists():
        raise refusal("would-overwrite", target, "It exists already.", "Name another file with -o.")
    if arguments.preset:
        block_set = replace(read_block_set(starters.PRESETS[arguments.preset])[0], grid=_grid(arguments))
    elif tiles is None:
        block_set = read_block_set(starters.SAMPLE)[0]
        _copy(starters.SAMPLE.with_name(block_set.atlas), target.with_name(block_set.atlas))
    if tiles is not None:
        atlas = load_atlas(tiles, _grid(arguments), host.decode)
        if not arguments.preset:
            name = tiles.resolve().stem if target.name == "blocks.toml" else target.stem
            block_set = BlockSet(name, propose_blocks(atlas.tiles, atlas.pixels, tiles), grid=_grid(arguments))
        mesh_blocks(block_set.blocks, atlas.tiles, block_set.style)  # A preset may not fit.
        block_set = replace(block_set, atlas=written_path(tiles.resolve(), target.resolve().parent))
    lock_path = target.with_name(lockfile.file_name(block_set.name))
    blocks = with_tags(block_set.blocks, lockfile.read(lock_path) if lock_path.exists() else Lock())
    write_file(target, encode_block_set(replace(block_set, blocks=blocks)).encode())
    print(f"{block_set.name}: {counted(len(blocks), 'block')} in {target}")
    if not (target.parent / block_set.atlas).exists():
        print(f"Put your {block_set.atlas} beside it.")
    return 0


def run_slice(arguments: Namespace, host: Host) -> int:
    atlas, folder = load_atlas(arguments.tiles, _grid(arguments), host.decode), arguments.output
    names = [f"{stem}.png" for stem in distinct_stems(atlas.tiles.names, map(str, range(len(atlas.tiles.names))))]
    with transaction(folder) as files:
        stop_on_errors(conflicts(folder, "", names, tables_in(folder), atlas.inputs))
        files.write(folder, ((name, [images.encode_png(atlas.crop(tile))]) for tile, name in enumerate(names)))
    print(f"{counted(len(names), 'tile')} in {folder}")
    return 0


def _grid(arguments: Namespace) -> Grid:
    return Grid(**{key: value for key in options_of(Grid) if (value := getattr(arguments, key)) is not None})


def _copy(source: Path, target: Path) -> None:
    if target.exists() and target.read_bytes() != source.read_bytes():
        raise refusal("would-overwrite", target, "It exists already.", "Start in another folder, with -o.")
    write_file(target, source.read_bytes())
