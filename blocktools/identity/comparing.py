"""What has changed between two exports of a kit."""

from typing import Any

from ..formats.table import Table

_SHAPE = ("triangles", "primitives", "min", "max", "shape_crc32")


def compare(old: Table, new: Table) -> dict[str, list[dict[str, Any]]]:
    """Rows of `id`, `tag` and `name`, as they are now, by what has happened to them. Some say what they `was`."""
    before, after = _rows(old), _rows(new)
    old_tags, new_tags = ({row["tag"]: row for row in rows.values()} for rows in (before, after))
    changes: dict[str, list[dict[str, Any]]] = {
        key: [] for key in ("added", "restored", "retired", "renamed", "reshaped", "changed_ids")
    }
    for index in sorted(before.keys() | after.keys()):
        was, now = before.get(index), after.get(index)
        row = {"id": index, "tag": now and now["tag"], "name": now and now["name"]}
        if was is None or (now and was["is_retired"] and was["name"] == "unused" and now["is_retired"]):
            if now and not now["is_retired"]:
                changes["added"].append(row)
            continue
        earlier = {"was": {"tag": was["tag"], "name": was["name"]}}
        if now is None or not _means_the_same(was, now, old_tags, new_tags):
            changes["changed_ids"].append(row | earlier)
            continue
        if was["is_retired"] != now["is_retired"]:
            changes["retired" if now["is_retired"] else "restored"].append(row)
        if (was["tag"], was["name"]) != (now["tag"], now["name"]):
            changes["renamed"].append(row | earlier)
        if any(was[key] != now[key] for key in _SHAPE if key in was and key in now):
            changes["reshaped"].append(row)
    return changes


def _rows(table: Table) -> dict[int, dict[str, Any]]:
    lists = {False: table["pieces"], True: table.get("retired", [])}
    return {row["id"]: {"name": ""} | row | {"is_retired": key} for key, rows in lists.items() for row in rows}


def _means_the_same(was: dict[str, Any], now: dict[str, Any], old_tags: Table, new_tags: Table) -> bool:
    if was["tag"] != now["tag"]:  # A merge gives a piece a new tag, and retires the old one.
        is_withdrawn = new_tags.get(was["tag"], {}).get("is_retired", False)
        return is_withdrawn and was["name"] == now["name"] and now["tag"] not in old_tags
    files = {str(row["auto"]).partition(":")[0] for row in (was, now) if "auto" in row}
    return was["name"] == now["name"] or len(files) < 2  # Two branches may propose one tag for different pieces.
