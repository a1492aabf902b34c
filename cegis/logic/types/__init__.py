"""The types of fields. A new one is a subclass of `Type`, and an entry in `NAMED_TYPES`."""

from cegis.logic.types.base import Type, Value, exact, value_text
from cegis.logic.types.bits import BOOL, Bool, Bus
from cegis.logic.types.dates import Date, Time
from cegis.logic.types.enums import AnyName, Enum
from cegis.logic.types.network import Address, Port, Protocol
from cegis.logic.types.numbers import AnyNumber, Number, ObservedNumber, decimals

# Those that one word declares, in a spec and in a table's header.
NAMED_TYPES: dict[str, Type] = {
    str(type): type
    for type in (
        BOOL,
        Date(),
        Time(),
        Time(step=1),
        Address(4),
        Address(6),
        Address(None),
        Protocol(),
        Port(),
    )
}

__all__ = [
    "BOOL",
    "NAMED_TYPES",
    "Address",
    "AnyName",
    "AnyNumber",
    "Bool",
    "Bus",
    "Date",
    "Enum",
    "Number",
    "ObservedNumber",
    "Port",
    "Protocol",
    "Time",
    "Type",
    "Value",
    "decimals",
    "exact",
    "value_text",
]
