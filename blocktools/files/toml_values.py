"""Single values of the TOML files that users write: checking them, and writing them."""

import json
import re
from collections.abc import Collection
from typing import Any

from ..kit.findings import Finding, suggestion


class Value:
    """One key of a table. Each method gives its value or, if that is absent or wrong, a default."""

    def __init__(self, table: dict[str, Any], key: str, place: str, findings: list[Finding]) -> None:
        self.value, self.key, self.place, self.findings = table.get(key), key, place, findings

    def checked(self, is_right: object, default: Any, remedy: str) -> Any:
        if self.value is not None and not is_right:
            shown = f'"{self.value}"' if isinstance(self.value, str) else str(self.value)
            self.findings.append(Finding("bad-value", self.place, f"{self.key} cannot be {shown[:60]}.", remedy))
        return self.value if is_right else default

    def of_type(self, kind: type, default: Any, what: str) -> Any:
        return self.checked(isinstance(self.value, kind), default, f"Make it {what}.")

    def matching(self, pattern: str, what: str) -> str:
        return str(
            self.checked(isinstance(self.value, str) and re.fullmatch(pattern, self.value), "", f"Make it {what}.")
        )

    def choice(self, choices: Collection[str], default: str) -> Any:
        is_right = isinstance(self.value, str) and self.value in choices
        return self.checked(
            is_right, default, "" if is_right or self.value is None else suggestion(str(self.value), choices)
        )


def toml_key(key: str) -> str:
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    # TOML's strings, numbers and arrays are JSON's, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
