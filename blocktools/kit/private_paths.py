"""Keeping paths on an artist's machine out of what is exported."""

import re
from math import isfinite
from typing import Any

_PRIVATE = re.compile(r"(?i)(?<![\w.])[a-z]:[\\/](?!/)|^(\\\\|~/|file:)|^/(home|users|mnt|media|tmp|volumes)/")


def fit_to_publish(value: Any) -> Any:
    """Return a model file's custom data without those paths, and without the keys that `_` marks as a program's own.

    A number that is not finite becomes None. A table that held nothing else is left out too.
    """
    if isinstance(value, dict):
        public = {key: item for key, item in value.items() if not key.startswith("_") and not _is_private(item)}
        return {key: kept for key, item in public.items() if (kept := fit_to_publish(item)) != {} or item == {}}
    if isinstance(value, list):
        return [None if _is_private(item) else fit_to_publish(item) for item in value]
    return None if _is_private(value) or (isinstance(value, float) and not isfinite(value)) else value


def _is_private(value: Any) -> bool:
    return isinstance(value, str) and bool(_PRIVATE.search(value))
