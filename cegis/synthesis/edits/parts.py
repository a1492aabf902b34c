"""A program as it was written, and the edits that each part of it can take."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from attrs import Factory, define, field, frozen

from cegis.logic.boxes import Kind, Test, kind_of
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, Formula
from cegis.logic.programs import Program
from cegis.logic.types import Type

Action = Literal["replace", "and", "or", "negate", "drop", "swap", "outcome", "insert", "fill"]
TRUTH = Field("")  # what a condition gives
# Each operator's values at 00, 01, 10 and 11.
OPERATORS = {"and": "0001", "or": "0111", "xor": "0110", "implies": "1101", "iff": "1001"}


@frozen(eq=False)
class Measure:
    """What a test looks at: a field, or something computed, such as a sum or a slice."""

    field: Field  # a computed one is named by its text
    bits: tuple[Formula, ...]  # of its code, most significant first
    kind: Kind  # of the tests on it

    @classmethod
    def of(cls, field: Field, test: Test | None = None) -> "Measure":
        """Of the kind that is usual for the field, or else that this test on it has."""
        kind = kind_of(field.type)
        if test is not None and test.spans and field.type.is_ordered and not test.patterns:
            kind = "interval"
        elif test and not all(Test((), (p,)).is_simple(field.type) for p in test.patterns):
            kind = "pattern"
        return cls(field, field.variables, kind)

    @property
    def type(self) -> Type:
        return self.field.type


@frozen
class NewTest:
    """All of these tests hold or, if `negated`, not all. A rule may have several, an edit one."""

    tests: Mapping[Measure, Test] = field(factory=dict)
    negated: bool = False


@frozen
class Shape:
    """What the text around a hole says of its test."""

    low: int | None = None
    high: int | None = None
    single: bool = False
    is_cell: bool = False  # then it says nothing


@define(eq=False, kw_only=True)
class Part:
    span: tuple[int, int] = (0, 0)  # in the text
    actions: set[Action] = Factory(set)
    neutral: bool = False  # what it counts as once it is dropped

    @property
    def children(self) -> Sequence["Part"]:
        return ()


@define(eq=False, kw_only=True)
class Leaf(Part):
    """A test. With a `shape`, its constant is a hole."""

    formula: Formula = FALSE
    measure: Measure | None = None  # then it holds where `test` does, or if `negated` does not
    test: Test = Factory(Test)
    negated: bool = False
    keeps_measure: bool = False  # a cell stays in its column, and a member in its set
    shape: Shape | None = None
    definition: Part | None = None  # what a name stands for, or the members of a set
    is_member: bool = False

    @property
    def children(self) -> Sequence[Part]:
        return [self.definition] if self.definition else ()


@define(eq=False, kw_only=True)
class Hole(Part):
    """Stands for any condition."""


@define(eq=False, kw_only=True)
class Bracketed(Part):
    """Brackets, or a negation."""

    inner: Part
    negates: bool = False

    @property
    def children(self) -> Sequence[Part]:
        return [self.inner]


@define(eq=False, kw_only=True)
class Chain(Part):
    op: str
    operands: Sequence[Part]
    signs: Sequence[Part] = ()  # the operators between them, where those can be swapped
    is_row: bool = False  # the cells of a table's rule

    @property
    def children(self) -> Sequence[Part]:
        return [*self.operands, *self.signs]


@define(eq=False, kw_only=True)
class Outcome(Part):
    output: Field
    bits: tuple[Formula, ...] | None  # None for a hole


@define(eq=False, kw_only=True)
class Branch(Part):
    """Rules are inserted before it. The default has no condition."""

    condition: Part | None = None


@define(eq=False, kw_only=True)
class Cases(Part):
    """The last rule is the default. The outputs of a table share their rules."""

    output: Field
    rules: Sequence[Branch]
    outcomes: Sequence[Part | None]  # None: the rule says nothing of this output
    must_agree: bool = False  # rules that overlap
    is_exclusive: bool = False  # rules may not overlap at all

    @property
    def children(self) -> Sequence[Part]:
        pairs = zip(self.rules, self.outcomes, strict=True)
        return [part for rule, then in pairs for part in (rule, rule.condition, then) if part]


def parts_of(roots: Iterable[Part]) -> list[Part]:
    """Each once, in reading order."""
    found: dict[Part, None] = {}
    stack = list(roots)[::-1]
    while stack:
        if (part := stack.pop()) not in found:
            found[part] = None
            stack += reversed(part.children)
    return list(found)


def is_hole(part: Part) -> bool:
    return "fill" in part.actions


@frozen
class Edit:
    part: Part
    action: Action
    test: NewTest = Factory(NewTest)
    codes: Mapping[Field, int] = field(factory=dict)  # the new outcome of each output
    op: str = ""  # the new operator
    # An operator binds tighter than the rest of its chain, and an added test joins the one before.
    is_tight: bool = False


def count_of(edits: Sequence[Edit]) -> int:
    """A hole counts once, however many terms fill it."""
    return len({e.part if e.action == "fill" else index for index, e in enumerate(edits)})


def by_part(edits: Iterable[Edit]) -> dict[Part, list[Edit]]:
    found: dict[Part, list[Edit]] = {}
    for edit in edits:
        found.setdefault(edit.part, []).append(edit)
    return found


class Original(ABC):
    """The user's programs, and how they read once edited."""

    signature: Signature
    outputs: Mapping[str, Field]
    roots: Mapping[str, Part]  # by output
    measures: Sequence[Measure]  # of the fields, in order
    text: str
    # Of a table that the spec allows no gap in: whether some rule matches, and where none does.
    matched: Part | None = None

    def gaps(self, edits: Sequence[Edit]) -> Formula:
        return FALSE

    @abstractmethod
    def program(self, output: str, edits: Sequence[Edit]) -> Program: ...

    @abstractmethod
    def edited(self, edits: Sequence[Edit]) -> str:
        """The whole text."""

    def written(self, output: str, edits: Sequence[Edit]) -> str:
        """One output's program, which parses on its own."""
        return str(self.program(output, edits))

    def smt2(self, output: str, edits: Sequence[Edit]) -> str | None:
        program = self.program(output, edits)
        return program.smt2 if program.has_smt2 else None

    def conflicts(self, edits: Sequence[Edit]) -> Iterator[int]:
        """Points at which rules that must agree do not."""
        return iter(())
