"""Write Int and bit-vector nonterminals out, so that the searches meet only Boolean ones."""

import math
from collections import Counter
from collections.abc import Hashable
from itertools import chain, product

from attrs import evolve

from cegis.logic.bitsets import cube_columns, evaluate
from cegis.logic.formula import support
from cegis.logic.grammar import Grammar
from cegis.logic.term_formulas import Evaluator, TooManyGates, Value
from cegis.logic.terms import Term, fill, holes, input_term, tree_count
from cegis.logic.words import Integer
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError

_MAX_GATES = 200_000  # the limit on arithmetic in a file
_MAX_TERMS = 24  # for one numeric nonterminal
_MAX_INSTANCES = 1000  # of one alternative
_MAX_COMPARED = 8  # terms over more children and inputs than this are not compared


def hole_name(index: int) -> str:
    return f"\0{index}"  # no reader lets an input have such a name


class BooleanPatterns:
    """For each Boolean nonterminal, its alternatives with their meanings over `hole_name`s."""

    def __init__(self, grammar: Grammar, budget: Budget = UNLIMITED, reach: int = 0) -> None:
        """Each step of `reach` keeps twice the numeric terms, and builds them one level deeper."""
        self._most_terms, self._most_instances = _MAX_TERMS << reach, _MAX_INSTANCES << 2 * reach
        self.is_whole = True  # False if derivations were left out, so that nothing can be proved
        self._alternatives, self._budget = grammar.rules, budget
        self._numeric: dict[str, list[Term]] = {
            name: []
            for name, terms in self._alternatives.items()
            if any(t.sort != "Bool" for t in terms)
        }
        for _ in range(len(self._numeric) + 2 + reach):
            if not sum(map(self._unfold, reversed(self._numeric))):
                break
        else:
            self.is_whole = False
        self.of = {
            name: self._patterns(name) for name in self._alternatives if name not in self._numeric
        }

    def _unfold(self, name: str) -> bool:
        """Apply a numeric nonterminal's productions once more. True if that changed anything."""
        distinct: dict[Hashable, Term] = {}
        for term, value in sorted(self._patterns(name), key=lambda pair: tree_count(pair[0])):
            distinct.setdefault(_behaviour(term, value), term)
        # If there are too many, keep the smallest few for each number of children.
        counts, ranks = Counter[int](), dict[Term, int]()
        for term in distinct.values():
            counts[children := len(holes(term))] += 1
            ranks[term] = counts[children] * (3 if children > 2 else 1 if children else 2)
        self.is_whole &= len(ranks) <= self._most_terms
        old, new = self._numeric[name], sorted(ranks, key=ranks.__getitem__)[: self._most_terms]
        self._numeric[name] = new
        return (len(old), sum(map(tree_count, old))) != (len(new), sum(map(tree_count, new)))

    def _patterns(self, name: str) -> list[tuple[Term, Value]]:
        found = []
        for term in chain.from_iterable(map(self._instances, self._alternatives[name])):
            self._budget.check()
            children = (input_term(hole_name(index)) for index in range(len(holes(term))))
            try:
                found.append((term, Evaluator(_MAX_GATES)(fill(term, children))))
            except TooManyGates:
                raise
            except InputError:  # a division by zero, or a variable that another production binds
                self.is_whole = False
        return found

    def _instances(self, term: Term) -> list[Term]:
        if term.op == "literal" and term.data is None:
            values = range(1 << min(term.sort, 4)) if isinstance(term.sort, int) else range(-1, 4)
            self.is_whole &= isinstance(term.sort, int) and term.sort <= 4
            return [evolve(term, data=value) for value in sorted(values, key=abs)]
        if term.args and tree_count(term) > _MAX_GATES:
            raise InputError(f"a grammar production has more than {_MAX_GATES:,} nodes")
        if not self._numeric:
            return [term]
        choices = [self._numeric.get(hole.data, [hole]) for hole in holes(term)]
        while math.prod(map(len, choices)) > self._most_instances:
            self.is_whole, most = False, max(map(len, choices))
            choices = [choice[: most - 1] for choice in choices]
        return [fill(term, parts) for parts in product(*choices)]


def _behaviour(term: Term, value: Value) -> Hashable:
    """Equal for terms that take the same children to the same numbers."""
    bits = value.bits if isinstance(value, Integer) else value
    names = sorted(support(*bits))
    if len(names) > _MAX_COMPARED:
        return term
    columns = dict(zip(names, cube_columns(len(names)), strict=True))
    tables = evaluate(bits, columns, (1 << (1 << len(names))) - 1)
    return tuple(hole.data for hole in holes(term)), tuple(names), tuple(tables)
