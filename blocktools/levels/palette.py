"""What a kit lets a level place."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Palette(Collection[str]):
    """The tags of its pieces. Any collection of tags serves where less is known."""

    names: Mapping[str, str]  # By tag.
    fates: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # As `Lock.fates` gives them.

    def __contains__(self, tag: object) -> bool:
        return tag in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def fate_of(tag: str, known: Collection[str] | None) -> tuple[str, str] | None:
    """The cause and remedy, if the tag is retired."""
    return known.fates.get(tag) if isinstance(known, Palette) and tag not in known else None
