"""What is known of Python's built-in names and standard library, without reading their source."""

import bisect
import builtins
import datetime
import math
import sys
from typing import Any

from cegis.formats.functions.values import External

# Their names are taken by what they mean, so their source is never opened.
KNOWN_MODULES = frozenset(
    {"abc", "annotated_types", "attr", "attrs", "bisect", "builtins", "collections", "dataclasses"}
    | {"enum", "functools", "math", "os", "pydantic", "sys", "types", "typing", "typing_extensions"}
    | {"datetime", "decimal", "ipaddress", "logging", "random", "re", "time", "warnings"}
)
_BUILTINS = {"abs", "all", "any", "bin", "bool", "bytes", "chr", "dict", "divmod", "enumerate"}
_BUILTINS |= {"float", "format", "frozenset", "hex", "int", "isinstance", "len", "list", "max"}
_BUILTINS |= {"min", "next", "object", "oct", "ord", "pow", "range", "repr", "reversed", "round"}
_BUILTINS |= {"set", "sorted", "str", "sum", "tuple", "type", "zip"}
_MATH = {"ceil", "copysign", "e", "exp", "fabs", "floor", "gcd", "inf", "isclose", "isfinite"}
_MATH |= {"isinf", "isnan", "isqrt", "log", "log2", "log10", "nan", "pi", "sqrt", "tau", "trunc"}

KNOWN: dict[str, Any] = {
    **{f"builtins.{name}": getattr(builtins, name) for name in _BUILTINS},
    **{
        f"builtins.{name}": value
        for name, value in vars(builtins).items()
        if isinstance(value, type) and issubclass(value, BaseException)
    },
    **{f"math.{name}": getattr(math, name) for name in _MATH},
    **{f"bisect.{name}": getattr(bisect, name) for name in ("bisect", "bisect_left")},
    "bisect.bisect_right": bisect.bisect_right,
    "datetime.MINYEAR": datetime.MINYEAR,
    "datetime.MAXYEAR": datetime.MAXYEAR,
    "sys.maxsize": sys.maxsize,
    "typing.TYPE_CHECKING": False,
}


def external(name: str) -> Any:
    """The real object, if it is a constant or is pure, and else only its name."""
    name = name.replace("typing_extensions", "typing")
    return KNOWN.get(name, External(name))
