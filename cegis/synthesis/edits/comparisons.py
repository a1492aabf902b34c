"""Read one test of a program's text: what it measures, and where its constant stands."""

from collections.abc import Sequence

from attrs import Factory, define
from lark import Token, Tree

from cegis.formats.language import operands
from cegis.formats.language.operands import MIRRORED, Constant, Sum, Tested, Word
from cegis.formats.language.typed import TypedScope
from cegis.formats.parsing import Node, error_at, leaves
from cegis.logic import words
from cegis.logic.boxes import Test
from cegis.logic.fields import Field
from cegis.logic.types import Nullable, Number, Type, Value
from cegis.runtime.errors import InputError
from cegis.synthesis.edits.leaves import leaf_of
from cegis.synthesis.edits.parts import Chain, Leaf, Measure, Part, Shape
from cegis.synthesis.edits.spelling import Comparison

Span = tuple[int, int]
_PUNCTUATION = ("_", "RPAR", "LSQB", "RSQB", "COLON", "RBRACE")


def span_of(node: Node) -> Span:
    first = last = node
    while isinstance(first, Tree):
        first = first.children[0]
    while isinstance(last, Tree):
        last = last.children[-1]
    return first.start_pos or 0, last.end_pos or 0


def operands_in(tree: Tree[Token]) -> list[Node]:
    return [c for c in tree.children if isinstance(c, Tree) or not c.type.startswith(_PUNCTUATION)]


def bare(node: Node) -> Node:
    """Without punctuation, as the rest of the language's readers take it."""
    if isinstance(node, Token):
        return node
    children = [bare(child) for child in operands_in(node)]
    return children[0] if node.data == "atom" else Tree(node.data, children)


def is_hole_token(node: Node) -> bool:
    return isinstance(node, Token) and node.type == "HOLE"


@define
class Spellings:
    """What writing a part back needs, beyond its span."""

    comparisons: dict[Part, Comparison] = Factory(dict)
    holes: dict[Part, list[tuple[Span, str]]] = Factory(dict)  # each `??`, and the end that it is
    levels: dict[Part, int] = Factory(dict)  # how tightly it binds


class TestReader(TypedScope):
    __test__ = False  # not for pytest

    def __init__(self, fields: Sequence[Measure], text: str, source: str) -> None:
        super().__init__({m.field: m.field.variables for m in fields}, source)
        self.spellings, self._source_text = Spellings(), text
        self._measures = {(m.field.name, m.kind): m for m in fields}

    def written(self, node: Node) -> str:
        return self._source_text[slice(*span_of(node))]

    def test(self, node: Node) -> Part:
        if any(map(is_hole_token, leaves(node))):
            return self._with_holes(node)
        found = self.evaluate(bare(node))
        tested, formula = self.tested(found), self.condition(found)
        sides = node.children if isinstance(node, Tree) and node.data == "compare" else []
        leaf = Leaf(formula=formula)
        if isinstance(tested, Tested):
            word, test = tested.word, tested.test
            if len(word.bits) == 1 and (whole := tested.on_field()):
                word = Word(word.field, word.field.variables, word.field.type)
                test = whole
                sides = []
            if not (test.spans and test.patterns):
                leaf = leaf_of(self._word_measure(word, not test.patterns, test), test)
        if sides:
            try:
                leaf = self._compared(leaf, *sides)
            except InputError:  # such as two enums: it can still be negated or replaced
                return leaf
        return leaf

    def _word_measure(self, word: Word, is_ordered: bool, test: Test | None = None) -> Measure:
        field, kind = word.field, Measure.of(word.field, test).kind
        kind = "interval" if is_ordered and word.type.is_ordered else kind
        if word.bits != field.variables:
            field = Field(
                f"{Field(field.name)}[{word.shift + len(word.bits) - 1}:{word.shift}]", word.type
            )
        return self._measures.setdefault((field.name, kind), Measure(field, word.bits, kind))

    def _sum_measure(self, text: str, total: Sum) -> Measure:
        low, high = total.integer.low, total.integer.high
        type = Number(low, high, total.scale)
        code = words.OPERATIONS["-"](total.integer, words.integer(low)).widened(type.width)
        made = Measure(Field(text, type), code[::-1], "interval")
        return self._measures.setdefault((f"{text}: {type}", "interval"), made)

    def _is_constant(self, node: Node) -> bool:
        found = self._declared(self.evaluate(bare(node)).operand)
        return isinstance(found, Constant)

    def _compared(self, leaf: Leaf, left: Node, token: Node, right: Node) -> Leaf:
        text, sign = self._source_text, str(token)
        blanks = (
            text[span_of(left)[1] : span_of(token)[0]],
            text[span_of(token)[1] : span_of(right)[0]],
        )
        if is_backwards := self._is_constant(left):
            left, right, sign = right, left, MIRRORED[sign]
        subject, constant, is_offset = self.written(left), self.written(right), False
        value = self._declared(self.evaluate(bare(right)).operand)
        if leaf.measure is None:
            total, other = (self._sum(self.evaluate(bare(side))) for side in (left, right))
            name, is_offset = subject, not isinstance(value, Constant)
            if is_offset:
                name = f"{subject} - {constant if isinstance(right, Token) else f'({constant})'}"
                total, value = operands.add("-", total, other), Constant("0")
            scale = max(total.scale, other.scale)
            measure = self._sum_measure(name, Sum(total.rescaled(scale), scale))
            assert isinstance(value, Constant)
            limit = operands.constant_value(measure.type, value)
            leaf = leaf_of(measure, Test.compared(measure.type, sign, limit))
        assert leaf.measure is not None
        try:
            type = leaf.measure.type
            code = (
                type.code(operands.constant_value(type, value))
                if isinstance(value, Constant)
                else None
            )
        except InputError:
            code = None
        spelling = Comparison(subject, sign, constant, code, blanks, is_backwards, is_offset)
        self.spellings.comparisons[leaf] = spelling
        return leaf

    def _with_holes(self, node: Node) -> Part:
        """A hole is the constant of a comparison, a member of a set, or an end of a range."""
        assert isinstance(node, Tree)
        left, sign, right = node.children if node.data in ("compare", "within") else [node] * 3
        if is_hole_token(left) and node.data == "compare":
            left, right, sign = right, left, Token("COMPARE", MIRRORED[str(sign)])
        is_set = isinstance(right, Tree) and right.data == "set"
        parts: list[Part] = []
        for item in operands_in(right) if is_set and isinstance(right, Tree) else [right]:
            is_range = isinstance(item, Tree) and item.data == "range"
            ends = operands_in(item) if is_range and isinstance(item, Tree) else [item]
            strays = [t for x in (left, *ends) for t in leaves(x) if x is left or t is not x]
            for stray in filter(is_hole_token, strays):
                cause = "a hole stands for a condition, an outcome, or the constant of a test"
                raise error_at(stray, f"{cause}, as in `a + b < ??`", self.source)
            if any(map(is_hole_token, ends)):
                parts.append(self._hole(left, "==" if is_set else str(sign).lower(), ends))
            else:
                parts.append(Leaf(formula=self.formula(Tree("within", [bare(left), bare(item)]))))
                parts[-1].span = span_of(item)
        return Chain(op="or", operands=parts)

    def _hole(self, subject: Node, sign: str, ends: Sequence[Node]) -> Leaf:
        found = self.evaluate(bare(subject))
        word, is_ordered = self._computed(found), len(ends) > 1 or sign[0] in "<>"
        if isinstance(word, Word):
            measure = self._word_measure(word, is_ordered)
        else:
            measure = self._sum_measure(self.written(subject), self._sum(found))
        type = measure.type
        if is_ordered and not type.is_ordered:
            raise error_at(subject, f"the values of {word} have no order", self.source)
        if isinstance(type, Nullable):
            raise error_at(subject, f"{word} may be null; put ?? for the whole test", self.source)
        shape, names = Shape(single=sign != "in"), ["all"]
        if len(ends) > 1:
            with self._at(found):
                low, high = (
                    None if is_hole_token(end) else type.code(self._value(type, end))
                    for end in ends
                )
            shape, names = Shape(low, high), ["low", "high"]
        elif is_ordered:  # `x < c` is not `x >= c`
            is_low = sign in (">=", "<")
            shape = Shape(high=type.count - 1) if is_low else Shape(low=0)
            names = ["low" if is_low else "high"]
        negated = len(ends) == 1 and sign in ("<", ">", "!=")
        leaf = Leaf(measure=measure, shape=shape, negated=negated, actions={"fill"})
        leaf.span = span_of(ends[0])[0], span_of(ends[-1])[1]
        pairs = zip(ends, names, strict=True)
        self.spellings.holes[leaf] = [(span_of(e), name) for e, name in pairs if is_hole_token(e)]
        return leaf

    def _value(self, type: Type, node: Node) -> Value:
        constant = self._constant_for(type, self.evaluate(bare(node)))
        if constant is None:
            raise InputError(f"{self.written(node)} is not a constant")
        return operands.constant_value(type, constant)
