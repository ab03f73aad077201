"""Tiles by name, from a grid image, a sprite sheet or a folder."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..base import limits
from ..base.arrays import Array
from ..base.shown_paths import shown_path
from ..files.names import check_spelling
from ..files.reading import read_image_file
from ..image import images
from ..image.images import Decoder
from ..kit import image_checks, naming
from ..kit.findings import Finding, InputError, listing, refusal
from ..sheets.packing import on_shelves
from . import mcmeta, sprite_sheets, tiled
from .aseprite_tags import strips_in_sheet
from .grid import Grid
from .misfit import misfit
from .places import Tiles, crop
from .strips import Strip

SHEET_SUFFIXES = (*sprite_sheets.SUFFIXES, tiled.SUFFIX)


@dataclass(frozen=True)
class Atlas:
    tiles: Tiles
    pixels: Array
    image: Path | None  # None where the pixels were composed from several.
    inputs: tuple[Path, ...]
    findings: tuple[Finding, ...] = ()
    strips: Mapping[str, Strip] = field(default_factory=dict)  # Those that a file names as such.

    def crop(self, tile: int) -> Array:
        return crop(self.pixels, self.tiles.rects[tile])


def visible_tiles(tiles: Tiles, pixels: Array) -> list[str]:
    """Return the names of the tiles that are not wholly clear."""
    alpha = np.ascontiguousarray(pixels[..., 3])
    return [name for name, rect in zip(tiles.drawn, tiles.rects.tolist()) if crop(alpha, rect).any()]


def load_atlas(path: Path, grid: Grid, decode: Decoder) -> Atlas:
    if path.is_dir():
        return _from_folder(path, decode)
    if path.suffix.lower() == tiled.SUFFIX:
        return _from_tileset(path, decode)
    if path.suffix.lower() in sprite_sheets.SUFFIXES:
        atlas = _from_sprites(sprite_sheets.read(path), path, decode)
        strips, findings = strips_in_sheet(path) if path.suffix.lower() == ".json" else ({}, [])
        return replace(atlas, strips=strips, findings=tuple(findings))
    if all(size := images.stated_size(read_image_file(path))):
        _grid_lines(size, grid, path)  # It refuses before the pixels take memory.
    pixels = decode(path)
    size = pixels.shape[1], pixels.shape[0]
    return Atlas(grid_tiles(size, grid, path), pixels, path, (path,), tuple(misfit(size, grid, path)))


def source_files(path: Path) -> list[Path]:
    """Return the files that `load_atlas` reads."""
    if path.is_dir():
        suffixes = (*images.SUFFIXES, mcmeta.SUFFIX)
        return sorted(each for each in path.iterdir() if each.suffix.lower() in suffixes and each.name[0] != ".")
    if path.suffix.lower() == tiled.SUFFIX:
        return [path, *tiled.read_tileset(path).images]
    is_sheet = path.suffix.lower() in sprite_sheets.SUFFIXES
    return [path, *sorted({sprite.image for sprite in sprite_sheets.read(path).values()})] if is_sheet else [path]


def described_by(image: Path, grid: Grid) -> Path:
    """Return the sprite sheet that lies beside the image, unless a grid was chosen that fits. Else return the image."""
    if image.suffix.lower() not in images.SUFFIXES:
        return image
    if grid == Grid() or misfit(images.stated_size(read_image_file(image)), grid, image):
        for sheet in (*map(image.with_suffix, SHEET_SUFFIXES), *sorted(image.parent.glob(f"*{tiled.SUFFIX}"))):
            with suppress(InputError):
                if sheet.is_file() and any(map(image.samefile, source_files(sheet))):
                    return sheet
    return image


def _grid_lines(size: tuple[int, int], grid: Grid, place: object) -> tuple[range, range]:
    xs, ys = (range(grid.margin, whole - tile + 1, tile + grid.spacing) for whole, tile in zip(size, grid.tile))
    if not 0 < len(xs) * len(ys) <= limits.TILES:
        cause = (
            f"The image of {size[0]} x {size[1]} pixels holds {len(xs) * len(ys):,} tiles of {grid.tile[0]} x "
            f"{grid.tile[1]}, and should hold from 1 to {limits.TILES:,}."
        )
        raise refusal("bad-grid", place, cause, "Check the tile size, the margin and the spacing.")
    return xs, ys


def grid_tiles(size: tuple[int, int], grid: Grid, place: object) -> Tiles:
    xs, ys = _grid_lines(size, grid, place)
    rects = np.empty((len(ys), len(xs), 4), np.int32)
    rects[..., 0] = xs
    rects[..., 1] = np.array(ys)[:, None]
    rects[..., 2:] = grid.tile
    return Tiles(size, rects.reshape(-1, 4), [f"{row}-{column}" for row in range(len(ys)) for column in range(len(xs))])


def _decoded(path: Path, decode: Decoder) -> Array:
    read_image_file(path)
    return decode(path)


def _from_folder(folder: Path, decode: Decoder) -> Atlas:
    files = [path for path in source_files(folder) if path.suffix.lower() != mcmeta.SUFFIX]
    by_name: dict[str, Path] = {}
    for path in sorted(files, key=lambda path: naming.natural(path.name)):
        check_spelling(path.name, path)
        if (other := by_name.setdefault(sprite_sheets.tile_name(path.name), path)) != path:
            raise refusal("repeated-tile", path, f"{other.name} gives a tile of the same name.", "Remove one of them.")
    if not files:
        remedy = [f"Put {', '.join(images.SUFFIXES)} files in it.", *(each.cause for each in _skipped(folder))]
        raise refusal("no-tiles", folder, "The folder holds no images, and no models.", " ".join(remedy))
    _shelves([images.stated_size(read_image_file(path)) for path in files], folder)  # Refuses before decoding.
    atlas = _composed({name: decode(path) for name, path in by_name.items()}, folder, tuple(files))
    return replace(atlas, findings=_skipped(folder), strips=mcmeta.strips_in_folder(by_name))


def _skipped(folder: Path) -> tuple[Finding, ...]:
    """Warn of what looks like tiles and is not read. An output folder does not look so."""
    names = []
    for path in sorted(path for path in folder.iterdir() if path.name[0] not in "._"):
        if path.suffix.lower() in images.OTHER_SUFFIXES:
            names.append(path.name)
        elif path.is_dir() and any(path.rglob("*.png")) and not any(path.rglob("*.tags.json")):
            names.append(f"{path.name}/")
    if not names:
        return ()
    cause = f"Subfolders, and images of other types, are left out: {listing(names, 30)}."
    return (Finding("skipped", shown_path(folder), cause, "Put tiles into the folder itself, as PNG.", "warning"),)


def _from_tileset(path: Path, decode: Decoder) -> Atlas:
    tileset = tiled.read_tileset(path)
    if not (tileset.image or tileset.sprites):
        raise refusal("no-tiles", path, "It has no tiles.", "Give it an image in Tiled.")
    if tileset.image is None:
        atlas = _from_sprites(tileset.sprites_by_name, path, decode)
    elif tileset.image.suffix.lower() in SHEET_SUFFIXES:
        raise refusal("bad-sheet", path, f"{tileset.image.name} is no image.", "Give it an image in Tiled.")
    else:
        atlas = replace(load_atlas(tileset.image, tileset.grid, decode), inputs=(path, tileset.image), findings=())
    if tileset.color_key:
        atlas = replace(atlas, pixels=images.keyed_out(atlas.pixels, tileset.color_key), image=None)
    return replace(atlas, strips=tileset.strips(atlas.tiles.names))


def _from_sprites(sprites: Mapping[str, sprite_sheets.Sprite], path: Path, decode: Decoder) -> Atlas:
    if not all(sprite.is_plain for sprite in sprites.values()) or len({each.image for each in sprites.values()}) > 1:
        _shelves([sprite.size for sprite in sprites.values()], path)  # Refuses before decoding.
    pages = {image: _decoded(image, decode) for image in dict.fromkeys(sprite.image for sprite in sprites.values())}
    for name, sprite in sprites.items():
        (left, top, across, down) = sprite.rect
        (height, width) = pages[sprite.image].shape[:2]
        if min(left, top) < 0 or min(across, down) < 1 or left + across > width or top + down > height:
            cause = f'The sprite "{name}" lies outside {sprite.image.name}, which is {width} x {height} pixels.'
            raise refusal("bad-sheet", path, cause, "Export the sheet and its image again, together.")
    if len(pages) == 1 and all(sprite.is_plain for sprite in sprites.values()):
        rects = np.array([sprite.rect for sprite in sprites.values()], np.int32)
        return Atlas(Tiles((width, height), rects, list(sprites)), pages[sprite.image], sprite.image, (path, *pages))
    return _composed({name: each.restored(pages[each.image]) for name, each in sprites.items()}, path, (path, *pages))


def _composed(tiles: dict[str, Array], place: Path, inputs: tuple[Path, ...]) -> Atlas:
    size, rects = _shelves([(tile.shape[1], tile.shape[0]) for tile in tiles.values()], place)
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    for rect, tile in zip(rects, tiles.values()):
        crop(pixels, rect)[:] = tile
    return Atlas(Tiles(size, rects, list(tiles)), pixels, None, inputs)


def _shelves(sizes: list[tuple[int, int]], place: Path) -> tuple[tuple[int, int], Array]:
    """Return the size of an image that holds tiles of those sizes, and their rectangles in it."""
    rects = on_shelves(
        np.array(sizes, float).clip(1, 2**24).astype(np.int64)
    )  # A damaged file states none, and decoding it names it.
    width, height = (rects[:, :2] + rects[:, 2:]).max(axis=0).tolist()
    image_checks.check_size(width, height, place)
    return (width, height), rects
