"""Fill the templates. Everything that is put in is escaped, so a user's text stays text."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cegis.runtime.version import __version__

# XML forbids these even when escaped.
_UNPRINTABLE = dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - {9, 10}, "\ufffd")


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(template: str, **values: Any) -> bytes:
    text = _environment().get_template(template).render(version=__version__, **values)
    return text.translate(_UNPRINTABLE).encode(errors="replace")
