"""Saving a kit's list of blocks as a block set file."""

from pathlib import Path

from ...blocks.toml_writer import encode_block_set
from ...files.writing import write_file
from ...ids import lockfile
from ...ids.evidence import combine
from ...ids.lock import Lock
from ...image.png import encode_png
from ...kit.findings import refusal
from ..data.paths import stored
from ..data.properties import Holder, settings_of
from ..images.reading import pixels_of
from ..read.active import export_settings, lock_of
from ..read.kits import kit_name
from .atlas import reload_atlas
from .block_list import as_file_in
from .generating import remember


def save_block_set(kit: Holder, path: Path) -> None:
    """Write the file. It becomes the kit's source, and the kit's ids go into the lock beside it."""
    settings = settings_of(kit)
    old = export_settings(kit)
    lock = path.with_name(lockfile.file_name(kit_name(kit)))
    ids = lock_of(kit)
    if old and old.lock != lock and lock.exists() and combine(lockfile.read(lock), ids).disputed:
        raise refusal("would-overwrite", lock, "It holds other ids than this kit's.", "Save in another folder.")
    if not settings.atlas and settings.image:
        atlas = path.with_suffix(".png")
        data = encode_png(pixels_of(settings.image))
        if atlas.exists() and atlas.read_bytes() != data:
            raise refusal("would-overwrite", atlas, "The atlas would be saved over it.", "Choose another name.")
        write_file(atlas, data)
        settings.atlas = stored(atlas)
        reload_atlas(kit)
    settings.lock = stored(lock)
    block_set = as_file_in(path.parent, kit)
    write_file(path, encode_block_set(block_set).encode())
    if ids.rows:
        ids = combine(ids, lockfile.read(lock)).lock if lock.exists() else ids
        write_file(lock, lockfile.encode(kit_name(kit), Lock(ids.rows, path.name)))
    remember(settings, path, block_set)
