"""A program class whose version space is a family.

What may be proposed and what the target may be are different things: halving votes among
two-term DNFs, and its vote is a DNF of any size.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import Improvement, ProgramClass
from cegis.experiments.design.candidates import MAX_LISTED_INPUTS, Candidates
from cegis.learning.concepts.concept_class import MAX_CONCEPTS
from cegis.logic.programs import Program
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import CegisError
from cegis.solvers.sample import Sample
from cegis.synthesis.classes.registry import make_class


class KnownFamily(ProgramClass):
    """Lists the family's members, allows them too, and leaves every search to a built-in class."""

    def __init__(self, kind: str, family: Candidates) -> None:
        self._kind, self._family = kind, family

    @property
    def name(self) -> str:
        return self._kind

    @cached_property
    def _searcher(self) -> ProgramClass:
        return make_class(self._kind, self.inputs)

    def members(self) -> list[Program]:
        if (members := self._family.members()) is None:
            raise CegisError(
                f"the family is too large to list: the limits are {MAX_CONCEPTS:,} members, "
                f"and {MAX_LISTED_INPUTS} inputs for a built-in one"
            )
        return members

    def listed(self, budget: Budget = UNLIMITED) -> list[Program]:
        return self.members()

    def contains(self, program: Program) -> bool:
        return self._searcher.contains(program) or program in self.members()

    def fit_sample(self, sample: Sample, budget: Budget, max_size: int | None) -> Program | None:
        return self._searcher.fit_sample(sample, budget, max_size)

    def proposer(self, knowledge: Knowledge, budget: Budget) -> Callable[[], Program | None]:
        return self._searcher.proposer(knowledge, budget)

    def minimize(
        self, target: Knowledge, program: Program, budget: Budget
    ) -> Iterator[Improvement]:
        searcher = self._searcher
        if not searcher.contains(program):
            program = searcher.consistent(target, budget, None) or program
            yield Improvement(program)
        yield from searcher.minimize(target, program, budget)
