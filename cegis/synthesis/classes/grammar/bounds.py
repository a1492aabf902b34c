"""How large a derivation must be in order to mention some inputs at all.

Inputs that the grammar treats alike form a class, and only the count from each class matters.
Merging classes only lowers the bounds, so it is safe when there are too many.
"""

import math
from itertools import product

from cegis.logic.points import ones_of
from cegis.synthesis.classes.grammar.productions import Productions

_MAX_WORK = 400_000  # additions, a fraction of a second; past it, classes are merged
_MAX_COUNTED = 200  # inputs of one class


class Bounds:
    def __init__(self, productions: Productions) -> None:
        # Productions are cut down to two parts at most. An input within one is a part of size 0.
        self._size = len(productions.of)
        self._leaves: list[tuple[int, int, int]] = []  # head, cost, mask of one input or none
        self._pairs: set[tuple[int, int, int, int]] = set()  # head, cost, two parts
        nothing = self._part(0)
        for head in productions.reached:
            for production in productions.of[head]:
                if not production.holes and production.inputs.bit_count() < 2:
                    self._leaves.append((head, production.cost, production.inputs))
                    continue
                parts = [
                    *production.holes,
                    *(self._part(1 << i) for i in ones_of(production.inputs)),
                ]
                while len(parts) > 2:
                    self._pairs.add((self._size, 0, parts.pop(), parts.pop()))
                    parts.append(self._size)
                    self._size += 1
                self._pairs.add((head, production.cost, *[*parts, nothing][:2]))  # type: ignore[arg-type]
        self._nothing = nothing
        self._order = sorted(self._pairs, key=lambda pair: self._rank(productions, pair[0]))
        self._classes = self._input_classes(len(productions.inputs))
        self._by_counts: dict[tuple[int, ...], list[float]] = {}
        self._by_mask: dict[int, list[float]] = {}

    def __getitem__(self, mask: int) -> list[float]:
        """For each nonterminal, a size below which no derivation has all these inputs."""
        bounds = self._by_mask.get(mask)
        if bounds is None:
            counts = [min(_MAX_COUNTED, (mask & members).bit_count()) for members in self._classes]
            if tuple(counts) not in self._by_counts:
                for fewer in product(*(range(count + 1) for count in counts)):
                    if fewer not in self._by_counts:
                        self._by_counts[fewer] = self._compute(fewer)
            bounds = self._by_mask[mask] = self._by_counts[tuple(counts)]
        return bounds

    def _part(self, mask: int) -> int:
        self._leaves.append((self._size, 0, mask))
        self._size += 1
        return self._size - 1

    @staticmethod
    def _rank(productions: Productions, head: int) -> int:
        """Lower nonterminals come first, so that few sweeps are needed."""
        return (
            (productions.below[head] | 1 << head).bit_count() if head < len(productions.of) else 0
        )

    def _input_classes(self, inputs: int) -> list[int]:
        places: list[set[tuple[int, int]]] = [set() for _ in range(inputs)]
        for head, cost, mask in self._leaves:
            if mask:
                places[mask.bit_length() - 1].add((head, cost))
        members: dict[frozenset[tuple[int, int]], int] = {}
        for index, place in enumerate(map(frozenset, places)):
            members[place] = members.get(place, 0) | 1 << index
        classes = list(members.values())
        while len(classes) > 1 and self._work(classes) > _MAX_WORK:
            classes = [sum(classes[at : at + 2]) for at in range(0, len(classes), 2)]
        return classes

    def _work(self, classes: list[int]) -> int:
        counts = [min(_MAX_COUNTED, members.bit_count()) for members in classes]
        return len(self._pairs) * math.prod(math.comb(count + 2, 2) for count in counts)

    def _compute(self, counts: tuple[int, ...]) -> list[float]:
        bounds, total = [math.inf] * self._size, sum(counts)
        wanted = self._classes[counts.index(1)] if total == 1 else 0
        for head, cost, mask in self._leaves:
            if not total or mask & wanted:
                bounds[head] = min(bounds[head], cost)
        # The ways to share the inputs between two parts pair up from both ends of this list.
        shares = list(product(*(range(count + 1) for count in counts)))
        inner = [self._by_counts[share] for share in shares[1:-1]]
        if inner:
            for head, cost, left, right in self._order:
                if right != self._nothing:
                    least = min(
                        [a[left] + b[right] for a, b in zip(inner, inner[::-1], strict=True)]
                    )
                    bounds[head] = min(bounds[head], cost + least)
        empty, changed = self._by_counts.get(shares[0], bounds), True
        while changed:
            changed = False
            for head, cost, left, right in self._order:
                size = cost + min(bounds[left] + empty[right], empty[left] + bounds[right])
                if size < bounds[head]:
                    bounds[head], changed = size, True
        return bounds
