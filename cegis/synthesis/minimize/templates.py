"""Unknown programs of bounded size, as variables of a SAT solver."""

from collections.abc import Sequence

from cegis.logic.points import Cube
from cegis.solvers.sat import TOP, Sat


class _Terms:
    """Slots for terms. The slots in use come first, and the others hold no literal."""

    def __init__(self, sat: Sat, size: int, terms: int, width: int | None) -> None:
        self._sat = sat
        self.used = [sat.new() for _ in range(terms)]
        # _wants[slot][bit position][value]: the term needs that input to have that value.
        self._wants = [[(sat.new(), sat.new()) for _ in range(size)] for _ in range(terms)]
        self.literals: list[int] = []
        self._values: dict[int, int] = {}
        for slot, (used, wants) in enumerate(zip(self.used, self._wants, strict=True)):
            present = [sat.any_of(pair) for pair in wants]
            self.literals += present
            for (zero, one), either in zip(wants, present, strict=True):
                sat.add((-zero, -one))
                sat.add((-either, used))
            if slot:
                sat.add((-used, self.used[slot - 1]))
            if width is not None:
                sat.add([sat.at_most(width, present)])

    def _fires(self, point: int) -> list[int]:
        return [
            self._sat.all_of([used, *(-pair[~point >> i & 1] for i, pair in enumerate(wants))])
            for used, wants in zip(self.used, self._wants, strict=True)
        ]

    def _order(self, slot: int, unless: int = -TOP) -> None:
        """Break symmetry: a slot's literals come no later than the next slot's."""
        sat, tied = self._sat, -unless
        for mine, theirs in zip(self._wants[slot], self._wants[slot + 1], strict=True):
            for a, b in zip(mine, theirs, strict=True):
                sat.add((-tied, a, -b))
                still = sat.new()
                sat.add((-tied, a, still))
                sat.add((-tied, -b, still))
                tied = still

    def cubes(self, model: Sequence[int]) -> tuple[Cube, ...]:
        cubes = []
        for used, wants in zip(self.used, self._wants, strict=True):
            if model[used - 1] > 0:
                zeros, ones = (
                    sum(1 << i for i, pair in enumerate(wants) if model[pair[value] - 1] > 0)
                    for value in (0, 1)
                )
                cubes.append(Cube(zeros | ones, ones))
        return tuple(cubes)


class DnfTemplate(_Terms):
    """At most `terms` terms over `size` inputs."""

    def __init__(self, sat: Sat, size: int, terms: int, width: int | None) -> None:
        super().__init__(sat, size, terms, width)
        for slot in range(terms - 1):
            self._order(slot)

    def value(self, point: int) -> int:
        if point not in self._values:
            self._values[point] = self._sat.any_of(self._fires(point))
        return self._values[point]


class ListTemplate(_Terms):
    """A decision list of at most `rules` rules over `size` inputs."""

    def __init__(self, sat: Sat, size: int, rules: int, width: int | None) -> None:
        super().__init__(sat, size, rules, width)
        self._bits = [sat.new() for _ in range(rules + 1)]  # the last is the default
        for slot in range(rules - 1):
            self._order(slot, unless=sat.xor(self._bits[slot], self._bits[slot + 1]))

    def value(self, point: int) -> int:
        if point not in self._values:
            sat, value, unfired = self._sat, self._sat.new(), TOP
            for fires, bit in zip([*self._fires(point), TOP], self._bits, strict=True):
                sat.add((-unfired, -fires, -bit, value))
                sat.add((-unfired, -fires, bit, -value))
                unfired = sat.all_of((unfired, -fires))
            self._values[point] = value
        return self._values[point]

    def bits(self, model: Sequence[int]) -> list[bool]:
        """Each slot's output, then the default."""
        return [model[bit - 1] > 0 for bit in self._bits]
