"""The type that the extras of `Annotated[...]` state, whether they are read or are at hand."""

from collections.abc import Iterable
from typing import Any

from cegis.logic.types import Enum, Number, Type

_KEYS = ("ge", "gt", "le", "lt")  # as annotated-types and pydantic name them


def stated_type(extra: Any) -> Type | None:
    """Of a range, or of a type in the spec language. Any other text is a remark."""
    if isinstance(extra, range) and extra:
        return Number(extra[0], extra[-1]) if extra.step == 1 else Enum(tuple(extra))
    if not isinstance(extra, str):
        return None
    from cegis.formats.language.declarations import parse_signature

    try:
        (field,) = parse_signature(f"it: {extra}")
    except ValueError:
        return None
    return field.type


def bounds_of(extra: Any) -> list[tuple[str, Any]]:
    """Of a real object of annotated-types or pydantic, as in `[("ge", 0)]`."""
    parts = getattr(extra, "metadata", [extra])
    pairs = ((key, getattr(part, key, None)) for part in parts for key in _KEYS)
    return [(key, end) for key, end in pairs if end is not None]


def whole_numbers_within(bounds: Iterable[tuple[str, Any]]) -> Number | None:
    """None unless both ends are bounded."""
    whole = [(key, end) for key, end in bounds if isinstance(end, int)]
    lows = [end + (key == "gt") for key, end in whole if key in ("ge", "gt")]
    highs = [end - (key == "lt") for key, end in whole if key in ("le", "lt")]
    if lows and highs and max(lows) <= min(highs):
        return Number(max(lows), min(highs))
    return None
