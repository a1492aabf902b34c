"""Names in force, and the reading of sorts and terms under them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from lark import Token

from cegis.formats.sygus.sexpr import Form, Item, name_of
from cegis.formats.sygus.signatures import CORE, OPERATORS, result_sort
from cegis.formats.text import natural, shown
from cegis.logic.terms import Macro, Sort, Term, operation, sort_text, subterms, truth
from cegis.logic.trampoline import Steps, run
from cegis.logic.words import MAX_WIDTH
from cegis.runtime.errors import InputError, close_match

_NUMBER = re.compile(r"-?[0-9]+|#b[01]+|#x[0-9A-Fa-f]+")
_UNSUPPORTED = {"forall": "quantifiers", "exists": "quantifiers", "match": "datatypes"}


class Function(NamedTuple):
    """What an application of a name becomes."""

    op: str
    data: object
    parameters: tuple[Sort, ...]
    sort: Sort

    @classmethod
    def of_macro(cls, macro: Macro) -> "Function":
        return cls("macro", macro, tuple(sort for _, sort in macro.parameters), macro.body.sort)


def _old_gates() -> dict[str, Macro]:
    """Gates that older solvers knew without a definition."""
    a, b = Term("bound", (), "a"), Term("bound", (), "b")
    bodies = {"iff": operation("=", a, b), "xnor": operation("=", a, b)}
    bodies |= {f"n{op}": operation("not", operation(op, a, b)) for op in ("and", "or")}
    bodies["implies"] = operation("=>", a, b)
    return {name: Macro(name, (("a", "Bool"), ("b", "Bool")), t) for name, t in bodies.items()}


_OLD_GATES = _old_gates()


class Scope:
    def __init__(self, source: str) -> None:
        self.source = source
        self.is_v1 = False  # set by any syntax that only SyGuS-IF 1 has
        self.constants: dict[str, Term] = {}
        self.functions: dict[str, Function] = {}
        self.sorts: dict[str, Sort] = {"Bool": "Bool", "Int": "Int"}
        self._local: dict[str, list[Term]] = {}

    def error(self, item: Item, cause: str) -> InputError:
        return InputError(cause, self.source, item.line, item.column)

    def form(self, item: Item, shape: str, *lengths: int) -> Form:
        if not isinstance(item, Form) or (lengths and len(item) not in lengths):
            raise self.error(item, f"expected {shape}")
        return item

    def symbol(self, item: Item) -> str:
        if isinstance(item, Form) or item[0] in '":' or _NUMBER.fullmatch(item) or item == "||":
            raise self.error(item, "expected a name")
        if item in ("true", "false"):
            raise self.error(item, f"{item} cannot be used as a name")
        return name_of(item)

    def new_name(self, item: Item) -> str:
        name = self.symbol(item)
        if name in self.constants or name in self.functions or str(item) in CORE:
            raise self.error(item, f"{shown(name)} is already defined")
        return name

    def define(self, name: str, function: Function) -> None:
        if function.parameters:
            self.functions[name] = function
        else:
            self.constants[name] = Term(function.op, (), function.data, function.sort)

    @contextmanager
    def binding(self, values: Mapping[str, Term]) -> Iterator[None]:
        for name, value in values.items():
            self._local.setdefault(name, []).append(value)
        yield
        for name in values:
            self._local[name].pop()

    def sort(self, item: Item) -> Sort:
        if isinstance(item, Token) and name_of(item) in self.sorts:
            return self.sorts[name_of(item)]
        if isinstance(item, Form) and item[:-1] in (["_", "BitVec"], ["BitVec"]):
            self.is_v1 |= len(item) == 2
            return self._width(item, self._index(item[-1]))
        name = item.head if isinstance(item, Form) else item
        raise self.error(item, f"the sort {shown(str(name))} is not supported")

    def require_bool(self, item: Item, what: str) -> None:
        if (sort := self.sort(item)) != "Bool":
            raise self.error(item, f"{what} has sort {sort_text(sort)}; only Bool is supported")

    def pairs(self, item: Item) -> dict[str, Item]:
        """The sorts, still unread, of a list like ((a Bool) (b Bool))."""
        found: dict[str, Item] = {}
        for pair in self.form(item, "a list like ((a Bool) (b Bool))"):
            atom, sort = self.form(pair, "a name and a sort, like (a Bool)", 2)
            if (name := self.symbol(atom)) in found:
                raise self.error(atom, f"{shown(name)} is listed twice")
            found[name] = sort
        return found

    def term(self, item: Item, sort: Sort, *, in_grammar: bool = False) -> Term:
        """A `let` becomes sharing, except in a grammar, where it is part of what is derived."""
        term: Term = run(self._read(item, in_grammar))
        if term.sort != sort:
            raise self.error(item, f"expected sort {sort_text(sort)}, not {sort_text(term.sort)}")
        return term

    def _read(self, item: Item, in_grammar: bool) -> Steps[Term]:
        if isinstance(item, Token):
            return self._atom(item)
        match item.head:
            case "let":
                term: Term = yield self._let(item, in_grammar)
                return term
            case "!" if len(item) > 1:
                annotated: Term = yield self._read(item[1], in_grammar)
                for key, value in pairwise(item[2:]):
                    if key == ":named" and not in_grammar:
                        self._name(value, annotated)
                return annotated
            case "_":
                digits = self.form(item, "a constant like (_ bv5 8)", 3)[1]
                if isinstance(digits, Form) or not re.fullmatch("bv[0-9]{1,160}", digits):
                    raise self.error(item, "expected a constant like (_ bv5 8)")
                width = self._width(item, self._index(item[2]))
                return Term("literal", (), int(digits[2:]) % (1 << width), width)
            case head if head in _UNSUPPORTED:
                raise self.error(item, f"{_UNSUPPORTED[head]} are not supported")
        if not item:
            raise self.error(item, "expected a term, not ()")
        args = []
        for arg in item[1:]:
            if isinstance(arg, Token):
                args.append(self._atom(arg))
            else:
                args.append((yield self._read(arg, in_grammar)))
        return self.apply(item[0], args)

    def _name(self, item: Item, term: Term) -> None:
        if any(self._local.values()) and any(node.op == "bound" for node in subterms([term])):
            raise self.error(item, "a named term cannot use a parameter")
        self.constants[self.new_name(item)] = term

    def _let(self, form: Form, in_grammar: bool) -> Steps[Term]:
        _, bindings, body = self.form(form, "(let ((NAME TERM) ...) TERM)", 3)
        values: dict[str, Term] = {}
        for binding in self.form(bindings, "a list of bindings"):
            atom, *sort, value = self.form(binding, "a binding, like (NAME TERM)", 2, 3)
            if (name := self.symbol(atom)) in values:
                raise self.error(atom, f"{shown(name)} is bound twice")
            values[name] = yield self._read(value, in_grammar)
            self.is_v1 |= bool(sort)
            if sort and self.sort(sort[0]) != values[name].sort:
                raise self.error(value, f"this value is not of the sort of {shown(name)}")
        names = {name: Term("bound", (), name, value.sort) for name, value in values.items()}
        with self.binding(names if in_grammar else values):
            term: Term = yield self._read(body, in_grammar)
        return (
            Term("let", (*values.values(), term), tuple(values), term.sort) if in_grammar else term
        )

    def _atom(self, atom: Token) -> Term:
        if atom in ("true", "false"):
            return truth(atom == "true")
        name = name_of(atom)
        if atom[0] in "-#0123456789" and _NUMBER.fullmatch(atom):
            return self._number(atom)
        if self._local.get(name):
            return self._local[name][-1]
        if name in self.constants:
            return self.constants[name]
        if name in self.functions:
            raise self.error(atom, f"{shown(name)} needs arguments")
        if atom[0] == '"' or re.fullmatch(r"[0-9]+\.[0-9]+", atom):
            raise self.error(atom, f"the sort of {shown(name)} is not supported")
        known = ["true", "false", *(n for n, v in self._local.items() if v), *self.constants]
        raise self.error(atom, f"{shown(name)} is not defined{close_match(name, known)}")

    def _number(self, atom: Token) -> Term:
        if atom[0] == "#":
            bits = 1 if atom[1] == "b" else 4
            width = self._width(atom, bits * (len(atom) - 2))
            return Term("literal", (), int(atom[2:], 1 << bits), width)
        self._width(atom, len(atom) * 10 // 3)
        return Term("literal", (), int(atom), "Int")

    def _index(self, item: Item) -> int:
        return natural(item if isinstance(item, Token) else "(", "an index", self.source, item.line)

    def _width(self, item: Item, width: int) -> int:
        if not 0 < width <= MAX_WIDTH:
            raise self.error(item, f"a number or bit-vector must have 1 to {MAX_WIDTH} bits")
        return width

    def apply(self, head: Item, args: Sequence[Term]) -> Term:
        indices: tuple[int, ...] = ()
        if isinstance(head, Form):
            if head.head != "_" or len(head) < 3:
                raise self.error(head, "expected an operator")
            indices = tuple(map(self._index, head[2:]))
            head = head[1]
        name, sorts = self.symbol(head), tuple([arg.sort for arg in args])
        function = None if str(head) in CORE or indices else self.functions.get(name)
        if function is None and name in OPERATORS:
            if (sort := result_sort(name, indices, sorts)) is not None:
                sort = self._width(head, sort) if isinstance(sort, int) else sort
                return Term(name, tuple(args), indices or None, sort)
        elif function is None and name in self.constants:
            if not args:
                return self.constants[name]
        elif function is None and name not in _OLD_GATES:
            hint = close_match(name, [*sorted(CORE), *self.functions])
            raise self.error(head, f"the function {shown(name)} is not defined{hint}")
        else:
            function = function or Function.of_macro(_OLD_GATES[name])
            if function.parameters == sorts:
                return Term(function.op, tuple(args), function.data, function.sort)
        given = " ".join(map(sort_text, sorts[:8])) + (" ..." if len(sorts) > 8 else "")
        raise self.error(head, f"{shown(name)} cannot be applied to ({given})")
