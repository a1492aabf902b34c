"""Leave out the inputs that no target mentions."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial, reduce
from operator import or_

from cegis.logic.formula import FALSE, cover, substitute, variables, walk
from cegis.logic.points import Cube, ones_of
from cegis.runtime.budget import Budget
from cegis.solvers.choose import table_for
from cegis.solvers.sample import Sample
from cegis.solvers.table import Table
from cegis.synthesis.minimize.covers import Target
from cegis.synthesis.minimize.functions import Explicit, Function
from cegis.synthesis.minimize.symbolic import Symbolic

_REMEMBERED = 1 << 16  # terms: more than most covers have, in some 20 MB


class Projection:
    def __init__(self, inputs: Sequence[str], targets: Sequence[Target]) -> None:
        self._targets = targets
        cares = [target.care for target in targets]
        needed = set(cares)
        for node in reversed(walk(cares)):
            if node in needed and node.op == "cover":  # it lists every input, used or not
                needed.update(node.args[-1 - p] for p in ones_of(_mentioned(node.data)))
            elif node in needed:
                needed.update(node.args)
        mask = _mentioned(term for target in targets for term in target.terms)
        self._args = variables(inputs)
        args = self._args[::-1]
        self._positions = [p for p, arg in enumerate(args) if mask >> p & 1 or arg in needed]
        self._rank = {position: rank for rank, position in enumerate(self._positions)}
        self.inputs = tuple(inputs[-1 - position] for position in reversed(self._positions))
        self._unused = dict.fromkeys(set(inputs).difference(self.inputs), FALSE)
        # Outputs share most of their terms, and so does one cover with the next.
        self._narrowed = lru_cache(_REMEMBERED)(partial(_moved, self._rank))
        self._widened = lru_cache(_REMEMBERED)(partial(_moved, dict(enumerate(self._positions))))

    def narrow(self, cubes: Iterable[Cube]) -> tuple[Cube, ...]:
        if not self._unused:
            return tuple(cubes)
        return tuple(map(self._narrowed, cubes))

    def widen(self, cubes: Iterable[Cube]) -> tuple[Cube, ...]:
        if not self._unused:
            return tuple(cubes)
        return tuple(map(self._widened, cubes))

    def _listed(self, target: Target) -> tuple[Cube, ...]:
        kept = sum(1 << position for position in self._positions)
        nodes = [n for n in walk([target.care]) if n.op == "cover" and n.args == self._args]
        return self.narrow(dict.fromkeys(c for n in nodes for c in n.data if not c.mask & ~kept))

    def functions(self, budget: Budget) -> list[Function]:
        cares = [target.care for target in self._targets]
        cares = substitute(cares, self._unused) if self._unused else cares
        functions: list[Function] = []
        whole: Table | None = None  # one full table serves all targets
        for care, target in zip(cares, self._targets, strict=True):
            budget.check()
            terms = self.narrow(target.terms)
            table = whole or table_for(self.inputs, care, budget)
            if table is None:
                functions.append(Symbolic(self.inputs, care, terms, self._listed(target), budget))
                continue
            whole = table if table.rows is None else None
            ones = table.bits(care, cover(table.variables, terms))
            functions.append(Explicit(Sample(table, ones, table.bits(care) ^ ones), budget))
        return functions


def _moved(places: Mapping[int, int], cube: Cube) -> Cube:
    return Cube(*(sum(1 << places[position] for position in ones_of(bits)) for bits in cube))


def _mentioned(cubes: Iterable[Cube]) -> int:
    return reduce(or_, (cube.mask for cube in cubes), 0)
