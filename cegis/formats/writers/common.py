"""What all writers share: the version line, and names that a format can spell."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping

from cegis.formats.naming import Namer
from cegis.logic.programs import Program
from cegis.runtime.errors import InputError

Programs = Mapping[str, Program]
FORMAT_VERSION = 1
IDENTIFIER = r"[A-Za-z][A-Za-z0-9_]*"
_WORDS = {"<=": "_le_", "=?": "_missing", "=": "_is_"}


def banner(comment: str) -> str:
    return f"{comment} Written by cegis, format version {FORMAT_VERSION}."


def spellings(
    names: Iterable[str],
    legal: str = IDENTIFIER,
    reserved: Container[str] = (),
    taken: Iterable[str] = (),
) -> dict[str, str]:
    """Each name as it is, if it matches `legal`, or else as an identifier. All stay distinct."""

    def allowed(name: str) -> bool:
        return re.fullmatch(legal, name) is not None and name not in reserved

    names, namer = dict.fromkeys(names), Namer(taken)
    spelled = {name: name for name in names if allowed(name) and name not in namer.taken}
    namer.taken.update(spelled)
    for name in names:
        if name not in spelled:
            stem = identifier(name)
            spelled[name] = namer.fresh(stem if allowed(stem) else f"{stem}_")
    return {name: spelled[name] for name in names}


def identifier(name: str) -> str:
    text = re.sub("|".join(map(re.escape, _WORDS)), lambda match: _WORDS[match[0]], name)
    text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")
    return stem if stem[:1].isalpha() else f"n{stem}"


def checked_name(name: str, reserved: Container[str] = ()) -> str:
    """A name that the user chose is used as it is, or refused."""
    if not re.fullmatch(IDENTIFIER, name):
        raise InputError(f"the name {name!r} must be a letter, then letters, digits and _")
    if name in reserved:
        raise InputError(f"the name {name!r} is reserved in this language; choose another")
    return name


def function_names(
    programs: Programs, name: str | None, reserved: Container[str]
) -> dict[str, str]:
    """By output. A chosen name is that of the only function, or else the prefix of each."""
    if name is None:
        return spellings(programs, reserved=reserved)
    if len(programs) == 1:
        return dict.fromkeys(programs, checked_name(name, reserved))
    stems = [f"{checked_name(name)}_{output}" for output in programs]
    return dict(zip(programs, spellings(stems, reserved=reserved).values(), strict=True))


def lines_text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
