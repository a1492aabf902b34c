"""Two outcomes that are different expressions may still be equal. Only a value shows otherwise."""

from collections.abc import Mapping
from contextlib import suppress

from cegis.formats.dmn.cases import Conditions, only
from cegis.formats.dmn.expressions import Scope
from cegis.formats.feel.fields import constant_at, constant_of
from cegis.formats.feel.terms import NULL, Term, is_constant, names_in, number, plain
from cegis.logic.fields import Signature
from cegis.logic.types import Value, null_code, without_null
from cegis.runtime.errors import InputError

_TRIALS = (100, 1, 7919, 0, -3)  # for the first input that is no field; the others get more


def telling_apart(
    terms: Mapping[Value, Term], one: Value, other: Value, signature: Signature, point: int
) -> dict[str, Value] | None:
    """Values of the inputs that are no fields, with which the two outcomes differ at the point."""
    sides = [terms.get(value) or constant_of(value) for value in (one, other)]
    if all(map(is_constant, sides)):
        return {}
    known = {}
    for field, code in zip(signature, signature.codes(point), strict=True):
        null, base = null_code(field.type), without_null(field.type)
        place = code - (null is not None and code > null)
        known[field.name] = only(NULL if code == null else constant_at(base, place))
    names = dict.fromkeys(name for side in sides for name in names_in(side))
    free = [name for name in names if name not in known]
    for trial in _TRIALS if free else _TRIALS[:1]:
        chosen = {name: number(trial + 13 * place) for place, name in enumerate(free)}
        scope = Scope(Conditions(""), known | {n: only(c) for n, c in chosen.items()}, {})
        with suppress(InputError):
            results = [term for side in sides for term in scope.value(side)]
            if len(results) == 2 and all(map(is_constant, results)) and len(set(results)) == 2:
                return {name: plain(constant) for name, constant in chosen.items()}
    return None
