"""`blocktools init` and `blocktools slice`."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.shown_paths import shown_path
from ..blocks import starters
from ..blocks.block_set import BlockSet
from ..blocks.meshing import mesh_blocks
from ..blocks.proposing import propose_blocks, with_tags
from ..blocks.toml_reader import read_block_set
from ..blocks.toml_writer import encode_block_set
from ..files.names import check_spelling, distinct_stems
from ..files.paths import written_path
from ..files.reading import read_image_file
from ..files.resource_packs import is_an_archive
from ..files.writing import Content, transaction, write_file
from ..formats.common.output import Output
from ..image import images
from ..image.png import encode_png
from ..kit.findings import Finding, counted, refusal, stop_on_errors
from ..kit.options import options_of
from ..output.ownership import Folder
from ..sources.finding_models import models_in
from ..tiles.atlas import Atlas, described_by, load_atlas
from ..tiles.grid import Grid
from ..tiles.made_tiles import with_made_tiles
from .host import Host
from .kit_files import init_models, lock_beside
from .reporting import print_findings


def run_init(arguments: Namespace, host: Host) -> int:
    target = arguments.output
    tiles = arguments.tiles
    if os.path.lexists(target):
        raise refusal("would-overwrite", target, "It exists already.", "Name another file with -o.")
    for path in (target, tiles):
        check_spelling(str(path), path)
    if tiles is not None and (is_an_archive(tiles) or models_in(tiles)):
        return init_models(tiles, target, arguments.unit, host)

    block_set = _starter(arguments) if tiles is None else _for_tiles(tiles, arguments, host)
    style = replace(
        block_set.style,
        color_key=arguments.color_key or block_set.style.color_key,
        unit=arguments.unit or block_set.style.unit,
    )
    blocks = with_tags(block_set.blocks, lock_beside(target, block_set.name))
    write_file(target, encode_block_set(replace(block_set, blocks=blocks, style=style)).encode())
    print(f"{block_set.name}: {counted(len(blocks), 'block')} in {shown_path(target)}")
    if not (target.parent / block_set.atlas).exists():
        print(f"Put your {block_set.atlas} beside it.")
    return 0


def _starter(arguments: Namespace) -> BlockSet:
    """Return the preset or else the sample, whose atlas is then copied to where the block set will lie."""
    if arguments.preset:
        preset, _ = read_block_set(starters.PRESETS[arguments.preset])
        return replace(preset, grid=_grid(arguments))
    sample, _ = read_block_set(starters.SAMPLE)
    _copy(starters.SAMPLE.with_name(sample.atlas), arguments.output.with_name(sample.atlas))
    return sample


def _for_tiles(tiles: Path, arguments: Namespace, host: Host) -> BlockSet:
    """Return the preset on those tiles, or else blocks that are proposed from them."""
    target = arguments.output
    grid = _grid(arguments)
    if arguments.preset:
        block_set = _starter(arguments)
        if not arguments.tile:
            grid = _preset_grid(tiles, grid)
        atlas = load_atlas(tiles, grid, host.decode)
    else:
        tiles = described_by(tiles, grid)
        atlas = load_atlas(tiles, grid, host.decode)
        name = tiles.resolve().stem if target.name == "blocks.toml" else target.stem
        known = {row.name for row in lock_beside(target, name).rows}
        block_set = BlockSet(name, propose_blocks(atlas, arguments.color_key or "", tiles, known))

    atlas = with_made_tiles(atlas, block_set.blocks, "")
    print_findings(atlas.findings, sys.stderr)
    mesh_blocks(block_set.blocks, atlas.tiles, block_set.style)  # This refuses a preset that does not fit.
    return replace(block_set, grid=grid, atlas=written_path(tiles.resolve(), target.resolve().parent))


def _preset_grid(image: Path, grid: Grid) -> Grid:
    """Return the grid that fits the image.

    A pack of a higher resolution has as many tiles as the classic one, but larger.
    """
    side, rest = divmod(images.stated_size(read_image_file(image))[0], starters.TERRAIN_COLUMNS)
    if rest or side % grid.tile[0] or side <= grid.tile[0]:
        return grid
    cause = f"It has {starters.TERRAIN_COLUMNS} tiles across, so they are {side} pixels wide, not {grid.tile[0]}."
    print_findings(
        [Finding("grid-misfit", shown_path(image), cause, f"The block set has tile = {side}.", "note")], sys.stderr
    )
    return replace(grid, tile=(side, side))


def run_slice(arguments: Namespace, host: Host) -> int:
    grid = _grid(arguments)
    folder = arguments.output
    output = Output()
    atlas = load_atlas(described_by(arguments.tiles, grid), grid, host.decode)
    for tile, stem in enumerate(distinct_stems(atlas.tiles.names, map(str, range(len(atlas.tiles.names))))):
        output.files[f"{stem}.png"] = partial(_tile_file, atlas, tile)
    with transaction(folder) as files:
        stop_on_errors(Folder.of(folder, None).conflicts(output, atlas.inputs, arguments.overwrite))
        files.write(folder, output)
    print_findings(atlas.findings, sys.stderr)
    print(f"{counted(len(output.files), 'tile')} in {shown_path(folder)}")
    return 0


def _tile_file(atlas: Atlas, tile: int) -> Content:
    return [encode_png(atlas.crop(tile))]


def _grid(arguments: Namespace) -> Grid:
    return Grid(**{key: value for key in options_of(Grid) if (value := getattr(arguments, key)) is not None})


def _copy(source: Path, target: Path) -> None:
    if target.exists() and target.read_bytes() != source.read_bytes():
        raise refusal("would-overwrite", target, "It exists already.", "Start in another folder, with -o.")
    write_file(target, source.read_bytes())
