"""Text that is normalised before it is compared, as in `country.strip().upper() == "US"`.

The normalised text is an input of its own, named `upper(strip(country))`. That is exact so long as
the code looks at a parameter in only one form, and it keeps a table honest about what it tests.
"""

import re

NORMALISERS = ("lower", "upper", "casefold", "strip", "lstrip", "rstrip")
_DERIVED = re.compile(rf"({'|'.join(NORMALISERS)})\((.+)\)")


def parameter_of(name: str) -> str:
    """The input that this one is made from, or else the name itself."""
    while match := _DERIVED.fullmatch(name):
        name = match[2]
    return name


def normalised_as(name: str, text: str) -> str:
    """The value of this input, where its parameter is the text."""
    match = _DERIVED.fullmatch(name)
    return text if match is None else str(getattr(normalised_as(match[2], text), match[1])())
