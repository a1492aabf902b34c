"""A spec that is no list of rules: for each value of each output, where it is allowed."""

from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from cegis.jobs.decisions.decider import (
    FREE,
    NOBODY,
    Choice,
    Decider,
    Origin,
    Outcomes,
    Partition,
    Split,
    add,
)
from cegis.jobs.decisions.recoding import Recoding
from cegis.logic.boxes import Box
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula
from cegis.logic.types import Value
from cegis.runtime.errors import InputError
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus

Allowed = Sequence[tuple[Value, Formula]]


@frozen(eq=False)
class FormulaDecider(Decider):
    signature: Signature
    outputs: tuple[Field, ...]
    allowed: tuple[Allowed, ...]  # by output
    assume: Formula
    origins: Sequence[tuple[Origin, Formula]] = ()  # the first that holds decides

    def split(self, sets: BoxSets, scope: Points, near: Sequence[Box] | None = None) -> Split:
        assumed = scope & sets.space.bits(self.assume)
        outcomes = [self._partition(sets, assumed, place) for place in range(len(self.outputs))]
        for partition in outcomes:
            add(partition, FREE, minus(scope, assumed))
        regions: dict[Origin, Points] = {}
        for origin, formula in self.origins:
            held = assumed & sets.space.bits(formula)
            add(regions, origin, held)
            assumed, scope = assumed ^ held, scope ^ held
        add(regions, NOBODY, scope)
        return Split(outcomes, regions)

    def _partition(self, sets: BoxSets, scope: Points, output: int) -> Partition:
        allowed = [(v, scope & sets.space.bits(where)) for v, where in self.allowed[output]]
        some, several, every = sets.empty, sets.empty, scope
        for _, points in allowed:
            several |= some & points
            some |= points
            every &= points
        partition: Partition = {}
        for value, points in allowed:
            add(partition, value, minus(points, several))
        add(partition, FREE, every & several)
        add(partition, Choice(frozenset()), minus(scope, some))
        if narrowed := minus(several, every):
            field = self.outputs[output]
            if len(allowed) < field.type.count:  # the values at hand only stand for the others
                raise InputError(f"the spec allows ranges of values for `{field}`; use verify")
            partition |= _choices(sets, narrowed, allowed)
        return partition

    def at(self, sets: BoxSets, split: Split, point: int) -> tuple[Origin, Outcomes]:
        single = sets.space.single(point)
        origin, *outcomes = (
            next(key for key, points in parts.items() if points & single)
            for parts in (split.regions, *split.outcomes)
        )
        return origin, tuple(outcomes)

    def over(self, recoding: Recoding) -> "FormulaDecider":
        pairs = [*(pair for allowed in self.allowed for pair in allowed), *self.origins]
        old = [self.assume, *(formula for _, formula in pairs)]
        new = dict(zip(old, recoding.formulas(old), strict=True))
        return FormulaDecider(
            recoding.joint,
            self.outputs,
            tuple([(value, new[where]) for value, where in allowed] for allowed in self.allowed),
            new[self.assume] & recoding.known,
            [(origin, new[where]) for origin, where in self.origins],
        )

    def giving(
        self, places: Sequence[int], renamed: Sequence[Mapping[Value, Value]]
    ) -> "FormulaDecider":
        allowed = tuple(
            [(names.get(value, value), where) for value, where in self.allowed[place]]
            for place, names in zip(places, renamed, strict=True)
        )
        return evolve(self, outputs=tuple(self.outputs[p] for p in places), allowed=allowed)

    def values(self, output: int) -> list[Value]:
        return [value for value, _ in self.allowed[output]]


def _choices(sets: BoxSets, scope: Points, allowed: Sequence[tuple[Value, Points]]) -> Partition:
    """The scope, divided by the set of values that is allowed."""
    parts: dict[frozenset[Value], Points] = {frozenset(): scope}
    for value, where in allowed:
        finer: dict[frozenset[Value], Points] = {}
        for values, points in parts.items():
            sets.spend(4)
            add(finer, values | {value}, points & where)
            add(finer, values, minus(points, where))
        parts = finer
    return {Choice(values): points for values, points in parts.items()}
