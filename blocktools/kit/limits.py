"""Sizes past which input is refused before memory is taken for it. docs/limits.md lists them for users."""

IMAGE_SIDE = 16_384
TILES = 262_144
BLOCKS = 30_000
BOXES = 32
IDS = 200_000
TEXT_BYTES = 64 * 2**20
COORDINATE = 1e9
