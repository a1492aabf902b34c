"""Points as NumPy and pandas hold them."""

from collections.abc import Mapping
from typing import Any


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if hasattr(value, "item") and not getattr(value, "ndim", 1) else value


def as_row(given: Any) -> Any:
    """A mapping or a list of plain values. Anything that is no row is left as it is."""
    if hasattr(given, "iloc") and given.ndim == 2 and len(given) == 1:
        given = {name: given[name].iloc[0] for name in given.columns}
    elif hasattr(given, "iloc") and given.ndim == 1:
        is_named = all(isinstance(name, str) for name in given.index)
        given = given.to_dict() if is_named else given.tolist()
    elif getattr(given, "ndim", 0) == 2 and len(given) == 1:
        given = given[0]
    if getattr(given, "ndim", 0) == 1:
        given = given.tolist()
    if isinstance(given, Mapping):
        return {name: plain(value) for name, value in given.items()}
    return list(map(plain, given)) if isinstance(given, list | tuple) else plain(given)
