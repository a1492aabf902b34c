"""Programs over fields. Their `inputs` are the bits of their `signature`."""

from collections.abc import Mapping
from functools import cached_property
from itertools import groupby
from typing import Literal

from attrs import frozen

from cegis.logic.bitsets import evaluate
from cegis.logic.boxes import Box, box_formula, box_holds, tests_in
from cegis.logic.field_notation import box_text, clause_text
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, TRUE, Formula, all_of, any_of, const
from cegis.logic.points import to_values
from cegis.logic.programs import Program
from cegis.logic.smt_notation import smt_join, smt_rules, smt_test, smt_value
from cegis.logic.types import BOOL, Nullable, Type, Value
from cegis.runtime.errors import InputError

Form = Literal["dl", "dnf", "cnf"]
Rules = tuple[tuple[Box, int], ...]  # each box with the code of its outcome
_LINE = 100  # characters: a longer program prints one rule a line
_CHAIN = 64  # rules: a diagram of more is built several times faster from its halves


class FieldProgram(Program):
    """Gives a value of `type`. Call it on values by name."""

    __slots__ = ()
    signature: Signature
    type: Type

    @property
    def inputs(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.signature.bits

    @property
    def bits(self) -> tuple[Formula, ...]:
        """The code of its value, most significant bit first."""
        raise NotImplementedError

    @property
    def formula(self) -> Formula:
        if self.type != BOOL:
            raise InputError(f"this program gives a value of {self.type}, and is no formula")
        return self.bits[0]

    def functions(self, output: str) -> dict[str, Formula]:
        return dict(zip(Field(output, self.type).bits, self.bits, strict=True))

    def code_at(self, point: int) -> int:
        bits = evaluate(self.bits, to_values(point, self.inputs))
        return sum(bit << place for place, bit in enumerate(reversed(bits)))

    def __call__(self, point: object) -> Value:
        return self.type.value(self.code_at(self.signature.point(point)))


@frozen(repr=False)
class RuleList(FieldProgram):
    """The first rule whose box holds decides. A DNF is such a list of 1s, and a CNF one of 0s."""

    signature: Signature
    rules: Rules
    default: int
    type: Type = BOOL
    form: Form = "dl"

    @cached_property
    def bits(self) -> tuple[Formula, ...]:
        boxes = [(box_formula(self.signature, box), code) for box, code in reversed(self.rules)]
        found = []
        for place in reversed(range(self.type.width)):
            rest = const(self.default >> place & 1)
            # Rules in a row that give the same bit share a gate.
            for bit, run in groupby(boxes, key=lambda rule: rule[1] >> place & 1):
                holding = [fires for fires, _ in run]
                rest = any_of([*holding, rest]) if bit else ~any_of(holding) & rest
            found.append(rest)
        return tuple(found)

    @cached_property
    def cases(self) -> Mapping[int, Formula]:
        cases, left = self._cases_of(self.rules)
        return cases | {self.default: cases.get(self.default, FALSE) | left}

    def _cases_of(self, rules: Rules) -> tuple[dict[int, Formula], Formula]:
        """Where the rules give each code, and where none holds."""
        parts: dict[int, list[Formula]] = {}
        left = TRUE
        half = len(rules) // 2
        if len(rules) > _CHAIN:
            runs = [self._cases_of(rules[:half]), self._cases_of(rules[half:])]
        else:
            boxes = ((box_formula(self.signature, box), code) for box, code in rules)
            runs = [({code: fires}, ~fires) for fires, code in boxes]
        for cases, passes in runs:
            for code, formula in cases.items():
                parts.setdefault(code, []).append(left & formula)
            left &= passes
        return {code: any_of(listed) for code, listed in parts.items()}, left

    def deciding(self, point: int) -> int | None:
        """The index of the first rule that holds the point."""
        codes = self.signature.codes(point)
        return next((i for i, (box, _) in enumerate(self.rules) if box_holds(box, codes)), None)

    def code_at(self, point: int) -> int:
        index = self.deciding(point)
        return self.default if index is None else self.rules[index][1]

    @property
    def size(self) -> int:
        return len(self.rules)

    @property
    def literals(self) -> int:
        """Tests on fields."""
        return sum(tests_in(box) for box, _ in self.rules)

    @property
    def has_smt2(self) -> bool:
        """No sort of numbers has null."""
        outcomes = {self.default, *(code for _, code in self.rules)}
        return not (isinstance(self.type, Nullable) and self.type.null in outcomes)

    @property
    def smt2(self) -> str:
        if not self.has_smt2:
            raise InputError("no one SMT-LIB term gives both numbers and null; emit it as smt2")
        terms = [
            smt_join("and", [smt_test(f, t) for f, t in zip(self.signature, box, strict=True) if t])
            for box, _ in self.rules
        ]
        if self.form != "dl":
            return smt_join("or", terms) if self.form == "dnf" else f"(not {smt_join('or', terms)})"
        values = [smt_value(self.type, code) for _, code in self.rules]
        return smt_rules(list(zip(terms, values, strict=True)), smt_value(self.type, self.default))

    def __str__(self) -> str:
        signature, text = self.signature, self.type.text
        if not self.rules:
            return text(self.default)
        if self.form == "dl":
            rules = [f"{box_text(signature, box)} then {text(code)}" for box, code in self.rules]
            lines = [f"if {rules[0]}", *(f"elif {rule}" for rule in rules[1:])]
            lines.append(f"else {text(self.default)}")
        else:
            sign, write = ("|", box_text) if self.form == "dnf" else ("&", clause_text)
            terms = [write(signature, box) for box, _ in self.rules]
            lines = [terms[0], *(f"{sign} {term}" for term in terms[1:])]
        return ("\n    " if sum(map(len, lines)) + len(lines) > _LINE else " ").join(lines)


@frozen(eq=False, repr=False)
class FieldExpression(FieldProgram):
    """Any other program over fields, kept as it was written."""

    signature: Signature
    type: Type
    _bits: tuple[Formula, ...]
    text: str
    literals: int = 0

    @property
    def bits(self) -> tuple[Formula, ...]:
        return self._bits

    @property
    def size(self) -> int:
        return self.literals

    @cached_property
    def cases(self) -> Mapping[int, Formula]:
        cases = {0: TRUE}
        for bit in self.bits:
            halves = (
                (2 * c + one, all_of([f, bit if one else ~bit]))
                for c, f in cases.items()
                for one in (0, 1)
            )
            cases = {code: formula for code, formula in halves if formula is not FALSE}
        return cases

    def __str__(self) -> str:
        return self.text


def program_of(
    signature: Signature, type: Type, codes: Mapping[int, Formula], source: str
) -> FieldExpression:
    """The program that has each code where its formula holds."""
    places = reversed(range(type.width))
    bits = tuple(any_of(f for code, f in codes.items() if code >> place & 1) for place in places)
    return FieldExpression(signature, type, bits, f"<{source}>")
