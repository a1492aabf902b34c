"""A class of programs. Write `members` or `fit`; the loop's other needs follow from either."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

from attrs import frozen

from cegis.core.knowledge import Knowledge
from cegis.logic.fields import Signature, bit_signature
from cegis.logic.programs import Program
from cegis.logic.types import BOOL, Type
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import Plugin, call_plugin
from cegis.solvers.sample import Sample
from cegis.solvers.sat import Sat

FirstError = Callable[[Program], tuple[int, Any] | None]  # a point, and the right value there
MAX_LISTED = 200_000  # members, which take some 200 MB


@frozen
class Improvement:
    """The best program so far, and what is proved about the cost of any other."""

    program: Program
    lower_bound: int = 0
    minimal: bool = False


class Template(Protocol):
    """An unknown program of bounded size, as variables of a SAT solver."""

    used: Sequence[int]  # literals whose true ones number the program's cost

    def value(self, point: int) -> int:
        """The literal of the program's value at a point."""

    def decode(self, model: Sequence[int]) -> Program: ...


class ProgramClass(Plugin):
    """The programs that may be proposed. A search that cannot decide raises `Stopped`.

    Each output gets a copy, with `inputs`, `signature`, `type` and `max_size` set.
    """

    inputs: tuple[str, ...] = ()
    type: Type = BOOL  # of a member's value
    takes_fields = False  # set it if the members read `signature`; otherwise fields become bits
    max_size: int | None = None
    is_complete = False  # set it to promise that None from `fit` proves that no member fits

    @cached_property
    def signature(self) -> Signature:
        """The fields whose bits `inputs` are."""
        return bit_signature(self.inputs)

    def members(self) -> Iterable[Program]:
        """Every member, the preferred ones first."""
        raise InputError(f"the class {self.name} does not list its members()")

    def fit(self, examples: Mapping[int, Any], max_size: int | None) -> Program | None:
        """A member of at most that size that has these values at these points, or None.

        A value that is no bool is given as its code, which `type.value` turns into the value.
        """
        return self.fit_labels(examples, UNLIMITED, max_size)

    def contains(self, program: Program) -> bool:
        """Whether the program is a member: checked apart from the search, before it is reported."""
        if self.max_size is not None and program.size > self.max_size:
            return False
        if self._has_own_fit or any(member is program for member in self._listing()):
            return True
        return str(program) in map(str, self._listing())

    # The rest is for the loop, and for the built-in classes to do better.

    @property
    def proves_absence(self) -> bool:
        return self.is_complete or not self._has_own_fit

    @property
    def _has_own_fit(self) -> bool:
        return self.__class__.fit is not ProgramClass.fit

    @cached_property
    def _listed(self) -> tuple[list[Program], Iterator[Program]]:
        return [], iter(call_plugin(self, "members"))

    def _listing(self) -> Iterator[Program]:
        """The members, each made only once."""
        made, rest = self._listed
        for index in range(MAX_LISTED):
            if index == len(made):
                made += map(self._checked, call_plugin(self, "_next", rest))
            if index == len(made):
                return
            yield made[index]
        raise Stopped(f"the class {self.name} lists more than {MAX_LISTED:,} members")

    def _next(self, members: Iterator[Program]) -> list[Program]:
        return list(islice(members, 1))

    def _checked(self, program: object) -> Program:
        if not isinstance(program, Program) or program.inputs != self.inputs:
            raise InputError(f"{self.name} must give Programs over self.inputs, not {program!r}")
        if program.type != self.type:
            raise InputError(f"{self.name} must give values of {self.type}, not {program.type}")
        return program

    def listed(self, budget: Budget = UNLIMITED) -> list[Program]:
        """The members of at most `max_size`."""
        found = []
        for member in self._listing():
            budget.check()
            if self.max_size is None or member.size <= self.max_size:
                found.append(member)
        return found

    def fit_labels(
        self, labels: Mapping[int, Any], budget: Budget, max_size: int | None
    ) -> Program | None:
        """Like `fit`, within a deadline."""
        if self.type == BOOL:
            return self.fit_sample(Sample.of(self.inputs, labels, budget), budget, max_size)

        def first_error(program: Program) -> tuple[int, Any] | None:
            for point, code in labels.items():
                if program.code_at(point) != code:
                    return point, code
            return None

        return self._search(first_error, budget, max_size)

    def fit_sample(self, sample: Sample, budget: Budget, max_size: int | None) -> Program | None:
        """Like `fit`, for a Boolean output whose examples are on a table."""

        def first_error(program: Program) -> tuple[int, Any] | None:
            sample.table.tidy()
            point = sample.table.lowest(sample.errors(program))
            return None if point is None else (point, not program.code_at(point))

        return self._search(first_error, budget, max_size)

    def _search(self, first_error: FirstError, budget: Budget, most: int | None) -> Program | None:
        if self._has_own_fit:
            return self._fit_by_examples(first_error, budget, most)
        for member in self._listing():
            budget.check()
            if (most is None or member.size <= most) and first_error(member) is None:
                return member
        return None

    def _fit_by_examples(
        self, first_error: FirstError, budget: Budget, most: int | None
    ) -> Program | None:
        """Regions hold many points, so `fit` is shown only those that an earlier try got wrong."""
        examples: dict[int, Any] = {}
        while (found := call_plugin(self, "fit", dict(examples), most)) is not None:
            budget.check()
            program = self._checked(found)
            if most is not None and program.size > most:
                raise InputError(f"{self.name}: fit() gave {program}, above the max_size {most}")
            if any(program.code_at(point) != value for point, value in examples.items()):
                raise InputError(f"{self.name}: fit() gave {program}, which breaks an example")
            if (error := first_error(program)) is None:
                return program
            point, value = error
            examples[point] = value
        return None

    def cost(self, program: Program) -> int:
        """What minimising reduces."""
        return program.size

    @property
    def max_cost(self) -> int | None:
        """The most that a member can cost."""
        return self.max_size

    def tidied(self, program: Program) -> Program:
        """The same program, arranged for reading."""
        return program

    def template(self, sat: Sat, cost: int) -> Template | None:
        """Any member of at most that cost. Without one, related outputs are not minimised."""
        return None

    def proposer(self, knowledge: Knowledge, budget: Budget) -> Callable[[], Program | None]:
        """Called before each query, for a member that agrees with all that is known by then."""
        return lambda: self.consistent(knowledge, budget, self.max_size)

    def consistent(
        self, knowledge: Knowledge, budget: Budget, max_size: int | None
    ) -> Program | None:
        """Like `fit`, for knowledge that may be too large to list."""
        if self.type == BOOL:
            return knowledge.fit_with(lambda sample: self.fit_sample(sample, budget, max_size))

        def first_error(program: Program) -> tuple[int, Any] | None:
            point = knowledge.refute(program)
            return None if point is None else (point, knowledge.value_at(point))

        return self._search(first_error, budget, max_size)

    def minimize(
        self, target: Knowledge, program: Program, budget: Budget
    ) -> Iterator[Improvement]:
        """Ever better members that agree with the fully known target. May stop without a proof."""
        while program.size and (smaller := self.consistent(target, budget, program.size - 1)):
            program = smaller
            yield Improvement(program)
        if self.proves_absence:
            yield Improvement(program, program.size, minimal=True)

    def refuting_labels(self, knowledge: Knowledge, budget: Budget) -> dict[int, Any]:
        """Known points that no member fits, once it is proved that none fits them all."""
        if self.signature.is_bits:
            return knowledge.sample().labels()
        labels = dict(knowledge.examples)
        while program := self.fit_labels(labels, budget, self.max_size):
            point = knowledge.refute(program)
            assert point is not None
            labels[point] = knowledge.value_at(point)
        return labels

    def unfittable_core(self, labels: Mapping[int, Any], budget: Budget) -> dict[int, Any]:
        """Some of these that no member fits: irreducible, unless the budget runs out first."""
        needed: list[int] = sorted(labels)
        chunk = max(1, len(needed) // 2)
        with suppress(Stopped):
            while chunk:
                start = 0
                while start < len(needed):
                    rest = needed[:start] + needed[start + chunk :]
                    part = {point: labels[point] for point in rest}
                    budget.check()
                    if self.fit_labels(part, budget, self.max_size) is None:
                        needed = rest
                    else:
                        start += chunk
                chunk //= 2
        return {point: labels[point] for point in needed}
