"""What to take from a source."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Selection:
    kit: str | None = None
    name: str | None = None
    split: bool = False
    exclude: Sequence[str] = ()

    @property
    def is_for_models(self) -> bool:
        return bool(self.name or self.split or self.exclude)
