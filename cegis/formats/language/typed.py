"""Give typed expressions their meaning. Each error names the place of the part at fault."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from lark import Token

from cegis.formats.language import operands
from cegis.formats.language.operands import (
    Cases,
    Constant,
    Located,
    Members,
    Operand,
    Sum,
    Tested,
    Word,
)
from cegis.formats.language.syntax import Scope, combine, name_of
from cegis.formats.parsing import Node, fold
from cegis.formats.text import natural, shown
from cegis.logic import words
from cegis.logic.boxes import Test
from cegis.logic.fields import Field
from cegis.logic.formula import FALSE, Formula, all_of, any_of, const, iff, ite
from cegis.logic.types import BOOL, NULLABLE_BOOL, Bus, Enum, Number, Port, Type
from cegis.runtime.errors import InputError

_BITS = {"0": False, "1": True, "false": False, "true": True}
_MAX_CASES = 100_000  # branches that comparisons of nested `if`s may unfold to


class TypedScope(Scope):
    """The names that an expression over fields may use. An output's bits are calls."""

    def __init__(self, fields: Mapping[Field, Sequence[Formula]], source: str) -> None:
        super().__init__({}, source)
        self.values: dict[str, Operand] = {
            f.name: Word(f, tuple(bits), f.type) for f, bits in fields.items()
        }
        self.names = dict.fromkeys(self.values, FALSE)  # only to tell what is declared
        # The tests that each output has met; None once it is used in any other way.
        self.output_tests: dict[str, list[Test] | None] = {}
        self._cases = 0

    @classmethod
    def over(cls, inputs: Iterable[Field], source: str) -> "TypedScope":
        return cls({field: field.variables for field in inputs}, source)

    def _bind(self, name: str, body: Node) -> None:
        found = self.evaluate(body)
        operand = found.operand
        # A name that is not declared may be an enum's value, but nothing else.
        if not (isinstance(operand, Constant) and self._is_enum_value(operand.text)):
            with self._at(found):
                operand = self._resolved(operand)
        self.names[name], self.values[name] = FALSE, operand

    def formula(self, node: Node) -> Formula:
        return self.condition(self.evaluate(node))

    def leaf(self, token: Token) -> Formula:
        return self.formula(token)

    def is_about_output(self, token: Token) -> bool:
        operand = self._declared(self._leaf(token).operand)
        if isinstance(operand, Tested):
            operand = operand.word
        if isinstance(operand, Word):
            return operand.is_output
        if isinstance(operand, Formula):
            return operand.has_call
        return not isinstance(operand, Constant)

    def evaluate(self, node: Node) -> Located:
        return fold(node, self._leaf, self._branch)

    def _leaf(self, token: Token) -> Located:
        operand = Constant(str(token))
        if token.type in ("NAME", "QUOTED"):
            name = name_of(token, self.source, is_value=True)
            operand = Constant(name, True, self.values.get(name))
        if token.type == "HOLE":
            raise InputError(
                "a hole `??` is for `cegis repair` to fill", self.source, token.line, token.column
            )
        return Located(operand, token.line, token.column)

    def _branch(self, op: str, args: Sequence[Located]) -> Located:
        with self._at(args[0]):
            return args[0]._replace(operand=self._apply(op, args))

    def _apply(self, op: str, args: Sequence[Located]) -> Operand:
        match op:
            case "compare":
                return self.compare(self._text(args[1]), args[0], args[2])
            case "within":
                return self.within(args[0], args[1])
            case "set" | "range":
                return Members(args, is_range=op == "range")
            case "slice":
                return self._slice(args)
            case "call":
                name = self._text(args[0])
                if name.lower() != "count":
                    raise InputError(f"unknown function {shown(name)}; there is only count")
                ones = (words.Integer((self.condition(arg), FALSE), 0, 1) for arg in args[1:])
                return Sum(words.OPERATIONS["+"](*ones))
            case "negative":
                inner = args[1].operand
                if isinstance(inner, Constant) and not inner.is_name and inner.text[0].isdigit():
                    return Constant(f"-{inner.text}")
                return operands.add("-", Sum(words.integer(0)), self._sum(args[1]))
            case "sum":
                total = self._sum(args[0])
                for sign, term in zip(args[1::2], args[2::2], strict=True):
                    total = operands.add(self._text(sign), total, self._sum(term))
                return total
            case "cases":
                return Cases([self.condition(arg) for arg in args[:-1:2]], [*args[1::2], args[-1]])
            case "not" if isinstance(tested := self.tested(args[0]), Tested):
                return Tested(tested.word, tested.test.complement(tested.word.type))
        return combine(op, [self.condition(arg) for arg in args])

    def tested(self, given: Located) -> Operand:
        """A bool field, or one bit of a bus, becomes the test that it is 1."""
        with self._at(given):
            operand = self._resolved(given.operand)
        if isinstance(operand, Word) and operand.type in (BOOL, Bus(1), NULLABLE_BOOL):
            return self._noted(Tested(operand, Test.only(operand.type, 1)))
        return operand

    def condition(self, given: Located) -> Formula:
        return self._over_cases(given, self._plain_condition)

    def _plain_condition(self, given: Located) -> Formula:
        operand = self.tested(given)
        if isinstance(operand, Constant) and operand.text.lower() in _BITS:
            return const(_BITS[operand.text.lower()])
        if not isinstance(operand, Formula | Tested):
            raise self._error(given, f"expected a condition, not {operands.described(operand)}")
        return operand if isinstance(operand, Formula) else operand.formula

    def _over_cases(self, given: Located, each: Callable[[Located], Formula]) -> Formula:
        """Take a test into the branches of an `if`. A chain of `else if` needs no recursion."""
        steps = []
        while isinstance(cases := self._declared(given.operand), Cases):
            self._cases += len(cases.values)
            if self._cases > _MAX_CASES + 100 * len(cases.values):
                raise self._error(given, f"nested `if`s unfold to more than {_MAX_CASES:,} cases")
            try:
                steps += [
                    (c, self._over_cases(v, each))
                    for c, v in zip(cases.conditions, cases.values, strict=False)
                ]
            except RecursionError:
                raise self._error(given, "`if`s are nested too deeply; use `elif`") from None
            given = cases.values[-1]
        rest = each(given)
        for condition, then in reversed(steps):
            rest = ite(condition, then, rest)
        return rest

    def compare(self, sign: str, left: Located, right: Located) -> Formula | Tested:
        both_ways = (left, right, sign), (right, left, operands.MIRRORED[sign])
        for one, other, way in both_ways:
            if isinstance(self._declared(other.operand), Cases):
                return self._over_cases(other, lambda v: _formula(self.compare(way, one, v)))  # noqa: B023
        for one, other, way in both_ways:
            word = self._declared(one.operand)
            if isinstance(word, Word) and (constant := self._constant_for(word.type, other)):
                with self._at(other, word):
                    test = operands.compared(word.type, way, constant)
                return self._noted(Tested(word, test))
        sides = [self._computed(side) for side in (left, right)]
        if any(isinstance(s, Formula | Tested) or getattr(s, "type", None) == BOOL for s in sides):
            if sign not in ("==", "!="):
                raise self._error(
                    left, f"conditions have no order for {sign}; implication is written ->"
                )
            same = iff(self.condition(left), self.condition(right))
            return same if sign == "==" else ~same
        with self._at(left):
            return operands.compare_computed(sign, *sides)

    def within(self, left: Located, members: Located) -> Formula | Tested:
        """A set or a range. Its members may be fields, as in `5 in low..high`."""
        listed = members.operand
        items = listed.items if isinstance(listed, Members) and not listed.is_range else [members]
        parts = [self._is_member(left, item) for item in items]
        tests = _on_one_word(parts)
        if tests is None:
            return any_of(map(_formula, parts))
        spans = [span for tested in tests for span in tested.test.spans]
        patterns = [pattern for tested in tests for pattern in tested.test.patterns]
        return Tested(tests[0].word, Test.of(spans, patterns))

    def _is_member(self, left: Located, item: Located) -> Formula | Tested:
        if not isinstance(item.operand, Members):
            return self.compare("==", left, item)
        low, high = item.operand.items
        bounds = [self.compare(">=", left, low), self.compare("<=", left, high)]
        tests = _on_one_word(bounds)
        if tests is None:
            return all_of(map(_formula, bounds))
        test = tests[0].test.meet(tests[1].test)
        if not (test and test.spans):
            raise self._error(item, "this range holds no value; write its low end first")
        return Tested(tests[0].word, test)

    def code_bits(self, given: Located, field: Field) -> tuple[Formula, ...]:
        """The bits of the code that an expression gives to this output."""
        if field.type == BOOL:
            return (self.condition(given),)

        def bit(place: int, value: Located) -> Formula:
            if constant := self._constant_for(field.type, value):
                return const(self._code(value, constant, field) >> place & 1)
            word = self._computed(value)
            if isinstance(word, Word) and word.type == field.type:
                return word.bits[-1 - place]
            raise self._error(
                value, f"expected a value of {field.type}, not {operands.described(word)}"
            )

        places = reversed(range(field.type.width))
        return tuple(self._over_cases(given, lambda v: bit(place, v)) for place in places)  # noqa: B023

    def outcome(self, given: Located, field: Field) -> int | None:
        """The code, if this is a constant."""
        constant = self._constant_for(field.type, given)
        return None if constant is None else self._code(given, constant, field)

    def _code(self, where: Located, constant: Constant, field: Field) -> int:
        with self._at(where):
            return field.type.code(operands.constant_value(field.type, constant))

    def _constant_for(self, type: Type, given: Located) -> Constant | None:
        """Beside an enum, a name is its value if it can be, whatever else is called so."""
        operand = given.operand
        if not isinstance(operand, Constant) or not operand.is_name:
            return operand if isinstance(operand, Constant) else None
        other = operand.otherwise
        if other is None:
            is_number = isinstance(type, Number | Bus) and not isinstance(type, Port)
            return None if is_number or type == BOOL else operand
        if isinstance(type, Enum) and type.lists(operand.text):
            return operand
        return self._constant_for(type, given._replace(operand=other))

    def _slice(self, args: Sequence[Located]) -> Word:
        name, word = self._text(args[0]), self._declared(args[0].operand)
        if not (isinstance(word, Word) and isinstance(word.type, Bus)):
            hint = f' (a name with brackets goes in double quotes, as "{name}[0]")'
            raise InputError(f"{shown(name)} is not a bus, so it has no slices{hint}")
        high, low = (
            natural(self._text(arg), "a bit's place", "", None) for arg in (args[1], args[-1])
        )
        if not low <= high < word.type.width:
            raise InputError(
                f"{word} has the bits {word.type.width - 1} down to 0, the higher first"
            )
        bits = word.bits[len(word.bits) - 1 - high : len(word.bits) - low]
        self._computed(args[0])  # tests on a slice are not tests on the whole output
        return Word(word.field, bits, Bus(len(bits)), word.shift + low)

    def _sum(self, given: Located) -> Sum:
        operand = self._computed(given)
        if not isinstance(operand, Cases):
            with self._at(given):
                return operands.as_sum(operand)
        sums = [self._sum(value) for value in operand.values]
        scale = max(part.scale for part in sums)
        rest = sums[-1].rescaled(scale)
        for condition, part in zip(operand.conditions[::-1], sums[-2::-1], strict=True):
            rest = words.choose_integer(condition, part.rescaled(scale), rest)
        return Sum(rest, scale)

    def _computed(self, given: Located) -> Operand:
        with self._at(given):
            operand = self._resolved(given.operand)
        if isinstance(operand, Word) and operand.is_output:
            self.output_tests[operand.field.name] = None
        return operand

    def _noted(self, tested: Tested) -> Tested:
        if tested.word.is_output:
            tests = self.output_tests.setdefault(tested.word.field.name, [])
            if tests is not None:
                tests.append(tested.test)
        return tested

    @staticmethod
    def _declared(operand: Operand) -> Operand:
        """What a name stands for, if it is declared."""
        if isinstance(operand, Constant) and operand.otherwise is not None:
            return operand.otherwise
        return operand

    def _resolved(self, operand: Operand) -> Operand:
        operand = self._declared(operand)
        if not (isinstance(operand, Constant) and operand.is_name):
            return operand
        name = operand.text
        if self._is_enum_value(name) and name not in self._defined_at:
            raise InputError(f"{shown(name)} is a value of an enum: compare a field with it")
        raise InputError(self._unknown(name))

    def _is_enum_value(self, name: str) -> bool:
        types = (word.type for word in self.values.values() if isinstance(word, Word))
        return any(isinstance(type, Enum) and name in type.values for type in types)

    @staticmethod
    def _text(given: Located) -> str:
        return given.operand.text if isinstance(given.operand, Constant) else ""

    def _error(self, where: Located, cause: str) -> InputError:
        return InputError(cause, self.source, where.line, where.column)

    @contextmanager
    def _at(self, where: Located, subject: Word | None = None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if error.line is not None:
                raise
            cause = error.cause if subject is None else f"{subject}: {error.cause}"
            raise self._error(where, cause) from None


def _formula(condition: Formula | Tested) -> Formula:
    return condition if isinstance(condition, Formula) else condition.formula


def _on_one_word(conditions: Sequence[Formula | Tested]) -> list[Tested] | None:
    """The conditions, if all are tests on the same word."""
    tests = [condition for condition in conditions if isinstance(condition, Tested)]
    is_one = len(tests) == len(conditions) and all(t.word is tests[0].word for t in tests)
    return tests if is_one else None
