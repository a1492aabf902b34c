"""Z3's integer and bit-vector terms over fields, as a formula for each bit."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import z3

from cegis.formats.language import operands
from cegis.formats.text import shown
from cegis.logic import words
from cegis.logic.fields import Field
from cegis.logic.formula import Formula, all_of
from cegis.logic.types import Address, Bus, Number
from cegis.runtime.errors import InputError, close_match

Z3Term = Any
Word = Any  # words.Integer, or words.Bits
# Where Z3's name for an operator is not SMT-LIB's. `_i` marks a divisor that is not 0.
_SMT_NAMES = {"bv2int": "bv2nat"} | {
    f"{name}_i": name for name in ("bvudiv", "bvurem", "bvsdiv", "bvsrem", "bvsmod")
}


class Words:
    """Translates terms of one context. `formulas` holds their Boolean parts, by id."""

    def __init__(self, fields: Mapping[str, Field], formulas: Mapping[int, Formula]) -> None:
        self._fields, self._formulas = fields, formulas
        self._words: dict[int, Word] = {}

    def value(self, root: Z3Term) -> Any:
        """Of a term, or of a comparison between terms."""
        stack = [(root, False)]
        while stack:
            term, is_ready = stack.pop()
            if term.get_id() in self._words:
                continue
            children = term.children()
            if is_ready:
                args = [
                    (self._formulas if z3.is_bool(c) else self._words)[c.get_id()] for c in children
                ]
                self._words[term.get_id()] = self._apply(term, args)
            else:
                stack += [(term, True), *((c, False) for c in children if not z3.is_bool(c))]
        return self._words[root.get_id()]

    def _apply(self, term: Z3Term, args: list[Any]) -> Any:
        if z3.is_int_value(term):
            return words.integer(term.as_long())
        if z3.is_bv(term) and term.size() > words.MAX_WIDTH:
            raise InputError(f"a bit-vector has more than {words.MAX_WIDTH} bits")
        if z3.is_bv_value(term):
            return words.bits_of(term.as_long(), term.size())
        declaration = term.decl()
        kind, name = declaration.kind(), declaration.name()
        if not (z3.is_bool(term) or z3.is_int(term) or z3.is_bv(term)):
            cause = f"{shown(term.sexpr())} is of sort {term.sort()}"
            raise InputError(f"{cause}; over fields, terms are Bool, Int or BitVec")
        if kind == z3.Z3_OP_UNINTERPRETED:
            return self._variable(term, name)
        if kind == z3.Z3_OP_ITE:
            return (words.choose_integer if z3.is_int(term) else words.choose)(*args)
        if kind == z3.Z3_OP_EQ:
            return all_of(words.equal_numbers(args[0], arg) for arg in args[1:])
        if kind == z3.Z3_OP_DISTINCT:
            return all_of(~words.equal_numbers(a, b) for a, b in combinations(args, 2))
        if (name := _SMT_NAMES.get(name, name)) not in words.OPERATIONS:
            raise InputError(f"the Z3 operator {shown(name)} is not supported")
        return words.OPERATIONS[name](*declaration.params(), *args)

    def _variable(self, term: Z3Term, name: str) -> Word:
        if name not in self._fields:
            what = f"{shown(name)} is of sort {term.sort()}, but no input of that name is a number"
            raise InputError(what + close_match(name, list(self._fields)))
        field = self._fields[name]
        type = Bus(field.type.width) if isinstance(field.type, Address) else field.type
        if not isinstance(type, Number | Bus) or (isinstance(type, Number) and type.scale):
            raise InputError(f"{shown(name)} is of sort {term.sort()}, but is declared as {type}")
        low, high = type.value(0), type.value(type.count - 1)
        value = operands.as_sum(operands.Word(field, field.variables, type)).integer
        if z3.is_int(term):
            return value
        size = 1 << term.size()
        if not (-size <= 2 * low and high < (size // 2 if low < 0 else size)):
            raise InputError(f"{field} does not fit a BitVec of {term.size()} bits")
        return value.widened(term.size())
