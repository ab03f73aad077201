"""Writing a level as a level file."""

import re
from typing import Any

from ...files.toml import HEADING, STRING, toml_lines, toml_value
from ...kit.options import options_of
from ...settings import Daylight
from .legend import Entry
from .level import Layer, Level
from .notation import Notation
from .props_text import props_text
from .tracks import Track

_NAME_KEY = rf"""^[ \t]*["']?name["']?[ \t]*=[ \t]*{STRING}"""
# Comments and strings are matched only to step over what they hold.
_TOP_LEVEL = re.compile(f"(?m)(?P<name>{_NAME_KEY})|(?P<table>{HEADING})|#.*|{STRING}")


def level_text(level: Level) -> str:
    """Return the text of a level file that has the level's maps in it."""

    def changed(item: object, default: object, *keys: str) -> dict[str, Any]:
        return {key: getattr(item, key) for key in keys if getattr(item, key) != getattr(default, key)}

    at_the_top = changed(level, Level("", []), "name", *options_of(Level), "properties")
    daylight = {key: at_the_top.pop(key) for key in options_of(Daylight) if key in at_the_top}
    has_a_table = bool(daylight) and at_the_top.pop("light", False)
    text = toml_lines(at_the_top) + props_text(level.props)
    if has_a_table:
        text += f"\n[light]\n{toml_lines(daylight)}"
    for layer in level.layers:
        text += "\n[[layer]]\n" + toml_lines(changed(layer, Layer(layer.map), "name", "height", "offset", "solid"))
        notation = layer.map.notation
        legend = {word: each.written if isinstance(each, Entry) else each for word, each in notation.legend.items()}
        text += toml_lines(changed(notation, Notation(), "cell_chars") | ({"legend": legend} if legend else {}))
        cells = layer.map.text()
        text += f"map = {toml_value(cells)}\n" if "'''" in cells else f"map = '''\n{cells}'''\n"
    if level.track:
        points = "".join(f"  {toml_value([float(value) for value in point])},\n" for point in level.track.points)
        switches = toml_lines(changed(level.track, Track([]), "closed", "bend", "repeat"))
        text += f"\n[track]\n{switches}points = [\n{points}]\n"
    return text.lstrip("\n")


def survives_rewriting(text: str, level: Level) -> bool:
    """Tell whether `level_text` says all that this level file does: it has no comments, and its maps are in it."""
    bare = re.sub(STRING, "", text)
    return "#" not in bare and not level.inputs and bool(re.search(r"\b(map|props)\s*=", bare))


def with_name(text: str, name: str) -> str:
    """Return a level file with its `name` set. Its comments and its other lines stay as they are."""
    line = f"name = {toml_value(name)}"
    for found in _TOP_LEVEL.finditer(text):
        if found["table"]:
            break
        if found["name"]:
            return text[: found.start()] + line + text[found.end() :]
    return f"{line}\n{text}"
