"""Searches on a few of the goal's points. What cannot be met there cannot be met at all."""

from collections.abc import Iterator

from cegis.logic.bitsets import evaluate
from cegis.logic.points import lowest_one, ones_of
from cegis.logic.terms import Term
from cegis.runtime.budget import Stopped
from cegis.solvers.sat import Sat
from cegis.synthesis.classes.grammar.bank import Bank
from cegis.synthesis.classes.grammar.productions import Node
from cegis.synthesis.classes.grammar.space import Goal, Space, gather
from cegis.synthesis.classes.grammar.template import GrammarTemplate
from cegis.synthesis.minimize.effort import Effort, TooLarge

_STEPS_A_CONFLICT = 25  # a step is about a microsecond
_STEPS_A_SLOT = 25  # for one point


def enumerate_on_witnesses(space: Space, goal: Goal, effort: Effort) -> Node | None:
    """Enumerate modulo the points that earlier finds got wrong. None: the functions closed."""

    def meeting(points: list[int]) -> Node | None:
        effort.spend(len(space.columns) * len(points) * space.step + 10 * len(space.usable))
        ones, zeros = (gather(side, points) for side in goal)
        return Bank(space.part(points)).close_in(0, ones, zeros, effort)

    # Grammars that lack negation or a constant mostly fail on a single pair of points.
    if not all(map(meeting, _telling_pairs(space, goal))):
        return None
    points: list[int] = []
    while node := meeting(points):
        node = space.rebuilt(node)
        wrong = node.bits & (goal[0] | goal[1]) ^ goal[0]
        if not wrong:
            return node
        new = space.lightest(wrong)
        opposed = [old for old in points if (goal[0] >> old ^ goal[0] >> new) & 1]
        if not all(meeting([old, new]) for old in opposed):
            break
        points.append(new)
    return None


def _telling_pairs(space: Space, goal: Goal) -> Iterator[list[int]]:
    ones, zeros = goal
    if care := ones | zeros:
        yield [lowest_one(care), care.bit_length() - 1]
    for shift, low in space.axes.values():
        for edges in (ones & zeros >> shift & low, zeros & ones >> shift & low):
            if edges:
                yield [lowest_one(edges), lowest_one(edges) + shift]


class SatSearch:
    """A template that gains a point whenever its model errs. Labels are assumptions."""

    def __init__(self, space: Space, size: float, effort: Effort) -> None:
        self._space, self.size, self._sat = space, size, Sat(effort.budget)
        self._template = GrammarTemplate.of(space.productions, self._sat, size)
        self._mentions = self._template.mentions() if self._template else {}
        self._values: dict[int, int] = {}  # by the point's place in the space

    def solve(self, goal: Goal, effort: Effort) -> Term | None:
        """None proves that no derivation of at most `size` nodes meets the goal."""
        sat, template, (ones, zeros) = self._sat, self._template, goal
        if template is None:
            raise TooLarge
        sat.budget, space, care = effort.budget, self._space, ones | zeros
        columns = {space.productions.inputs[i]: column for i, column in space.columns.items()}
        is_bounded = self.size < space.productions.largest[0]
        bound = [sat.at_most(int(self.size), template.used)] if is_bounded else []
        bound += [self._mentions[i] for i in ones_of(space.essential(*goal)) if i in self._mentions]
        while True:
            labels = [
                x if ones >> at & 1 else -x for at, x in self._values.items() if care >> at & 1
            ]
            if not self._decide(bound + labels, effort):
                return None
            program = template.decode(sat.model())
            wrong = evaluate([program.formula], columns, space.full)[0] & care ^ ones
            if not wrong:
                return program.term
            effort.spend(_STEPS_A_SLOT * len(template.used))
            place = space.lightest(wrong)
            bits = "".join("01"[column >> place & 1] for column in columns.values())
            self._values[place] = template.value(int(bits or "0", 2))

    def _decide(self, assumptions: list[int], effort: Effort) -> bool:
        while True:
            effort.budget.check()
            effort.spend(100 * _STEPS_A_CONFLICT)
            try:
                return self._sat.solve(assumptions, conflicts=1000)
            except Stopped:
                effort.budget.check()
                effort.spend(900 * _STEPS_A_CONFLICT)
