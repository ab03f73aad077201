"""Giving objects `<name><tag>` names that Blender leaves as they are."""

import bpy

from ...kit import naming
from ...kit.findings import refusal
from ..read.kits import NAME_LIMIT


class Labels:
    """Object names are unique in a file, and tags only in a kit. Another separator spells the same name and tag."""

    def __init__(self) -> None:
        self.taken = {obj.name for obj in bpy.data.objects if not obj.library}

    def claim(self, name: str, tag: str, instead_of: str = "") -> str:
        spellings = [naming.join(name, tag), *(name + separator + tag for separator in naming.SEPARATORS)]
        label = (
            instead_of if instead_of in spellings else next((each for each in spellings if each not in self.taken), "")
        )
        if not label:
            raise refusal("name-taken", spellings[0], "Other objects of the file have this name.", "Rename them.")
        if len(label.encode()) >= NAME_LIMIT:
            raise refusal("name-cut", label, f"Blender cuts names at {NAME_LIMIT} bytes.", "Shorten the name.")
        self.taken.discard(instead_of)
        self.taken.add(label)
        return label
