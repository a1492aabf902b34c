"""Find a cheaper set cover by local search with row weights. It proves nothing.

It stays just below the cost of the best cover and swaps columns. Rows that stay uncovered grow
heavier, which pushes it out of local minima. After Gao, Yao, Weise and Li, "An efficient local
search heuristic with row weighting for the unicost set covering problem", 2015.
"""

from collections.abc import Collection, Iterable
from random import Random

from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.covering.matrix import Matrix

_SCALE = 1 << 40  # keeps weight per cost an integer


class Selection:
    """Chosen columns, and for each the weight, per cost, of the rows that it alone covers."""

    def __init__(self, rows: Iterable[int]) -> None:
        self.uncovered = set(rows)
        length = max(self.uncovered, default=-1) + 1
        self.weights = [1] * length
        self.times = [0] * length
        self.owners = [0] * length  # the XOR of a row's chosen columns: the column, if only one
        self.loss: dict[int, int] = {}  # oldest first, which breaks ties
        self.cost = 0
        self._chosen: dict[int, tuple[Collection[int], int]] = {}
        self._scale: dict[int, int] = {}

    def add(self, column: int, rows: Collection[int], cost: int) -> None:
        times, owners, weights = self.times, self.owners, self.weights
        loss, scale, gained = self.loss, self._scale, 0
        for row in rows:
            count = times[row]
            if not count:
                gained += weights[row]
            elif count == 1:
                loss[owners[row]] -= weights[row] * scale[owners[row]]
            times[row] = count + 1
            owners[row] ^= column
        self.uncovered.difference_update(rows)
        scale[column] = _SCALE // cost
        loss[column] = gained * scale[column]
        self._chosen[column] = rows, cost
        self.cost += cost

    def remove(self, column: int) -> None:
        times, owners, weights = self.times, self.owners, self.weights
        loss, scale = self.loss, self._scale
        rows, cost = self._chosen.pop(column)
        del loss[column], scale[column]
        self.cost -= cost
        for row in rows:
            count = times[row] = times[row] - 1
            owner = owners[row] = owners[row] ^ column
            if not count:
                self.uncovered.add(row)
            elif count == 1:
                loss[owner] += weights[row] * scale[owner]

    def new_row(self) -> int:
        """Add a row that no chosen column covers."""
        self.uncovered.add(len(self.weights))
        self.weights.append(1)
        self.times.append(0)
        self.owners.append(0)
        return len(self.weights) - 1

    def least_useful(self, spared: int) -> int:
        """The column to give up next; `spared` only if it is the last."""
        loss = self.loss
        if spared not in loss or len(loss) == 1:
            return min(loss, key=loss.__getitem__)
        own = loss.pop(spared)
        column = min(loss, key=loss.__getitem__)
        loss[spared] = own
        return column

    def raise_weights(self) -> None:
        for row in self.uncovered:
            self.weights[row] += 1


class WeightingSearch:
    def __init__(self, matrix: Matrix, start: Collection[int], budget: Budget) -> None:
        self.best = list(start)
        self._matrix, self._budget, self._rng = matrix, budget, Random(0)
        self._limit = matrix.cost(start)
        self._selection = Selection(matrix.rows)
        self._removed_at = dict.fromkeys(matrix.columns, -10)
        self._step, self._newest = 0, -1
        for column in start:
            self._selection.add(column, matrix.columns[column], matrix.costs[column])

    def run(self, steps: int, floor: int) -> bool:
        """Go on for that many swaps, or until a cover costs `floor`. True if `best` improved."""
        matrix, selection, before = self._matrix, self._selection, self._limit
        for _ in range(steps):
            self._budget.check()
            self._step += 1
            self._shed()
            if self._limit <= floor:
                break
            self._newest = self._best_column(self._rng.choice(tuple(selection.uncovered)))
            selection.add(self._newest, matrix.columns[self._newest], matrix.costs[self._newest])
            self._shed(room=0)
            selection.raise_weights()
        return self._limit < before

    def _shed(self, room: int | None = None) -> None:
        """Note any better cover, and remove columns until one of cost `room` would fit."""
        selection = self._selection
        if room is None:
            room = self._matrix.costs[self._newest] if self._newest >= 0 else 0
        while selection.loss:
            if not selection.uncovered and selection.cost < self._limit:
                self.best, self._limit = list(selection.loss), selection.cost
            if selection.cost + room < self._limit:
                return
            column = selection.least_useful(self._newest)
            selection.remove(column)
            self._removed_at[column] = self._step

    def _best_column(self, row: int) -> int:
        rows, costs, weights = self._matrix.rows, self._matrix.costs, self._selection.weights
        options, removed_at = rows[row], self._removed_at
        gains = dict.fromkeys(options, weights[row])
        for other in self._selection.uncovered:
            if other != row:
                weight = weights[other]
                for column in options & rows[other]:
                    gains[column] += weight
        best, top, oldest = -1, -1.0, 0
        recent = self._step - 1 - self._rng.randrange(3)
        for column, gain in gains.items():
            when = removed_at[column]
            score = gain / costs[column] if when <= recent else 0
            if score > top or (score == top and when < oldest):
                best, top, oldest = column, score, when
        return best
