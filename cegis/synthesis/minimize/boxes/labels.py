"""What is to be minimised, and what a result may look like."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from attrs import frozen

from cegis.logic.boxes import Box, tests_in
from cegis.logic.fields import Signature
from cegis.solvers.diagram import Space

Rule = tuple[Box, int]  # with the code of its outcome
Codes = tuple[int, ...]  # a point, by field
Sample = dict[Codes, int]  # the labels of some points


@frozen(eq=False)
class Labels:
    """A partly known function. Points in no set are don't-cares, as invalid codes always are."""

    signature: Signature
    space: Space
    by_code: Mapping[int, Any]  # disjoint sets of the space


class Draft(NamedTuple):
    """A first-match list that is being worked on."""

    rules: list[Rule]
    default: int

    @property
    def tests(self) -> int:
        return sum(tests_in(box) for box, _ in self.rules)


@frozen
class Shape:
    """The lists of a class: the outcomes that rules and the default may have, and the limits."""

    outcomes: tuple[int, ...]
    defaults: tuple[int, ...]
    width: int | None = None
    max_size: int | None = None
    keeps_default: bool = False  # no rule may take its place by matching everything

    @property
    def is_flat(self) -> bool:
        """Whether all rules have one outcome and the default another, as in a DNF."""
        return len(self.outcomes) == 1 and self.outcomes[0] not in self.defaults

    def admits(self, draft: Draft) -> bool:
        if self.keeps_default:
            if draft.default not in self.defaults or not all(any(box) for box, _ in draft.rules):
                return False
            if not {code for _, code in draft.rules} <= set(self.outcomes):
                return False
        if self.max_size is not None and len(draft.rules) > self.max_size:
            return False
        return self.width is None or all(tests_in(box) <= self.width for box, _ in draft.rules)
