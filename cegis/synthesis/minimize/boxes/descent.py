"""Local search for a short list: descend by merging, shake the list, and descend again."""

from collections.abc import Callable, Iterator
from itertools import count
from random import Random

from cegis.synthesis.minimize.boxes.labels import Draft, Shape
from cegis.synthesis.minimize.boxes.merging import Precedence
from cegis.synthesis.minimize.boxes.passes import complete, tighten, widen
from cegis.synthesis.minimize.boxes.sets import LabelledSets

_NEW_FOR_DEFAULT = 30  # new rules, beyond which another default is given up
_TORN_OUT = 6  # rules at most, in one shake


def descend(sets: LabelledSets, draft: Draft, shape: Shape, reserve: int = 0) -> Draft:
    """A tightened list in which no two rules merge, unless less effort than `reserve` is left."""
    draft = tighten(sets, draft, shape)
    while sets.effort.left > reserve and (order := Precedence(sets, draft)).merge():
        draft = order.ordered()
        if sets.effort.left > reserve:
            draft = tighten(sets, draft, shape)
    return draft


def iterated_descent(
    sets: LabelledSets, draft: Draft, shape: Shape, rng: Random, is_allowed: Callable[[Draft], bool]
) -> Iterator[Draft | None]:
    """For each shake, the list that it leads to, or None if that is longer than the last."""
    defaults = [code for code in shape.defaults if code != draft.default]
    for turn in count():
        sets.space.tidy()
        size = len(draft.rules)
        shaken: Draft | None
        if turn % 2 == 0:
            shaken = widen(sets, Precedence(sets, draft).ordered(rng), rng)
        elif defaults:
            default = defaults.pop()
            kept = [rule for rule in draft.rules if rule[1] != default]
            shaken = complete(sets, kept, default, shape, rng, min(size + 2, _NEW_FOR_DEFAULT))
        else:
            torn = rng.sample(range(size), min(size, rng.randint(2, _TORN_OUT)))
            kept = [rule for index, rule in enumerate(draft.rules) if index not in torn]
            shaken = complete(sets, kept, draft.default, shape, rng, 2 * _TORN_OUT)
        if shaken is not None:
            shaken = descend(sets, shaken, shape)
        if shaken is not None and len(shaken.rules) <= size and is_allowed(shaken):
            draft = shaken
            yield draft
        else:
            yield None
