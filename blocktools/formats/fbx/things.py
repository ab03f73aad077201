"""The objects of an .fbx, with their properties and connections. "Object" means something else here, so: things."""

from dataclasses import dataclass, field
from math import isfinite
from typing import Any

from .records import Record

_TEMPLATES = {"phong": "FbxSurfacePhong", "lambert": "FbxSurfaceLambert"}


@dataclass(eq=False)
class Thing:
    record: Record
    name: str
    variety: str  # Such as "Mesh" or "LimbNode", of a record that is a "Model".
    own: dict[str, list[Any]]  # Its properties.
    defaults: dict[str, list[Any]]  # Those of its template.
    parts: list[tuple["Thing", str]] = field(default_factory=list)  # What is connected to it, and to which property.

    @property
    def kind(self) -> str:
        return self.record.name

    def parts_of(self, kind: str, variety: str | None = None) -> list["Thing"]:
        return [part for part, _ in self.parts if part.kind == kind and variety in (None, part.variety)]

    def text(self, key: str) -> str:
        return str((self.own.get(key) or self.defaults.get(key) or [""])[0])

    def numbers(self, key: str, *default: float) -> tuple[float, ...]:
        values = tuple(map(float, (self.own.get(key) or self.defaults.get(key) or default)[: len(default)]))
        if len(values) != len(default) or not all(map(isfinite, values)):
            raise ValueError(f'the {key} of "{self.name}" is not made of numbers')
        return values

    def number(self, key: str, default: float) -> float:
        return self.numbers(key, default)[0]


def things_in(file: Record) -> list[Thing]:
    templates = {
        kind.values[0]: {each.values[0]: _properties(each) for each in kind.all("PropertyTemplate")}
        for kind in file.child("Definitions").all("ObjectType")
    }
    things = {}
    for record in file.child("Objects").children:
        if len(record.values) >= 3:
            number, name, variety = record.values[:3]
            of_kind = templates.get(record.name, {})
            fitting = of_kind.get(_TEMPLATES.get(str(record.value("ShadingModel")).lower()))
            defaults = fitting or next(iter(of_kind.values()), {})
            things[number] = Thing(record, _plain_name(name), variety, _properties(record), defaults)
    for connection in file.child("Connections").all("C"):
        _, part, whole, *key = connection.values
        if part in things and whole in things:
            things[whole].parts.append((things[part], key[0] if key else ""))
    return list(things.values())


def settings_in(file: Record) -> Thing:
    record = file.child("GlobalSettings")
    return Thing(record, "the file", "", _properties(record), {})


def _plain_name(name: str) -> str:
    """Return the name without its kind, which a binary file has after it, and a text file before."""
    return name.partition("\0\1")[0] if "\0\1" in name else name.split("::", 1)[-1]


def _properties(record: Record) -> dict[str, list[Any]]:
    return {row.values[0]: row.values[4:] for row in record.child("Properties70").children}


def user_properties(thing: Thing) -> dict[str, Any]:
    """Return the properties that the artist has added. 3ds Max keeps those as lines of one text."""
    properties: dict[str, Any] = {}
    for row in thing.record.child("Properties70").children:
        key, kind, _, flags, *values = row.values
        values = [
            value for value in values if isinstance(value, int | str) or (type(value) is float and isfinite(value))
        ]
        if "U" not in flags or not values or key.startswith("_"):
            continue
        if key == "UDP3DSMAX":
            lines = str(values[0]).replace("&cr;", "\r").replace("&lf;", "\n").splitlines()
            pairs = (line.partition("=") for line in lines if line.strip())
            properties |= {name.strip(): value.strip() for name, _, value in pairs}
        elif kind.lower().startswith(("vector", "color")):
            properties[key] = values
        else:
            properties[key] = bool(values[0]) if kind.lower() == "bool" else values[0]
    return dict(sorted(properties.items()))
