"""Ways to write a function with don't-cares as `g & h` or `g ^ h`, with g and h simpler.

This is bi-decomposition (Mishchenko, Steinbach and Perkowski, DAC 2001). Two inputs clash if they
cannot go to different sides; the sides are unions of the components of that graph.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from cegis.logic.points import lowest_one, ones_of
from cegis.synthesis.classes.grammar.space import Goal, Space
from cegis.synthesis.minimize.effort import Effort

DISJOINT, ONE_SHARED, MANY_SHARED, WEAK = range(4)
_MAX_BLOCKS = 8  # with more, not every union is tried
_GREEDY_SEEDS = 4  # pairs to grow sides from; each tests every input
_WEAK_INPUTS = 2  # weak splits always exist, so more would swamp the search


class Split(NamedTuple):
    """The masks of the inputs that g and h may use."""

    left: int
    right: int
    goal: Goal | None = None  # for g, in a weak split: one that need not take an input from h


class Splitter:
    """The splits of one goal, which depends only on the inputs of `mask`."""

    def __init__(self, space: Space, goal: Goal, mask: int, *, is_xor: bool) -> None:
        self._space, self._goal, self._mask, self._is_xor = space, goal, mask, is_xor
        self._inputs = list(ones_of(mask))
        self._clashes: dict[int, int] = {}
        self._halves: list[tuple[int, Goal, Goal]] = []
        self._splits: dict[int, list[Split]] = {}
        self._goals: dict[Split, list[Goal]] = {}

    def splits(self, tier: int, effort: Effort) -> list[Split]:
        if tier not in self._splits:
            if not self._clashes:
                effort.spend(len(self._inputs) ** 2 * self._space.step)
                self._clashes = self._find_clashes()
            if tier == WEAK:
                found = self._weak(effort)
            elif tier == MANY_SHARED:
                found = self._greedy(effort)
            else:
                shared = [0] if tier == DISJOINT else [1 << index for index in self._inputs]
                found = [split for common in shared for split in self._unions(common)]
            effort.spend(len(found) + len(self._inputs))
            self._splits[tier] = found
        return self._splits[tier]

    def left_goals(self, split: Split, effort: Effort) -> list[Goal]:
        """Goals for g, each of which leaves a possible h. Empty if the split does not work."""
        if split.goal:
            return [split.goal]
        if split not in self._goals:
            only_left, only_right = split.left & ~split.right, split.right & ~split.left
            solve = self._xor_goals if self._is_xor else self._and_goals
            self._goals[split] = solve(only_left, only_right, effort)
        return self._goals[split]

    def _find_clashes(self) -> dict[int, int]:
        (ones, zeros), axes = self._goal, self._space.axes
        clashes = dict.fromkeys(self._inputs, 0)
        marks: dict[int, Goal] = {}
        for index in self._inputs:
            shift, low = axes[index]
            if self._is_xor:  # where flipping the input changes the value, and where it does not
                flips = (ones >> shift & zeros | zeros >> shift & ones) & low
                marks[index] = flips, (ones >> shift & ones | zeros >> shift & zeros) & low
            else:  # the zeros that have a one across this input
                marks[index] = self._space.spread(ones, 1 << index) & zeros, 0
        for a, b in combinations(self._inputs, 2):
            if self._is_xor:
                (flips, stays), (shift, low) = marks[a], axes[b]
                clashing = (flips >> shift & stays | stays >> shift & flips) & low
            else:
                clashing = marks[a][0] & marks[b][0]
            if clashing:
                clashes[a] |= 1 << b
                clashes[b] |= 1 << a
        return clashes

    def _unions(self, shared: int) -> Iterator[Split]:
        blocks, rest = [], self._mask & ~shared
        while rest:
            block = front = rest & -rest
            while front:
                index = front.bit_length() - 1
                added = self._clashes[index] & rest & ~block
                block, front = block | added, (front ^ 1 << index) | added
            blocks.append(block)
            rest ^= block
        if len(blocks) <= (_MAX_BLOCKS // 2 if shared else _MAX_BLOCKS):
            sides = [0]
            for block in blocks:
                sides += [side | block for side in sides]
            sides = sides[1:-1]
        else:
            sides = [*blocks, *(sum(blocks[:end]) for end in range(2, len(blocks) - 1))]
            sides += [self._mask ^ shared ^ side for side in sides]
        return (Split(side | shared, self._mask ^ side) for side in sides)

    def _greedy(self, effort: Effort) -> list[Split]:
        """From a pair that does not clash, give each side all the inputs that it can keep."""
        solve = self._xor_goals if self._is_xor else self._and_goals
        order = sorted(self._inputs, key=lambda index: self._clashes[index].bit_count())
        seeds = ((a, b) for a, b in combinations(order, 2) if not self._clashes[a] >> b & 1)
        found: dict[Split, None] = {}
        for a, b in islice(seeds, _GREEDY_SEEDS):
            small, large = 1 << a, 1 << b
            for index in order:
                if index not in (a, b):
                    for one, other in ((small | 1 << index, large), (large | 1 << index, small)):
                        if not self._clashes[index] & other and solve(one, other, effort):
                            small, large = sorted((one, other), key=int.bit_count)
                            break
            found[Split(self._mask ^ large, self._mask ^ small)] = None
            found[Split(self._mask ^ small, self._mask ^ large)] = None
        return list(found)

    def halves(self, effort: Effort) -> list[tuple[int, Goal, Goal]]:
        """Each input with the goal where it is 0 and where it is 1, simplest halves first."""
        if not self._halves:
            space, (ones, zeros), ranked = self._space, self._goal, []
            effort.spend(len(self._inputs) ** 2 * space.step)
            for index in self._inputs:
                low, high = (
                    (ones & h, zeros & h) for h in (space.axes[index][1], space.columns[index])
                )
                needs = space.essential(*low).bit_count() + space.essential(*high).bit_count()
                mixed = sum(min(one.bit_count(), zero.bit_count()) for one, zero in (low, high))
                ranked.append((needs, mixed, index, low, high))
            self._halves = [entry[2:] for entry in sorted(ranked)]
        return self._halves

    def _weak(self, effort: Effort) -> list[Split]:
        """Let g be right on one value of an input (Shannon, Davio), or else at one more zero."""
        ones, zeros = self._goal
        goals: list[Goal] = []
        for _, *halves in self.halves(effort):
            is_progress = all(zero and (one or not self._is_xor) for one, zero in halves)
            if is_progress and len(goals) < 2 * _WEAK_INPUTS:
                halves.sort(key=lambda half: self._space.essential(*half).bit_count())
                goals += [(one if self._is_xor else ones, zero) for one, zero in halves]
        if not self._is_xor and zeros.bit_count() > 1:
            goals.append((ones, zeros & -zeros))
        return [Split(self._mask, self._mask, goal) for goal in goals]

    def _and_goals(self, only_left: int, only_right: int, effort: Effort) -> list[Goal]:
        spread, (ones, zeros) = self._space.spread, self._goal
        effort.spend(len(self._inputs) * self._space.step)
        left_ones, left_zeros = spread(ones, only_right), zeros & spread(ones, only_left)
        return [] if left_ones & left_zeros else [(left_ones, left_zeros)]

    def _xor_goals(self, only_left: int, only_right: int, effort: Effort) -> list[Goal]:
        """Where h is 0 is a free choice: try at its inputs all 0, and all 1."""
        goals: dict[Goal, None] = {}
        for value in (False, True) if only_left | only_right != self._mask else (False,):
            goal = self._propagate(only_left, only_right, value, effort)
            if goal is None:
                break
            goals |= {goal: None, goal[::-1]: None}
        return list(goals)

    def _propagate(
        self, only_left: int, only_right: int, value: bool, effort: Effort
    ) -> Goal | None:
        """Set h to 0 on a slice. That fixes g where the goal cares, which fixes more of h."""
        space, (ones, zeros) = self._space, self._goal
        spread, care = space.spread, ones | zeros
        g1 = g0 = h1 = 0
        h0 = spread(space.where(only_right, value) & care, only_left)
        while True:
            effort.spend((2 + len(self._inputs)) * space.step)
            g1 |= spread(ones & h0 | zeros & h1, only_right)
            g0 |= spread(zeros & h0 | ones & h1, only_right)
            known = h0 | h1
            h1 |= spread(ones & g0 | zeros & g1, only_left)
            h0 |= spread(zeros & g0 | ones & g1, only_left)
            if g1 & g0 or h1 & h0:
                return None
            if h0 | h1 == known:
                if not (rest := care & ~known):
                    return g1, g0
                next_slice = spread(1 << lowest_one(rest), space.mask ^ only_right)
                h0 |= spread(rest & next_slice, only_left)
