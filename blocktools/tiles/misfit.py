"""Telling when a grid does not fit its image, and what would."""

from dataclasses import replace

from ..base.shown_paths import shown_place
from ..kit.findings import Finding
from .grid import Grid


def misfit(size: tuple[int, int], grid: Grid, place: object) -> list[Finding]:
    if _fits(size, grid):
        return []
    pitch = [tile + grid.spacing for tile in grid.tile]
    covered = [
        (whole - grid.margin + grid.spacing) // step * step - grid.spacing + 2 * grid.margin
        for whole, step in zip(size, pitch)
    ]
    cause = f"Tiles of {grid.tile[0]} x {grid.tile[1]} do not fill its {size[0]} x {size[1]} pixels."
    choices = [*_nearest(size, grid), f"an image of {covered[0]} x {covered[1]}"]
    return [Finding("grid-misfit", shown_place(place), cause, f"What would fit: {', or '.join(choices)}.", "warning")]


def _fits(size: tuple[int, int], grid: Grid) -> bool:
    """Tell whether the grid fills the image. After the last tile there may be nothing, the margin or the spacing."""
    rests = ((whole - grid.margin - tile) % (tile + grid.spacing) for whole, tile in zip(size, grid.tile))
    return all(rest in (0, grid.margin, grid.spacing, grid.margin + grid.spacing) for rest in rests)


def _nearest(size: tuple[int, int], grid: Grid) -> list[str]:
    """Return, in words, the nearest spacing and the nearest tile size that would fit."""
    spaced = (replace(grid, margin=margin, spacing=spacing) for margin in range(3) for spacing in range(1, 5))
    sides = sorted(range(8, min(size) + 1), key=lambda side: abs(side - grid.tile[0]))
    sized = (replace(grid, tile=(side, side)) for side in sides)
    by_spacing, by_size = (next((each for each in grids if _fits(size, each)), None) for grids in (spaced, sized))
    choices = [f"spacing {by_spacing.spacing} with margin {by_spacing.margin}"] if by_spacing else []
    return [*choices, f"tiles of {by_size.tile[0]}"] if by_size else choices
