"""Giving objects `<name><tag>` names that Blender leaves as they are."""

from dataclasses import dataclass

from ..kit import naming
from ..kit.findings import refusal


@dataclass
class Labels:
    """The names of a file's objects.

    Those are unique in a file, and tags only in a kit. So where a name is taken, another separator spells the same name
    and tag.
    """

    taken: set[str]
    limit: int  # The bytes at which Blender cuts a name.

    def claim(self, name: str, tag: str, instead_of: str = "") -> str:
        spellings = [naming.join(name, tag), *(name + separator + tag for separator in naming.SEPARATORS)]
        free = (each for each in spellings if each not in self.taken)
        label = instead_of if instead_of in spellings else next(free, "")
        if not label:
            raise refusal("name-taken", spellings[0], "Other objects of the file have this name.", "Rename them.")
        if len(label.encode()) >= self.limit:
            raise refusal("name-cut", label, f"Blender cuts names at {self.limit} bytes.", "Shorten the name.")
        self.taken.discard(instead_of)
        self.taken.add(label)
        return label
