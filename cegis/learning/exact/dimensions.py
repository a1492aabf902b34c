"""The VC, Littlestone and self-directed dimensions, as tests of "is it at least d?"

None exceeds log2 of the class's size, which also bounds the recursion here.
"""

from collections.abc import Iterator

from cegis.learning.concepts.concept_class import ConceptClass
from cegis.runtime.budget import UNLIMITED, Budget


class Dimensions:
    def __init__(self, concepts: ConceptClass, budget: Budget = UNLIMITED) -> None:
        self._all, self._budget = concepts.everything, budget
        self._columns = list(dict.fromkeys(min(sides) for sides in concepts.labelling))
        self._littlestone: dict[tuple[int, int], bool] = {}
        self._self_directed: dict[tuple[int, int], bool] = {}

    def at_least(self, dimension: str, value: int) -> bool:
        if dimension == "vcd":
            return self._shatters([self._all], 0, value)
        if dimension == "ldim":
            return self._has_tree(self._all, value)
        return self._forces_mistakes(self._all, value)

    def _shatters(self, cells: list[int], start: int, more: int) -> bool:
        """Whether `more` points, from `start` on, together split every cell in all ways."""
        if not more:
            return True
        self._budget.check()
        needed = 1 << (more - 1)
        for index in range(start, len(self._columns) - more + 1):
            column = self._columns[index]
            halves = [half for cell in cells for half in (cell & column, cell & ~column)]
            roomy = min(map(int.bit_count, halves)) >= needed
            if roomy and self._shatters(halves, index + 1, more - 1):
                return True
        return False

    def _splits(self, space: int) -> Iterator[tuple[int, int]]:
        """The ways in which a point divides these concepts, smaller part first."""
        self._budget.check()
        parts = {min(space & c, space & ~c, key=int.bit_count) for c in self._columns} - {0}
        return ((part, space ^ part) for part in sorted(parts, key=int.bit_count))

    def _has_tree(self, space: int, depth: int) -> bool:
        if not depth or space.bit_count() < 1 << depth:
            return not depth
        if (space, depth) not in self._littlestone:
            self._littlestone[space, depth] = any(
                self._has_tree(small, depth - 1) and self._has_tree(large, depth - 1)
                for small, large in self._splits(space)
            )
        return self._littlestone[space, depth]

    def _forces_mistakes(self, space: int, mistakes: int) -> bool:
        """A guess is safe if being wrong leaves too little to force the other mistakes.

        A subset is never harder, so safe guesses are made in any order and never taken back.
        """
        if not mistakes:
            return True
        key = space, mistakes
        while key not in self._self_directed:
            before = space
            for parts in self._splits(space):
                for part in parts:
                    wrong = part & space
                    if 0 < wrong < space and not self._forces_mistakes(wrong, mistakes - 1):
                        space ^= wrong
            too_few = space.bit_count() < 1 << mistakes
            if too_few or space == before:
                self._self_directed[key] = not too_few
        return self._self_directed[key]
