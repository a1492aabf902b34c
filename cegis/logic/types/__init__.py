"""The types of fields. A new one is a subclass of `Type`, and an entry in `NAMED_TYPES`."""

from cegis.logic.types.base import Type, Value, exact, value_text
from cegis.logic.types.bits import BOOL, Bool, Bus
from cegis.logic.types.dates import Date, Time
from cegis.logic.types.durations import DateTime, Duration
from cegis.logic.types.enums import AnyName, Enum
from cegis.logic.types.floats import Float
from cegis.logic.types.network import Address, Port, Protocol
from cegis.logic.types.nullable import NULLABLE_BOOL, Nullable, null_code, with_null, without_null
from cegis.logic.types.numbers import AnyInteger, AnyNumber, Number, ObservedNumber, decimals

# Those that one word declares, in a spec and in a table's header.
NAMED_TYPES: dict[str, Type] = {
    str(type): type
    for type in (
        BOOL,
        Date(),
        Time(),
        Time(step=1),
        DateTime(),
        Duration(),
        Duration(in_months=True),
        Address(4),
        Address(6),
        Address(None),
        Protocol(),
        Port(),
        Float(32),
    )
}

__all__ = [
    "BOOL",
    "NAMED_TYPES",
    "NULLABLE_BOOL",
    "Address",
    "AnyInteger",
    "AnyName",
    "AnyNumber",
    "Bool",
    "Bus",
    "Date",
    "DateTime",
    "Duration",
    "Enum",
    "Float",
    "Nullable",
    "Number",
    "ObservedNumber",
    "Port",
    "Protocol",
    "Time",
    "Type",
    "Value",
    "decimals",
    "exact",
    "null_code",
    "value_text",
    "with_null",
    "without_null",
]
