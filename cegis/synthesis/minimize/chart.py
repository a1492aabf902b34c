"""The prime implicant chart: a column for each prime, a row for each one that matters."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from attrs import frozen

from cegis.logic.points import Cube, ones_of
from cegis.synthesis.minimize import primes as generate
from cegis.synthesis.minimize.consensus import consensus_primes, share
from cegis.synthesis.minimize.covering.matrix import Matrix
from cegis.synthesis.minimize.effort import Effort, TooLarge
from cegis.synthesis.minimize.functions import Explicit, Function
from cegis.synthesis.minimize.primes import MAX_PRIMES, unpack
from cegis.synthesis.minimize.rows import cube_rows, table_rows
from cegis.synthesis.minimize.symbolic import Symbolic

_MAX_ENTRIES = 2_000_000  # each takes up to some 300 bytes while the chart is solved
_MAX_ROW_BITS = 1 << 31  # 256 MB of rows as bit sets


@frozen(eq=False)
class Chart:
    primes: Sequence[Cube]
    rows: Sequence[Sequence[frozenset[int]]]  # by output

    def all_rows(self) -> list[frozenset[int]]:
        return [row for rows in self.rows for row in rows]

    def covers(self, chosen: Collection[int]) -> list[list[Cube]]:
        """For each output, an irredundant cover from among the chosen columns."""
        columns, covers = frozenset(chosen), []
        widths = {column: self.primes[column].width + 1 for column in columns}
        for rows in self.rows:
            matrix = Matrix({row & columns for row in rows}, widths)
            covers.append([self.primes[column] for column in matrix.prune(matrix.columns)])
        return covers


class ChartBuilder:
    """Builds a chart over several attempts, keeping the stages that were finished."""

    def __init__(self, functions: Sequence[Function], width: int | None) -> None:
        self.is_hopeless = False  # a limit on memory was met
        self._functions, self._size = functions, functions[0].size
        self._width = self._size if width is None else width
        self._literals = (1 << 2 * self._size) - 1
        self.own_primes: list[list[int]] = []  # packed, of the outputs done so far
        self._forget()

    def _forget(self) -> None:
        self._free: dict[Function, list[Cube]] = {}
        self._places: dict[int, int] = {}  # of the outputs' bits in a term, if not in order
        self._multiplied, self._products = 0, [0]
        self._primes: Sequence[int] | None = None
        self._rows: list[list[frozenset[int]]] = []
        self._entries = 0

    def attempt(self, effort: Effort) -> Chart | None:
        if self.is_hopeless:
            return None
        try:
            if self._primes is None:
                self._primes = self._all_primes(effort)
            for output in range(len(self._rows), len(self._functions)):
                self._rows.append(self._rows_of(output, self._primes, effort))
        except TooLarge:
            if effort.left >= 0:
                self.is_hopeless = True
                self._forget()
            return None
        return Chart([unpack(term, self._size) for term in self._primes], self._rows)

    def _all_primes(self, effort: Effort) -> Sequence[int]:
        functions, size = self._functions, self._size
        tables = [f.sample for f in functions if isinstance(f, Explicit) and f.table.rows is None]
        if len(tables) == len(functions):
            return generate.table_primes(tables, self._width, effort)
        if len(functions) == 1:
            return [term | 1 << 2 * size for term in self._own_primes(functions[0], effort)]
        for function in functions[len(self.own_primes) :]:
            self.own_primes.append(self._own_primes(function, effort))
        listed = [f.sides[0] if isinstance(f, Symbolic) and f.sides else None for f in functions]
        # Small outputs go first, so that the products stay few for as long as they can.
        order = sorted(range(len(functions)), key=lambda j: len(listed[j] or self.own_primes[j]))
        self._places = {output: place for place, output in enumerate(order)}
        for place in range(self._multiplied, len(functions)):
            own, ones = self.own_primes[order[place]], listed[order[place]]
            products = share(self._products, own, place, size, effort, ones)
            self._multiplied, self._products = place + 1, self._narrow(products)
        outputs = (1 << len(functions)) - 1 << 2 * size
        return [term ^ outputs for term in self._products if term & outputs != outputs]

    def _own_primes(self, function: Function, effort: Effort) -> list[int]:
        if isinstance(function, Explicit):
            return self._narrow(generate.sample_primes(function.sample, self._width, effort))
        assert isinstance(function, Symbolic)
        if function.sides is not None:
            return self._narrow(
                generate.listed_primes(*function.sides, self._size, self._width, effort)
            )
        if function not in self._free:
            self._free[function] = function.free_cubes(effort)
        cubes = [*function.terms, *self._free[function]]
        return self._narrow(consensus_primes(cubes, self._size, effort))

    def _narrow(self, terms: Iterable[int]) -> list[int]:
        fitting = (term for term in terms if (term & self._literals).bit_count() <= self._width)
        kept = list(islice(fitting, MAX_PRIMES + 1))
        if len(kept) > MAX_PRIMES:
            raise TooLarge
        return kept

    def _rows_of(self, output: int, primes: Sequence[int], effort: Effort) -> list[frozenset[int]]:
        function = self._functions[output]
        bit = 1 << 2 * self._size + self._places.get(output, output)
        columns = [index for index, term in enumerate(primes) if term & bit]
        own = [primes[index] & self._literals for index in columns]
        effort.spend(len(primes) // 8 + 2 * len(own))
        if isinstance(function, Explicit):
            found = table_rows(function.sample, own, effort)
        else:
            assert isinstance(function, Symbolic)
            ones = function.terms if function.sides is None else function.sides[0]
            found = cube_rows(ones, self._free.get(function, ()), own, self._size, effort)
        rows: list[frozenset[int]] = []
        entries = self._entries
        for row in found:
            rows.append(frozenset([columns[index] for index in ones_of(row)]))
            entries += 2 + len(rows[-1])
            effort.spend(len(rows[-1]) + (len(own) >> 8))
            if entries > _MAX_ENTRIES or len(rows) * len(own) > _MAX_ROW_BITS:
                raise TooLarge
        self._entries = entries
        return rows
