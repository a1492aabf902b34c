"""Tests and values whose constants are variables of a SAT solver."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, pairwise

from cegis.logic.boxes import Test
from cegis.logic.points import Cube
from cegis.solvers.sat import TOP, Sat
from cegis.synthesis.edits.parts import Measure, NewTest, Shape

Model = Callable[[int], bool]  # the value of a literal
_PAIRWISE = 6  # up to here, a clause for each pair is fewer than a ladder needs


def at_most_one(sat: Sat, literals: Iterable[int], unless: int = -TOP) -> None:
    listed = list(literals)
    if len(listed) <= _PAIRWISE:
        for one, other in combinations(listed, 2):
            sat.add((unless, -one, -other))
        return
    seen = -TOP
    for literal in listed:
        sat.add((unless, -seen, -literal))
        seen = -sat.both(-seen, -literal)


def constant(code: int, width: int) -> list[int]:
    return [TOP if code >> place & 1 else -TOP for place in reversed(range(width))]


def number(bits: Sequence[int], model: Model) -> int:
    return sum(model(bit) << place for place, bit in enumerate(reversed(bits)))


def unknown_code(sat: Sat, count: int, width: int) -> list[int]:
    bits = [sat.new() for _ in range(width)]
    sat.add([_at_most(sat, bits, constant(count - 1, width))])
    return bits


def _at_most(sat: Sat, left: Sequence[int], right: Sequence[int]) -> int:
    holds = TOP
    for a, b in zip(reversed(left), reversed(right), strict=True):
        if abs(a) == TOP != abs(b):
            holds = sat.both(holds, b) if a == TOP else -sat.both(-holds, -b)
        elif abs(b) == TOP != abs(a):
            holds = -sat.both(-holds, a) if b == TOP else sat.both(holds, -a)
        else:
            holds = sat.any_of([sat.both(-a, b), sat.both(-sat.xor(a, b), holds)])
    return holds


class _Set:
    def __init__(self, sat: Sat, measure: Measure, shape: Shape | None) -> None:
        self._has = [sat.new() for _ in range(measure.type.count)]
        sat.add(self._has)
        if shape and shape.single:
            at_most_one(sat, self._has)
        elif not shape:
            sat.add([-literal for literal in self._has])

    def holds(self, code: int) -> int:
        return self._has[code]

    def decode(self, model: Model) -> Test:
        return Test.of((code, code) for code, literal in enumerate(self._has) if model(literal))


class _Span:
    def __init__(self, sat: Sat, measure: Measure, shape: Shape | None) -> None:
        type, self._sat = measure.type, sat

        def end(fixed: int | None) -> list[int]:
            if fixed is not None:
                return constant(fixed, type.width)
            bits = unknown_code(sat, type.count, type.width)
            if shape and not shape.is_cell and type.is_dense:
                sat.add([-bits[-1]])  # only even codes are constants, and neither end is one
                sat.add(bits)
                sat.add([_at_most(sat, bits, constant(type.count - 2, type.width))])
            return bits

        self._low = end(shape.low if shape else None)
        self._high = self._low if shape and shape.single else end(shape.high if shape else None)
        sat.add([_at_most(sat, self._low, self._high)])
        if type.is_dense:
            # No constant parts an end of "any number" from the code beside it.
            for end_code, beside in ((0, 1), (type.count - 1, type.count - 2)):
                sat.add([-sat.xor(self.holds(end_code), self.holds(beside))])

    def holds(self, code: int) -> int:
        sat, bits = self._sat, constant(code, len(self._low))
        return sat.both(_at_most(sat, self._low, bits), _at_most(sat, bits, self._high))

    def decode(self, model: Model) -> Test:
        return Test.of([(number(self._low, model), number(self._high, model))])


class _Pattern:
    def __init__(self, sat: Sat, measure: Measure, _: Shape | None) -> None:
        self._sat = sat
        self._needs = [(sat.new(), sat.new()) for _ in measure.bits]  # a 0 there, and a 1
        for zero, one in self._needs:
            sat.add((-zero, -one))
        if measure.kind == "prefix":
            for before, after in pairwise(self._needs):
                for literal in after:
                    sat.add((-literal, *before))

    def holds(self, code: int) -> int:
        needs = enumerate(reversed(self._needs))
        return self._sat.all_of(-pair[1 - (code >> place & 1)] for place, pair in needs)

    def decode(self, model: Model) -> Test:
        zeros, ones = (number(bits, model) for bits in zip(*self._needs, strict=True))
        return Test((), (Cube(zeros | ones, ones),))


_KINDS: dict[str, type[_Set | _Span | _Pattern]]
_KINDS = {"set": _Set, "interval": _Span, "prefix": _Pattern, "pattern": _Pattern}


class UnknownTest:
    """Any `NewTest` on these measures. It looks at one at most, unless `is_rule` is true."""

    def __init__(self, sat: Sat, measures: Sequence[Measure], shape: Shape | None = None) -> None:
        self._sat, self.shape = sat, shape
        self.negated, self.is_rule = sat.new(), sat.new()
        self.on = {measure: sat.new() for measure in measures}
        self._tests = {m: _KINDS[m.kind](sat, m, shape) for m in measures}
        self._passes: dict[tuple[Measure, int], int] = {}
        at_most_one(sat, self.on.values(), unless=self.is_rule)
        for measure, on in self.on.items():
            if measure.kind == "set" and not shape:  # its negation is another set
                sat.add((self.is_rule, -on, -self.negated))

    def holds(self, codes: Mapping[Measure, int]) -> int:
        sat, passes = self._sat, self._passes
        keys = [(measure, codes[measure]) for measure in self.on]
        for key in keys:
            if key not in passes:
                passes[key] = -sat.both(self.on[key[0]], -self._tests[key[0]].holds(key[1]))
        return sat.xor(sat.all_of(passes[key] for key in keys), self.negated)

    def decode(self, model: Model) -> NewTest:
        tests = {m: self._tests[m].decode(model) for m, on in self.on.items() if model(on)}
        return NewTest(tests, model(self.negated))
