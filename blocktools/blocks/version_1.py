"""A .blend of version 1 remembers only checksums of its source and its list, as the writer spelled them."""

import zlib
from dataclasses import replace

from .block_set import BlockSet
from .toml_writer import encode_block_set


def recall(listed: BlockSet, source: BlockSet, list_digest: str, source_digest: str, is_file: bool) -> BlockSet:
    """Work out what the source gave when it was last read, well enough to tell which side has changed."""
    decided = replace(listed, name="") if is_file else BlockSet("", listed.blocks)
    is_list_unchanged = _digest(decided) == list_digest
    if _digest(source) == source_digest:
        return replace(source, blocks=listed.blocks) if is_list_unchanged else source
    if is_list_unchanged:
        return listed
    return BlockSet("", []) if is_file else source


def _digest(block_set: BlockSet) -> str:
    return f"{zlib.crc32(encode_block_set(block_set).encode()):08x}"
