"""Which changes the user asks about."""

from collections.abc import Iterator
from contextlib import suppress

from cegis.formats.tables.columns import among
from cegis.formats.text import shown
from cegis.jobs.decisions.decider import Choice, Outcome, outcome_text
from cegis.jobs.diff.pairing import Pair
from cegis.logic.types import Value, exact
from cegis.runtime.errors import InputError

Wanted = tuple[int, Value]  # an output, and one of its values


def wanted_outcomes(pair: Pair, given: object, flag: str) -> list[Wanted]:
    """Each is VALUE or OUTPUT=VALUE. One that cannot occur is refused, or a typo would pass."""
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    wanted = []
    for item in items:
        found = list(_meanings(pair, item))
        if not found:
            known = (outcome_text(v) for o in range(len(pair.outputs)) for v in _values(pair, o))
            choices = among(list(dict.fromkeys(known)))
            raise InputError(f"{flag}: neither side has the outcome {shown(str(item))}{choices}")
        wanted += found
    return wanted


def _meanings(pair: Pair, item: Value) -> Iterator[Wanted]:
    for output, name in enumerate(pair.outputs):
        for word in dict.fromkeys([str(item), str(item).removeprefix(f"{name}=")]):
            for value in _values(pair, output):
                if _is_spelled(value, word):
                    yield output, value


def _values(pair: Pair, output: int) -> list[Value]:
    declared = [getattr(side.outputs[output].type, "values", ()) for side in (pair.old, pair.new)]
    used = [*pair.old.values(output), *pair.new.values(output)]
    return list(dict.fromkeys([*used, *declared[0], *declared[1], None]))


def _is_spelled(value: Value, word: str) -> bool:
    if word.casefold() in (str(value).casefold(), outcome_text(value).casefold()):
        return True
    if isinstance(value, bool):
        return word.lower() in (("1", "yes", "y") if value else ("0", "no", "n"))
    with suppress(InputError):
        return exact(value) == exact(word)
    return False


def may_be(outcome: Outcome, value: Value) -> bool:
    """An output that is left free may take any value."""
    if isinstance(outcome, Choice):
        return outcome.values is None or value in outcome.values
    return bool(outcome == value)
