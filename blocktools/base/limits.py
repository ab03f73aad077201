"""Sizes past which input is refused before memory is taken for it. docs/limits.md lists them for users."""

IMAGE_SIDE = 16_384
TILES = 262_144
BLOCKS = 30_000
BOXES = 32
COLLISION_BOXES = 256  # Of one piece.
FRAMES = 256
MARKERS = 100_000
PROPS = 100_000  # Of a level, with its parts and all else that acts.
IDS = 200_000
TEXT_BYTES = 64 * 2**20
UNPACKED_BYTES = 2**30  # Of all that is read from resource packs in .zip files.
COORDINATE = 1e9
MODEL_TRIANGLES = 20_000_000  # Of one glTF or FBX file, with all its instances.
MODEL_VERTICES = 3 * MODEL_TRIANGLES
MODEL_PRIMITIVES = 200_000
UNSTORED_ITEMS = 2_000_000  # Of a glTF accessor that has no data, and so stands for zeros.
POLYGON_CORNERS = 5000
BAKED_SIDE = 4096  # Of a baked image, unless it is baked from a larger one.

CELLS = 2**24  # Of a level, empty ones included: columns x lines x layers.
LAYERS = 1024
CELL_CHARS = 16
PLACEMENTS = 4_000_000
INSTANCES = 1_000_000  # Nodes in the model of a level that is not baked.
BAKED_TRIANGLES = 10_000_000
LIT_CELLS = 2**26  # Of the box around a lit level, with its props and lights.
TEXT_TRIANGLES = 4_000_000  # Of a level's .x, or its baked .egg.
TRACK_POINTS = 100_000
TRACK_LINES = 250_000
GRID_SIDE = 1024

SCREEN_SIDE = 4096  # Of the viewer's window and pictures, and of the screen that sprites are for.
LEVEL_JSON_BYTES = 512 * 2**20
CARS = 100
GRID_BOXES = 5_000_000  # That the viewer makes of a level's collision grids.
SPRITE_DEPTH = 16
SPRITE_WIDTH = 33
