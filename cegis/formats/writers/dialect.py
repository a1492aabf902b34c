"""Programs as the statements of a programming language, which a `Dialect` spells."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cegis.formats.naming import Namer, renaming_comments
from cegis.formats.writers.common import Programs, identifier
from cegis.logic.boxes import Box, Span, Test
from cegis.logic.field_notation import are_named, one_sided
from cegis.logic.fields import Field, Signature, bit_signature
from cegis.logic.formula import cover, support, variables
from cegis.logic.notation import Notation, plain, write
from cegis.logic.points import Cube
from cegis.logic.programs import DecisionList, Program
from cegis.logic.rule_lists import FieldExpression, RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Address, Bus, Enum, Nullable, Number, Protocol, Type
from cegis.runtime.errors import InputError

MAX_DEPTH = 40  # of brackets: C promises 63 levels, and Python 200
BARE_NEGATIONS = frozenset({("and", "not"), ("or", "not")})


class Body(NamedTuple):
    """What a function does, with each expression as text."""

    definitions: list[tuple[str, str]]  # local names for the parts that a formula shares
    rules: list[tuple[str, int]]  # a condition, and the code that is returned if it holds
    last: int | str  # returned otherwise: a code, or a condition


def signatures_of(spec: Spec, programs: Programs) -> dict[str, Signature]:
    """The parameters of each output's function."""
    signatures = {}
    for name, program in programs.items():
        if isinstance(program, FieldExpression):
            cause = f"the program for {name!r} is not a DNF, a CNF or a list of rules over fields"
            raise InputError(f"{cause}; `cegis simplify` makes it one")
        if isinstance(program, RuleList):
            signatures[name] = program.signature
        else:
            signatures[name] = bit_signature(spec.parameters_of(name))
    if len({s for s in signatures.values() if not s.is_bits}) > 1:
        raise InputError("the programs of one file must have the same inputs")
    return signatures


def fields_in(signatures: Mapping[str, Signature]) -> list[Field]:
    """Each field once."""
    distinct = dict.fromkeys(signatures.values())
    return list(dict.fromkeys(field for signature in distinct for field in signature))


def tested_names(program: Program) -> set[str]:
    """The inputs that its code mentions."""
    if not isinstance(program, RuleList):
        return support(*plain([program.formula]))
    return {
        field.name
        for box, _ in program.rules
        for field, test in zip(program.signature, box, strict=True)
        if test and (test.patterns or test.spans) and not test.is_any(field.type)
    }


class Dialect(ABC):
    """The operators are C's unless a subclass says otherwise."""

    conjunction, disjunction, negation = " && ", " || ", "!"
    constants = ("false", "true")

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names  # of the inputs, as they are written

    @abstractmethod
    def constant(self, field: Field, code: int) -> str: ...

    @abstractmethod
    def matches(self, field: Field, pattern: Cube) -> list[str]:
        """Conditions that together say that the field's bits fit the pattern."""

    @property
    def notation(self) -> Notation:
        """For formulas over bits."""
        return Notation(
            name=self.names.__getitem__,
            constants=self.constants,
            negation=self.negation,
            operators=(self.conjunction, self.disjunction, " ^ "),
            bare=BARE_NEGATIONS,
            max_depth=MAX_DEPTH,
        )

    def body(self, program: Program) -> Body:
        if isinstance(program, RuleList):
            rules = [(self.condition(program.signature, box), code) for box, code in program.rules]
            return Body([], rules, program.default)
        taken = set(self.names.values())
        if isinstance(program, DecisionList):
            terms = [cover(variables(program.inputs), [term]) for term, _ in program.rules]
            definitions, conditions = write(terms, self.notation, taken)
            values = [value for _, value in program.rules]
            return Body(definitions, list(zip(conditions, values, strict=True)), program.default)
        definitions, (text,) = write([program.formula], self.notation, taken)
        return Body(definitions, [], self.constants.index(text) if text in self.constants else text)

    def condition(self, signature: Signature, box: Box) -> str:
        pairs = zip(signature, box, strict=True)
        return self._all(part for f, test in pairs if test for part in self._passes(f, test))

    def within(self, field: Field, span: Span) -> list[str]:
        """Each bound has the constant that the printed rule has."""
        type, name, (low, high) = field.type, self.names[field.name], span
        if low == high and are_named(type, span):
            return [f"{name} == {self.constant(field, low)}"]
        bounds = []
        for half in ((low, type.count - 1), (0, high)):
            if found := one_sided(type, half):
                code = {">": low - 1, ">=": low, "<": high + 1, "<=": high}[found[0]]
                bounds.append(f"{name} {found[0]} {self.constant(field, code)}")
        return bounds

    def among(self, field: Field, codes: list[int], *, negated: bool) -> list[str]:
        name, sign = self.names[field.name], "!=" if negated else "=="
        tests = [[f"{name} {sign} {self.constant(field, code)}"] for code in codes]
        return [test for (test,) in tests] if negated else self._any(tests)

    def _passes(self, field: Field, test: Test) -> list[str]:
        """Conditions that must all hold."""
        type = field.type
        if test.negated:
            return [f"{self.negation}({self._all(self._passes(field, test.complement(type)))})"]
        if test.is_any(type) or test == Test():
            return [self.constants[False]] if test == Test() else []
        if type == BOOL:
            name = self.names[field.name]
            return [self.negation + name if test.holds(0) else name]
        if not type.is_ordered:
            inside, outside = list(test.codes()), list(test.complement(type).codes())
            # The last code of an open type stands for every name that it does not list.
            negated = test.holds(type.count - 1) if type.is_open else len(outside) < len(inside)
            return self.among(field, outside if negated else inside, negated=negated)
        options = [self.within(field, span) for span in test.spans]
        return self._any(options + [self.matches(field, pattern) for pattern in test.patterns])

    def _all(self, parts: Iterable[str]) -> str:
        return self.conjunction.join(parts) or self.constants[True]

    def _any(self, options: list[list[str]]) -> list[str]:
        if len(options) == 1:
            return options[0]
        texts = (f"({self._all(parts)})" if len(parts) > 1 else parts[0] for parts in options)
        return [f"({self.disjunction.join(texts)})"]


# C and Verilog have integers only.


def is_named(type: Type) -> bool:
    """Whether its values need names. An enum of whole numbers is just those numbers."""
    if isinstance(type, Protocol):
        return False
    return isinstance(type, Enum) and any(v.__class__ is not int for v in type.values)


def as_integer(type: Type, code: int) -> int:
    if isinstance(type, Nullable):
        return as_integer(type.base, code)
    if isinstance(type, Number):
        return type.low + code
    if isinstance(type, Protocol):
        return code
    return type.value(code) if isinstance(type, Enum) and not is_named(type) else code


def integer_range(type: Type) -> tuple[int, int]:
    codes = range(type.count) if isinstance(type, Enum) else (0, type.count - 1)
    integers = [as_integer(type, code) for code in codes]
    return min(integers), max(integers)


def integer_note(field: Field) -> str | None:
    """How its values become integers, unless the declaration shows it."""
    type, name = field.type, json.dumps(field.name)
    if isinstance(type, Nullable):
        values = integer_note(Field(field.name, type.base))
        return f"{values} Null is {as_integer(type, type.null)}."
    if isinstance(type, Address):
        family = "; an IPv4 address is 2 ** 128 plus its 32 bits" if type.version is None else ""
        return f"{name} is an {type.family} address, with its first byte highest{family}."
    if isinstance(type, Protocol):
        return f"{name} is the number of an IP protocol."
    if type.is_open:
        return f"{name} takes its last value for every name that is not listed."
    if isinstance(type, Bus | Enum) or type == BOOL:
        return None
    first, last = (json.dumps(type.value(code)) for code in (0, type.count - 1))
    if not isinstance(type, Number) or not isinstance(type.value(0), int | float):
        return f"{name} counts in steps from {first}, which is {as_integer(type, 0)}."
    scaled = f", multiplied by {10**type.scale}" if type.scale else ""
    rounding = " Clamp it to that range, and round it to odd." if type.is_dense else ""
    return f"{name} is from {first} to {last}{scaled}.{rounding}"


def value_names(field: Field, prefix: str, namer: Namer) -> list[str]:
    """A constant's name for each code, such as ROLE_ADMIN."""
    texts = (f"{prefix}{field.name}_{field.type.value(code)}" for code in range(field.type.count))
    return [namer.fresh(identifier(text.replace("_-", "_minus_")).upper()) for text in texts]


def value_notes(field: Field, names: list[str]) -> list[str]:
    """Where a constant's name does not show which value it is."""
    values = (str(field.type.value(code)) for code in range(field.type.count))
    pairs = zip(values, names, strict=True)
    return renaming_comments(((v, n) for v, n in pairs if not n.endswith(f"_{v.upper()}")), "//")


def stand_ins_for_nan(spec: Spec, program: Program) -> dict[str, float]:
    """Rules do not mention a NaN that the source function treats as it does an infinity."""
    known = spec.function.nan_as if spec.function else {}
    return {name: known[name] for name in sorted(tested_names(program)) if name in known}
