"""Values as Lua."""

import re
from typing import Any


class Code(str):
    """Lua of our own, such as a function."""


def lua(value: Any) -> str:
    """Return the value as Lua. A dict's keys must be our own words, and those whose value is None are left out."""
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return '"' + re.sub(r'[\x00-\x1f"\\\x7f]', lambda found: f"\\{ord(found[0]):03}", value) + '"'
    if isinstance(value, dict):
        return "{" + ", ".join([f"{key} = {lua(each)}" for key, each in value.items() if each is not None]) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(lua, value)) + "}"
    return str(value).lower()
