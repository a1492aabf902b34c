"""How a table was read: what its user must agree with for a proof to be about their table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cegis.formats.tables.columns import Column, matching
from cegis.formats.text import shown
from cegis.logic.fields import Field
from cegis.logic.types import AnyName, AnyNumber, Type

Reading = dict[str, Any]  # as it stands in JSON
_TITLES = {"input": "inputs", "outcome": "outcome", "order": "order", "annotation": "annotations"}
_LISTED = 12
_LONG_TYPE = 40


def reading_of(
    rows: str, inputs: Iterable[Field], outputs: Iterable[Field], columns: Sequence[Column]
) -> Reading:
    """`rows` is "rules" or "observations"."""
    fields = {"input": {f.name: f for f in inputs}, "outcome": {f.name: f for f in outputs}}
    described = []
    for column in columns:
        role = column.role or "input"
        name = matching(column.name, fields.get(role, {}))
        type = None if name is None else _type_name(fields[role][name].type, column)
        described.append({"name": column.name, "role": role, "type": type})
    return {"rows": rows, "columns": described}


def _type_name(type: Type, column: Column) -> str:
    if isinstance(type, AnyName):
        return "text" if column.kind == "text" else "names"
    return "number" if isinstance(type, AnyNumber) else str(type)


def reading_notes(reading: Reading) -> list[str]:
    """A line for the inputs, and one for the other columns."""
    by_role: dict[str, list[str]] = {}
    for column in reading["columns"]:
        by_role.setdefault(column["role"], []).append(_described(column))
    parts = {role: f"{_TITLES[role]}: {listed(texts)}" for role, texts in by_role.items()}
    others = [parts[role] for role in ("outcome", "order", "annotation") if role in parts]
    return [parts["input"], "; ".join(others)]


def _described(column: Mapping[str, Any]) -> str:
    type = column["type"]
    if type is None:
        return shown(column["name"])
    if len(type) > _LONG_TYPE and type.startswith("{"):
        type = type[:_LONG_TYPE].rsplit(", ", 1)[0] + ", ...}"
    return f"{shown(column['name'])} ({type})"


def enumerated(names: Sequence[str], total: int) -> str:
    """As in `a, b and c`. If they are the first few of a `total`, as in `a, b and 7 more`."""
    parts = [*names, f"{total - len(names):,} more"] if total > len(names) else names
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def listed(items: Sequence[str]) -> str:
    """The first few, for a message."""
    return enumerated(items[:_LISTED], len(items)) if len(items) > _LISTED else ", ".join(items)
