"""Programs: what a synthesizer proposes and a verifier checks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from attrs import field, frozen

from cegis.logic.bitsets import holds
from cegis.logic.fields import Signature, bit_signature
from cegis.logic.formula import Formula, const, cover, variables, walk
from cegis.logic.names import quote
from cegis.logic.notation import SMT_LIB, plain, write, write_unfolded
from cegis.logic.points import Cube, PointLike, to_point
from cegis.logic.smt_notation import smt_join, smt_literals, smt_rules
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError

_MAX_UNFOLDED_NODES = 2_000_000


class Program(ABC):
    """One Boolean function of named inputs. `str(program)` parses back.

    A subclass needs `inputs`, `formula` and `size`. It prints as its formula unless it says how.
    """

    __slots__ = ()
    inputs: tuple[str, ...]

    @property
    def signature(self) -> Signature:
        """The fields whose bits the `inputs` are."""
        return bit_signature(tuple(self.inputs))

    @property
    def type(self) -> Type:
        """Of its value."""
        return BOOL

    @property
    @abstractmethod
    def formula(self) -> Formula:
        """What the program computes."""

    @property
    @abstractmethod
    def size(self) -> int:
        """Terms, clauses, rules or nodes."""

    @property
    def literals(self) -> int:
        """How many times inputs occur."""
        return self._as_expression().literals

    @property
    def has_smt2(self) -> bool:
        return True

    @property
    def smt2(self) -> str:
        """One SMT-LIB term, without `let`."""
        return self._as_expression().smt2

    def __str__(self) -> str:
        return str(self._as_expression())

    def __repr__(self) -> str:
        return f"<{self.__class__.__name__} {self}>"

    def _as_expression(self) -> "Expression":
        return Expression(self.inputs, self.formula)

    def __call__(self, point: PointLike) -> Any:
        return holds(self.formula, to_point(point, self.inputs), self.inputs)

    def code_at(self, point: int) -> int:
        """The code of its value, which for a Boolean program is the value."""
        return holds(self.formula, point, self.inputs)

    @property
    def cases(self) -> Mapping[int, Formula]:
        """Where it gives each code."""
        return {False: ~self.formula, True: self.formula}

    def functions(self, output: str) -> dict[str, Formula]:
        """A formula for each bit of the output that it computes."""
        return {output: self.formula}


@frozen(eq=False, repr=False)
class Expression(Program):
    """A formula over the inputs. Two expressions are equal when they are written alike."""

    inputs: tuple[str, ...]
    _formula: Formula

    @property
    def formula(self) -> Formula:
        return self._formula

    @cached_property
    def size(self) -> int:
        """Nodes of the formula as a tree of binary operators."""
        return self._total(lambda node: max(1, len(node.args) - 1))

    @cached_property
    def literals(self) -> int:
        return self._total(lambda node: node.op == "var")

    @property
    def smt2(self) -> str:
        if self.size > _MAX_UNFOLDED_NODES:
            raise InputError("this expression shares too much to be written as one term")
        return write_unfolded(plain([self.formula])[0], SMT_LIB)

    def __str__(self) -> str:
        return formula_text(self.formula, frozenset(self.inputs))

    def __eq__(self, other: object) -> bool:
        alike = isinstance(other, Expression) and self.inputs == other.inputs
        return alike and str(self) == str(other)

    def __hash__(self) -> int:
        return hash((self.inputs, str(self)))

    def _total(self, own: Callable[[Formula], int]) -> int:
        (root,) = plain([self.formula])
        totals: dict[Formula, int] = {}
        for node in walk([root]):
            totals[node] = own(node) + sum(totals[arg] for arg in node.args)
        return totals[root]


def formula_text(formula: Formula, taken: Container[str] = ()) -> str:
    """A call-free formula in the spec language, after `define` lines if it shares a lot."""
    definitions, (text,) = write([formula], taken=taken)
    return "".join(f"define {name} = {body}\n" for name, body in definitions) + text


def _cubes(pairs: Iterable[tuple[int, int]]) -> tuple[Cube, ...]:
    """A user's synthesizer gives plain (mask, value) pairs."""
    return tuple([pair if isinstance(pair, Cube) else Cube(*pair) for pair in pairs])


class NormalForm(Program):
    """A program of cubes: a DNF, a CNF or a decision list."""

    __slots__ = ()

    @abstractmethod
    def as_list(self) -> "DecisionList":
        """The same function, with a rule for each term or clause."""

    @property
    def literals(self) -> int:
        return sum(cube.width for cube, _ in self.as_list().rules)


@frozen(repr=False)
class DNF(NormalForm):
    """An OR of terms."""

    inputs: tuple[str, ...]
    terms: tuple[Cube, ...] = field(converter=_cubes)

    @cached_property
    def formula(self) -> Formula:
        return cover(variables(self.inputs), self.terms)

    @property
    def size(self) -> int:
        return len(self.terms)

    def as_list(self) -> "DecisionList":
        return DecisionList(self.inputs, tuple((term, True) for term in self.terms), False)

    @property
    def smt2(self) -> str:
        return smt_join("or", [smt_join("and", smt_literals(t, self.inputs)) for t in self.terms])

    def __str__(self) -> str:
        return " | ".join(_term_text(term, self.inputs) for term in self.terms) or "false"


@frozen(repr=False)
class CNF(NormalForm):
    """An AND of clauses. Each clause is kept as the cube of points that it excludes."""

    inputs: tuple[str, ...]
    excluded: tuple[Cube, ...] = field(converter=_cubes)

    @cached_property
    def formula(self) -> Formula:
        return ~cover(variables(self.inputs), self.excluded)

    @property
    def size(self) -> int:
        return len(self.excluded)

    def as_list(self) -> "DecisionList":
        return DecisionList(self.inputs, tuple((cube, False) for cube in self.excluded), True)

    @property
    def smt2(self) -> str:
        clauses = [smt_literals(_flipped(cube), self.inputs) for cube in self.excluded]
        return smt_join("and", [smt_join("or", clause) for clause in clauses])

    def __str__(self) -> str:
        clauses = []
        for cube in self.excluded:
            text = " | ".join(_literals(_flipped(cube), self.inputs)) or "false"
            clauses.append(f"({text})" if cube.width > 1 else text)
        return " & ".join(clauses) or "true"


@frozen(repr=False)
class DecisionList(NormalForm):
    """Rules tried in order, then a default. The default is not counted in the size."""

    inputs: tuple[str, ...]
    rules: tuple[tuple[Cube, bool], ...]
    default: bool

    @cached_property
    def formula(self) -> Formula:
        args, rest = variables(self.inputs), const(self.default)
        for term, value in reversed(self.rules):
            fires = cover(args, [term])
            rest = fires | rest if value else ~fires & rest
        return rest

    @property
    def size(self) -> int:
        return len(self.rules)

    def as_list(self) -> "DecisionList":
        return self

    @property
    def smt2(self) -> str:
        rules = [
            (smt_join("and", smt_literals(term, self.inputs)), BOOL.text(value))
            for term, value in self.rules
        ]
        return smt_rules(rules, BOOL.text(self.default))

    def __str__(self) -> str:
        if not self.rules:
            return str(self.default).lower()
        rules = [f"{_term_text(term, self.inputs)} then {value:d}" for term, value in self.rules]
        return f"if {' elif '.join(rules)} else {self.default:d}"


def in_reading_order(cubes: Sequence[Cube], size: int) -> tuple[Cube, ...]:
    """Terms sorted as a person would list them: by their first input, plain before negated."""
    return tuple(sorted(cubes, key=lambda c: [(i, not p) for i, p in c.literals(size)]))


def _flipped(cube: Cube) -> Cube:
    return Cube(cube.mask, cube.mask ^ cube.value)


def _literals(cube: Cube, inputs: Sequence[str]) -> list[str]:
    pairs = [(quote(inputs[i]), positive) for i, positive in cube.literals(len(inputs))]
    return [name if positive else f"!{name}" for name, positive in pairs]


@lru_cache(maxsize=4096)  # a log prints most terms again at every query
def _term_text(cube: Cube, inputs: tuple[str, ...]) -> str:
    return " & ".join(_literals(cube, inputs)) or "true"
