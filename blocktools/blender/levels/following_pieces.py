"""A level follows its pieces to their new tags and names.

Each level notes which object stood behind each word of its text. A word that the kit has lost, and whose object is
still a piece, was changed and not removed. A name that a second piece has got is lost too.

Nobody types in a stamp or in the clipboard, so they keep to their objects even when another piece takes a word.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from bpy.types import Collection, Object

from ...kit import naming
from ...kit.findings import Finding, Fix, listing
from ...kit.piece_references import split_turn
from ...levels import Level, level_text
from ...levels.editing.clips import Clip
from ...levels.editing.renaming import rename_pieces, renamed_clip, words_in
from ...levels.editing.stamps import read_stamp
from ...levels.text.palette import Palette
from ..data.properties import LevelSettings, Stamp, level_settings
from ..read.families import Family
from .listed import name_of
from .sources import Reader, can_rewrite, move_to_new_text, rewrite, text_of
from .stock import Stock


def words_of(level: Level | None, palette: Palette) -> set[str]:
    """Return the tags and names that the level has for pieces, without their turns."""
    names = set(palette.names.values())
    return {split_turn(word, names)[0] for word in (words_in(level) if level else ())}


def used_pieces(
    noted: Mapping[str, Object | None], words: set[str], stock: Stock, families: Mapping[str, Family]
) -> dict[str, Object | None]:
    """Return the object behind each word. One that has lost its tag stays noted, since it may soon get another."""
    used = {}
    for word in sorted(words):
        try:
            piece = stock.piece(stock.palette.find(word)[0])
            family = families.get(piece.source) if piece else None
        except LookupError:
            obj = noted.get(word)
            family = families.get(obj.name_full) if obj else None
        used[word] = family.head if family else None
    return used


def noted_pieces(settings: LevelSettings | Stamp) -> dict[str, Object | None]:
    return {item.name: item.object for item in settings.used_pieces}


def note_pieces(settings: LevelSettings | Stamp, used: Mapping[str, Object | None]) -> None:
    if noted_pieces(settings) == used:
        return
    settings.used_pieces.clear()
    for word, obj in used.items():
        item = settings.used_pieces.add()
        item.name = word
        item.object = obj


def pending_renames(settings: LevelSettings, stock: Stock) -> dict[str, str]:
    """Return the new word for each old one that the level's text still has. It may raise InputError."""
    tags = _present_tags(settings, stock)
    if not tags:
        return {}
    old_palette = _as_it_was(stock.palette, tags)
    words = words_of(Reader().level(settings, old_palette), old_palette)
    return {word: _new_word(word, tag, stock.palette) for word, tag in tags.items() if word in words}


def can_follow_by_itself(settings: LevelSettings, stock: Stock) -> bool:
    """Tell whether the level may follow unasked. A file on disk may not, since the .blend may never be saved."""
    return text_of(settings) is not None and _can_follow_in_place(settings, stock)


def _can_follow_in_place(settings: LevelSettings, stock: Stock) -> bool:
    """Tell whether the level can be written with its pieces' new words, and nothing else be lost."""
    reader = Reader()
    level = reader.level(settings, _as_it_was(stock.palette, _present_tags(settings, stock)))
    return level is not None and not reader.has_curve and can_rewrite(settings, level)


def follow_pieces(collection: Collection, stock: Stock) -> None:
    """Write the level with the new words.

    One that the brush would not rewrite is copied to a text, as a stroke does.
    """
    settings = level_settings(collection)
    level = Reader().level(settings, _as_it_was(stock.palette, _present_tags(settings, stock)))
    assert level is not None
    rename_pieces(level, pending_renames(settings, stock))
    if _can_follow_in_place(settings, stock):
        rewrite(settings, level_text(level))
    else:
        move_to_new_text(settings, f"{level.name}.toml", level_text(level))


def followed_stamp(stamp: Stamp, stock: Stock) -> Level:
    """Return the stamp with its pieces' present words. It may raise InputError."""
    tags = _changed_tags(noted_pieces(stamp), stock)
    level = read_stamp(stamp.text, _as_it_was(stock.palette, tags))
    rename_pieces(level, _new_words(tags, stock.palette))
    return read_stamp(level_text(level), stock.palette) if tags else level


def followed_clip(clip: Clip, noted: Mapping[str, Object | None], stock: Stock) -> Clip:
    """Return the clip with its pieces' present words."""
    tags = _changed_tags(noted, stock)
    return renamed_clip(clip, _new_words(tags, stock.palette)) if tags else clip


def renames_finding(level: Collection, renames: Mapping[str, str]) -> Finding:
    changes = listing([f"{old} is now {new}" for old, new in renames.items()])
    cause = f"Its pieces have changed their tags or names: {changes}."
    remedy = "Replace them where the level is written, or let the panel's fix do so."
    fix = Fix("follow_pieces", "Follow the pieces")
    return Finding("renamed-piece", name_of(level), cause, remedy, piece=level.name, fixes=(fix,))


def _present_tags(settings: LevelSettings, stock: Stock) -> dict[str, str]:
    """Return the tag that the object of each lost word has now."""
    lost = {word: obj for word, obj in noted_pieces(settings).items() if len(stock.palette.tags_of(word)) != 1}
    return _changed_tags(lost, stock)


def _changed_tags(noted: Mapping[str, Object | None], stock: Stock) -> dict[str, str]:
    """Return the present tag of each word's object, where the word does not mean that alone."""
    holders = Counter(piece.tag for piece in stock.kit.pieces)
    # To follow a piece to a tag that another has too would make one piece of the two, for good.
    tag_of_source = {stock.kit.pieces[index].source: tag for tag, index in stock.indices.items() if holders[tag] == 1}
    tags = {word: tag_of_source.get(obj.name_full) for word, obj in noted.items() if obj}
    return {word: tag for word, tag in tags.items() if tag and stock.palette.tags_of(word) != [tag]}


def _as_it_was(palette: Palette, present_tags: Mapping[str, str]) -> Palette:
    """Return a palette that reads the old words too."""
    names = {tag: "" if name in present_tags else name for tag, name in palette.names.items()}
    joins, terrains = dict(palette.joins), dict(palette.terrains)
    for word, tag in present_tags.items():
        if not naming.TAG.fullmatch(word):
            names[tag] = word
            continue
        names.setdefault(word, "")
        for families, present in ((joins, palette.joins), (terrains, palette.terrains)):
            families.pop(word, None)
            if tag in present:
                families[word] = present[tag]
    return replace(palette, names=names, joins=joins, terrains=terrains)


def _new_words(present_tags: Mapping[str, str], palette: Palette) -> dict[str, str]:
    return {word: _new_word(word, tag, palette) for word, tag in present_tags.items()}


def _new_word(old: str, tag: str, palette: Palette) -> str:
    """Return the piece's word now. A name stays a name, as long as it means one piece."""
    return tag if naming.TAG.fullmatch(old) else palette.word_for(tag)
