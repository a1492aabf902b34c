"""Keep names distinct, and carry awkward ones through formats that cannot spell them."""

import json
import re
from collections.abc import Iterable, Sequence

from cegis.formats.text import shown

_RENAMED = re.compile(r'^# name: (\S+) is (".*")[^\S\n]*$', re.MULTILINE)


class Namer:
    """Hands out each name once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)
        self._tried: dict[str, int] = {}

    def fresh(self, stem: str) -> str:
        name = stem
        while name in self.taken:
            self._tried[stem] = self._tried.get(stem, 1) + 1
            name = f"{stem}_{self._tried[stem]}"
        self.taken.add(name)
        return name


def complete_names(
    given: Sequence[str | None], prefix: str, warnings: list[str]
) -> tuple[str, ...]:
    """Distinct names: the given ones where possible, and the prefix with the index for a gap."""
    namer = Namer(filter(None, given))
    names: dict[str, None] = {}
    repeated = []
    for index, name in enumerate(given):
        if name in names:
            old, name = name, namer.fresh(str(name))
            repeated.append((old, name))
        names[name or namer.fresh(f"{prefix}{index}")] = None
    if repeated:
        old, new = repeated[0]
        warnings.append(f"names repeat, so a later {shown(str(old))} is called {shown(new)}")
    return tuple(names)


def renaming_comments(pairs: Iterable[tuple[str, str]], comment: str = "#") -> list[str]:
    """A line for each (name, how it is written) pair that differs."""
    changed = [(old, new) for old, new in pairs if old != new]
    return [f"{comment} name: {new} is {json.dumps(old)}" for old, new in changed]


def original_names(text: str) -> dict[str, str]:
    """What `renaming_comments` recorded, by written name."""
    names = {}
    for written, quoted in _RENAMED.findall(text):
        try:
            names[written] = json.loads(quoted).encode().decode() or written
        except ValueError:
            continue  # someone else's comment
    return names
