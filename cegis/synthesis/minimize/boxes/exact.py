"""Decide by SAT whether a list of so many rules fits the labels, over all constants.

The solver sees a sample of the points, which grows by those that its lists get wrong. It chooses
which of the sample's values a test holds, in any way that some test of the class could. So "no
list fits the sample" is a proof for the whole function, whatever its thresholds may be.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, pairwise
from random import Random

from cegis.logic.boxes import Kind
from cegis.solvers.sat import TOP, Sat, Undecided
from cegis.synthesis.minimize.boxes.geometry import box_around, box_at
from cegis.synthesis.minimize.boxes.labels import Codes, Draft, Sample, Shape
from cegis.synthesis.minimize.boxes.sets import Avoided, LabelledSets, minus
from cegis.synthesis.minimize.effort import TooLarge

_CONFLICT = 100  # the effort of one


class _Choice:
    """The unknown test of one rule on one field."""

    def __init__(self, sat: Sat, kind: Kind, width: int) -> None:
        self.sat, self.kind, self.is_used = sat, kind, sat.new()
        self._holds: dict[int, int] = {}
        self._ends: list[tuple[int, int, int]] = []  # code, "starts by it", "reaches it"
        places = range(width if kind in ("prefix", "pattern") else 0)
        self._digits = [(sat.new(), sat.new()) for _ in places]  # "may be 0", "may be 1"
        for lower, higher in pairwise(self._digits if kind == "prefix" else ()):
            for digit in lower:
                sat.add([-higher[0], -higher[1], digit])

    def holds(self, code: int) -> int:
        if code not in self._holds:
            self._holds[code] = self._encode(code)
            self.sat.add([self.is_used, self._holds[code]])
        return self._holds[code]

    def _encode(self, code: int) -> int:
        sat = self.sat
        if self.kind == "set":
            return sat.new()
        if self.kind != "interval":
            return sat.all_of(pair[code >> place & 1] for place, pair in enumerate(self._digits))
        entry = code, sat.new(), sat.new()
        self._ends.insert(at := bisect_left(self._ends, entry), entry)
        for lower, higher in pairwise(self._ends[max(at - 1, 0) : at + 2]):
            sat.add([-lower[1], higher[1]])
            sat.add([-higher[2], lower[2]])
        return sat.both(entry[1], entry[2])


class Template:
    """The lists of at most `size` rules. Each call of `fit` adds to the sample.

    The first slots go to the rules that serve the witnesses, and the order is an unknown of its
    own. Otherwise the solver would refute each of their permutations in turn.
    """

    def __init__(
        self,
        sets: LabelledSets,
        shape: Shape,
        kinds: Sequence[Kind],
        size: int,
        sample: Sample,
        witnesses: Sequence[Sample] = (),
    ) -> None:
        self.sets, self.sample, self.rng = sets, sample, Random(size)
        self.sat = sat = Sat(sets.effort.budget)
        self.tests = [
            [_Choice(sat, kind, type.width) for kind, type in zip(kinds, sets.types, strict=True)]
            for _ in range(size)
        ]
        self.is_present = [sat.new() for _ in range(size)]
        self.outcomes = [self._one_of(shape.outcomes) for _ in range(size)]
        self.default = self._one_of(shape.defaults)
        self.before = self._order(size, len(witnesses)) if len(shape.outcomes) > 1 else {}
        self.deciding: dict[Codes, list[int]] = {}
        for earlier, later in pairwise(self.is_present):
            sat.add([earlier, -later])
        if shape.width is not None:
            for tests in self.tests:
                sat.add([sat.at_most(shape.width, [test.is_used for test in tests])])
        for slot, witness in enumerate(witnesses):
            sample.update(witness)
            sat.add([self._holds(slot, codes) for codes in witness])
            for codes, label in witness.items():
                sat.add([-self._holds(slot, codes), self.outcomes[slot].get(label, -TOP)])

    def _one_of(self, codes: Sequence[int]) -> dict[int, int]:
        chosen = {code: self.sat.new() if len(codes) > 1 else TOP for code in codes}
        self.sat.add(list(chosen.values()))
        self.sat.add([self.sat.at_most(1, list(chosen.values()))])
        return chosen

    def _order(self, size: int, movable: int) -> dict[tuple[int, int], int]:
        """Whether one slot comes before another. Those from `movable` on are in order."""
        before = {}
        for a, b in combinations(range(size), 2):
            before[a, b] = self.sat.new() if a < movable else TOP
            before[b, a] = -before[a, b]
        for a in range(movable):
            self.sets.effort.spend(2 * (size - a) ** 2)
            for b, c in combinations(range(a + 1, size), 2):
                self.sat.add([before[a, b], before[b, c], before[c, a]])
                self.sat.add([before[b, a], before[c, b], before[a, c]])
        return before

    def _holds(self, slot: int, codes: Codes) -> int:
        return self.sat.all_of(
            [self.is_present[slot], *map(_Choice.holds, self.tests[slot], codes)]
        )

    def _require(self, codes: Codes, label: int) -> None:
        """Some rule, or the default, is right at the point and before all that are wrong there."""
        sat, variables = self.sat, self.sat.variables
        holds = [self._holds(slot, codes) for slot in range(len(self.tests))]
        is_right = [outcome.get(label, -TOP) for outcome in self.outcomes]
        is_wrong = [sat.both(held, -right) for held, right in zip(holds, is_right, strict=True)]
        deciding, by_default = [sat.new() for _ in holds], sat.new()
        sat.add([*deciding, by_default])
        sat.add([-by_default, self.default.get(label, -TOP)])
        for slot, decides in enumerate(deciding):
            sat.add([-decides, holds[slot]])
            sat.add([-decides, is_right[slot]])
            sat.add([-by_default, -is_wrong[slot]])
        for (first, second), is_before in self.before.items():
            sat.add([-deciding[first], -is_wrong[second], is_before])
        self.deciding[codes] = [by_default, *deciding]
        self.sets.effort.spend(len(self.before) + 12 * (sat.variables - variables))

    def fit(self, most_tests: int | None = None) -> Draft | None:
        """A right list, or None, which is a proof.

        Raises TooLarge when the effort is spent, or the sample fits only with tests of a wider
        kind than the fields' own.
        """
        used = [test.is_used for tests in self.tests for test in tests]
        limits = [] if most_tests is None else [self.sat.at_most(most_tests, used)]
        while True:
            for codes, label in self.sample.items():
                if codes not in self.deciding:
                    self._require(codes, label)
            if not self._solve(limits):
                return None
            draft, mistakes = self._check(self._decode())
            if not mistakes:
                return draft
            if mistakes.keys() <= self.sample.keys():
                raise TooLarge
            self.sample.update(mistakes)

    def _solve(self, assumptions: list[int]) -> bool:
        sat, effort = self.sat, self.sets.effort
        while True:
            before = sat.conflicts
            verdict = None
            with suppress(Undecided):
                verdict = sat.solve(assumptions, conflicts=1)
            effort.spend((sat.conflicts - before) * _CONFLICT + sat.variables // 4)
            if verdict is not None:
                return verdict

    def _decode(self) -> Draft:
        """Each rule as the least box around the points that it decides."""
        model, types = self.sat.model(), self.sets.types

        def is_true(literal: int) -> bool:
            return model[abs(literal) - 1] == literal

        def chosen(options: dict[int, int]) -> int:
            return next(code for code, literal in options.items() if is_true(literal))

        decided: dict[int, list[Codes]] = {}
        for codes, deciding in self.deciding.items():
            place = next(place for place, literal in enumerate(deciding) if is_true(literal))
            if place:  # the first is the default's
                decided.setdefault(place - 1, []).append(codes)
        self.sets.effort.spend(len(self.deciding) * len(self.tests) // 4)
        earlier = Counter(later for (_, later), literal in self.before.items() if is_true(literal))
        rules = []
        for index in sorted(decided, key=earlier.__getitem__):
            box = box_around(types, decided[index])
            pairs = zip(box, self.tests[index], strict=True)
            box = tuple(test if is_true(choice.is_used) else None for test, choice in pairs)
            rules.append((box, chosen(self.outcomes[index])))
        return Draft(rules, chosen(self.default))

    def _check(self, draft: Draft) -> tuple[Draft, Sample]:
        """Grow the rules that are right so far, and find a mistake of each other one."""
        sets, left, rules, wrong = self.sets, self.sets.care, [], []
        for box, code in draft.rules:
            avoided = Avoided(sets, code, left)
            if held := avoided & sets.box(box):
                wrong.append(held)
            else:
                box = sets.widen(box, avoided, self.rng.sample(range(len(box)), len(box)))
            rules.append((box, code))
            left = minus(left, sets.box(box))
        wrong.append(sets.against(draft.default, left))
        picked = [sets.pick(points, self.rng) for points in wrong if points]
        mistakes = {tuple(codes): sets.label(box_at(sets.types, codes)) for codes in picked}
        return Draft(rules, draft.default), mistakes


def fits_at_any_size(sets: LabelledSets, shape: Shape, sample: Sample) -> bool:
    """Whether rules of the shape's width fit the sample. Taking any rule that is right on the
    points left can do no harm (Rivest 1987), and a rule may as well test for single values."""
    left, count, fields = dict(sample), -1, range(len(sets.types))
    width = len(fields) if shape.width is None else min(shape.width, len(fields))
    while len(left) != count:
        count = len(left)
        for tested in combinations(fields, width):
            if any(set(left.values()) <= {default} for default in shape.defaults):
                return True
            sets.effort.spend(len(left) * len(fields))
            groups: dict[tuple[int, ...], Sample] = {}
            for codes, label in left.items():
                groups.setdefault(tuple(codes[f] for f in tested), {})[codes] = label
            for group in groups.values():
                if len(labels := set(group.values())) == 1 and labels <= set(shape.outcomes):
                    for codes in group:
                        del left[codes]
    return False
