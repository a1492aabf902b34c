"""Grammars, and the programs that derive from them.

Alternatives are terms, since formulas would fold `S & S` to `S`. The line
`grammar S ::= a ; true ; !S ; S & S` is built, with the functions of `terms`, as

    s = nonterminal("S")
    Grammar({"S": (input_term("a"), truth(True), operation("not", s), operation("and", s, s))})

`^`, `|`, `->` and `<->` are the operations "xor", "or", "=>" and "=". `term_of(formula)` gives
the term of a defined name.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from attrs import field, frozen

from cegis.logic.formula import Formula
from cegis.logic.names import quote
from cegis.logic.programs import Program
from cegis.logic.term_formulas import meaning
from cegis.logic.terms import (
    Term,
    input_term,
    nonterminal,
    operation,
    smt_text,
    subterms,
    tree_count,
    truth,
    without_let,
)
from cegis.runtime.errors import InputError

# The spec language's sign and binding strength for each operator that it has.
_INFIX = {"=": (" <-> ", 1), "=>": (" -> ", 2), "or": (" | ", 3), "xor": (" ^ ", 4)}
_INFIX |= {"and": (" & ", 5)}
_TIGHTEST = 6


@frozen(eq=False, repr=False)
class Derivation(Program):
    """A term as a grammar produced it: nothing is simplified, and macros stay unexpanded."""

    inputs: tuple[str, ...]
    term: Term

    @cached_property
    def formula(self) -> Formula:
        return meaning(self.term)

    @cached_property
    def size(self) -> int:
        return tree_count(self.term)

    @property
    def literals(self) -> int:
        return tree_count(self.term, lambda node: node.op == "input")

    @cached_property
    def smt2(self) -> str:
        return smt_text(without_let(self.term))

    @property
    def is_boolean(self) -> bool:
        """Whether it has neither macros nor arithmetic, and so stands without its problem."""
        return all(node.sort == "Bool" and node.op != "macro" for node in subterms([self.term]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Derivation):
            return NotImplemented
        return (self.inputs, self.smt2) == (other.inputs, other.smt2)

    def __hash__(self) -> int:
        return hash((self.inputs, self.smt2))

    def __str__(self) -> str:
        """The term itself or, if the spec language lacks one of its operators, its meaning."""
        if all(map(_has_infix_form, subterms([self.term]))):
            return _infix_text(self.term)
        from cegis.logic.programs import Expression

        return str(Expression(self.inputs, self.formula))


def _has_infix_form(node: Term) -> bool:
    if node.op == "=":
        return len(node.args) == 2
    return node.sort == "Bool" and (node.op in _INFIX or node.op in ("input", "literal", "not"))


def _infix_text(term: Term) -> str:
    text: list[str] = []
    stack: list[tuple[Term, int] | str] = [(term, 0)]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            text.append(item)
            continue
        node, outer = item
        if not node.args:
            text.append(quote(node.data) if node.op == "input" else str(node.data).lower())
        elif node.op == "not":
            stack += [(node.args[0], _TIGHTEST), "!"]
        else:
            sign, strength = _INFIX[node.op]
            parts: list[tuple[Term, int] | str] = []
            for arg in node.args:
                # A chain that nests to the left reads the same without brackets.
                bare = not parts and node.op in ("and", "or", "xor")
                parts += [sign, (arg, strength - bare)]
            stack += reversed(["(", *parts[1:], ")"] if strength <= outer else parts[1:])
    return "".join(text)


def _own_rules(rules: Mapping[str, Iterable[Term]]) -> dict[str, tuple[Term, ...]]:
    return {name: tuple(alternatives) for name, alternatives in rules.items()}


@frozen(eq=False)
class Grammar:
    """The alternatives of each nonterminal. The first nonterminal is the start."""

    rules: Mapping[str, tuple[Term, ...]] = field(converter=_own_rules)

    def __attrs_post_init__(self) -> None:
        if not self.rules:
            raise InputError("a grammar needs a nonterminal")
        for node in subterms(term for terms in self.rules.values() for term in terms):
            if node.op == "nonterminal" and node.data not in self.rules:
                raise InputError(f"the grammar has no rule for {node.data!r}")

    @classmethod
    def default(cls, inputs: Sequence[str]) -> "Grammar":
        """Every term over the inputs, the constants, not, and, or and xor."""
        s = nonterminal("S")
        gates = [operation("not", s), *(operation(op, s, s) for op in ("and", "or", "xor"))]
        return cls({"S": (truth(False), truth(True), *map(input_term, inputs), *gates)})

    @property
    def start(self) -> str:
        return next(iter(self.rules))

    def derives(self, program: Program) -> bool:
        """Parse the program's term bottom-up. This shares nothing with the search."""
        if not isinstance(program, Derivation):
            return False
        by_head: dict[tuple[str, object], list[tuple[str, Term]]] = {}
        for name, alternatives in self.rules.items():
            for pattern in alternatives:
                by_head.setdefault((pattern.op, pattern.data), []).append((name, pattern))
        sources: dict[Term, set[str]] = {}  # the nonterminals that derive each subterm
        for node in subterms([program.term]):
            rules = by_head.get((node.op, node.data), []) if node.op != "nonterminal" else []
            if node.op == "literal":
                rules = rules + by_head.get(("literal", None), [])
            found = sources[node] = set()
            pending = [name for name, pattern in rules if _matches(pattern, node, sources)]
            while pending:
                name = pending.pop()
                if name not in found:
                    found.add(name)
                    pending += [outer for outer, _ in by_head.get(("nonterminal", name), [])]
        return self.start in sources[program.term]


def _matches(pattern: Term, term: Term, sources: Mapping[Term, set[str]]) -> bool:
    pairs = [(pattern, term)]
    while pairs:
        wanted, node = pairs.pop()
        if wanted.op == "nonterminal":
            if wanted.data not in sources[node]:
                return False
            continue
        if (wanted.op, wanted.sort, len(wanted.args)) != (node.op, node.sort, len(node.args)):
            return False
        if wanted.data != node.data and (wanted.op, wanted.data) != ("literal", None):
            return False
        pairs += zip(wanted.args, node.args, strict=True)
    return True
