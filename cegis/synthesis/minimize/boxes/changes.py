"""Tell what became of each rule of a list in an equivalent one."""

import sys
from collections.abc import Sequence

from attrs import frozen

from cegis.logic.points import ones_of
from cegis.logic.rule_lists import RuleList
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.diagram import Diagram
from cegis.synthesis.minimize.boxes.geometry import Overlaps
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points
from cegis.synthesis.minimize.effort import Effort


@frozen
class Change:
    """`kind` is dropped, merged, widened, narrowed, rewritten or added."""

    kind: str
    rules: tuple[int, ...]  # of the stated list, by their numbers
    into: int | None = None  # the rule of the result, from 1

    def __str__(self) -> str:
        rules = f"rule{'s' if len(self.rules) > 1 else ''} {', '.join(map(str, self.rules))}"
        if self.kind == "added":
            return f"added new rule {self.into}"
        return f"{self.kind} {rules}" + (f" into new rule {self.into}" if self.into else "")


def rule_changes(
    stated: RuleList,
    result: RuleList,
    numbers: Sequence[int] | None = None,
    budget: Budget = UNLIMITED,
) -> list[Change]:
    """The rules of `stated` that `result` does not have as they were, and those that are new.

    A rule went into each new rule of its outcome that now decides some of its inputs, and was
    dropped if there is none. `numbers` names the stated rules, by default from 1.
    """
    signature, numbers = stated.signature, numbers or range(1, stated.size + 1)
    sets = BoxSets(signature, Diagram(signature.bits, budget), Effort(sys.maxsize, budget))
    first = {rule: index for index, rule in reversed(list(enumerate(stated.rules)))}
    kept = {first[rule] for rule in result.rules if rule in first}
    old_overlaps, new_overlaps = (
        Overlaps(sets.types, [box for box, _ in program.rules]) for program in (stated, result)
    )

    def decides(program: RuleList, overlaps: Overlaps, index: int, points: Points) -> Points:
        box = program.rules[index][0]
        earlier = (program.rules[i][0] for i in ones_of(overlaps(box) & (1 << index) - 1))
        return sets.outside(points & sets.box(box), earlier)

    changes, dropped = [], set(range(stated.size)) - kept
    for number, (box, code) in enumerate(result.rules, 1):
        if (box, code) in first:
            continue
        points = decides(result, new_overlaps, number - 1, sets.valid)
        near = (
            i for i in ones_of(old_overlaps(box)) if i not in kept and stated.rules[i][1] == code
        )
        sources = [index for index in near if decides(stated, old_overlaps, index, points)]
        dropped.difference_update(sources)
        kind = "merged" if sources else "added"
        if len(sources) == 1:
            old = sets.box(stated.rules[sources[0]][0])
            kind = _comparison(old & sets.valid, sets.box(box) & sets.valid)
        changes.append(Change(kind, tuple(numbers[index] for index in sources), number))
    gone = tuple(sorted(numbers[index] for index in dropped))
    return ([Change("dropped", gone)] if gone else []) + changes


def _comparison(old: Points, new: Points) -> str:
    both = old & new
    return "widened" if both == old != new else "narrowed" if both == new != old else "rewritten"
