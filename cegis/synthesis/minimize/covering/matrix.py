"""A sparse covering matrix: its reductions, a greedy cover and a quick lower bound."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from cegis.runtime.budget import Budget

Costs = Sequence[int] | Mapping[int, int]  # by column; positive


class Matrix:
    def __init__(self, rows: Iterable[Collection[int]], costs: Costs) -> None:
        self.rows = {index: set(row) for index, row in enumerate(rows)}
        self.costs = costs
        self.columns: dict[int, set[int]] = {}
        for index, row in self.rows.items():
            for column in row:
                if column in self.columns:
                    self.columns[column].add(index)
                else:
                    self.columns[column] = {index}
        self._replaced: dict[int, int] = {}

    @property
    def entries(self) -> int:
        return sum(map(len, self.rows.values()))

    def cost(self, chosen: Iterable[int]) -> int:
        return sum(self.costs[column] for column in chosen)

    def reduce(self, budget: Budget) -> list[int]:
        """Shrink to the cyclic core; return the columns that this commits to.

        A row's only column is taken. A row that includes another goes, and so does a column
        that another includes at no more cost.
        """
        rows, columns, costs = self.rows, self.columns, self.costs
        taken: list[int] = []
        shrunk_rows, shrunk_columns = set(rows), set(columns)

        def drop_row(index: int) -> None:
            row = rows.pop(index)
            shrunk_columns.update(row)
            for column in row:
                columns[column].remove(index)

        while shrunk_rows or shrunk_columns:
            for index in sorted(shrunk_rows & rows.keys(), key=lambda r: len(rows[r])):
                budget.check()
                if row := rows.get(index):
                    rarest = min([columns[column] for column in row], key=len)
                    for other in [r for r in rarest if row <= rows[r] and r != index]:
                        drop_row(other)
                    if len(row) == 1:
                        taken.extend(row)
                        drop_row(index)
            shrunk_rows.clear()
            for column in sorted(shrunk_columns & columns.keys(), key=lambda c: len(columns[c])):
                budget.check()
                if own := columns[column]:
                    cost = costs[column]
                    for other in min([rows[index] for index in own], key=len):
                        if own <= columns[other] and other != column and costs[other] <= cost:
                            self._replaced[column] = other
                            break
                    else:
                        continue
                shrunk_rows.update(own)
                for index in columns.pop(column):
                    rows[index].remove(column)
            shrunk_columns.clear()
        return taken

    def survivors(self, chosen: Iterable[int]) -> set[int]:
        """A cover from before `reduce`, carried over to the core at no more cost."""
        found = set()
        for column in chosen:
            while column in self._replaced:
                column = self._replaced[column]
            if column in self.columns:
                found.add(column)
        return found

    def components(self) -> list["Matrix"]:
        """The parts that share no column, smallest first."""
        parts, seen = [], set()
        for start in self.rows:
            if start not in seen:
                seen.add(start)
                members, used = [start], set[int]()
                for index in members:
                    for column in self.rows[index] - used:
                        used.add(column)
                        members += self.columns[column] - seen
                        seen |= self.columns[column]
                if len(members) == len(self.rows):
                    return [self]
                parts.append(Matrix([self.rows[index] for index in members], self.costs))
        return sorted(parts, key=lambda part: len(part.rows))

    def greedy(self, budget: Budget) -> list[int]:
        """Take the best column again and again, counting rows with few columns for more."""
        worth = {index: 1 / len(row) for index, row in self.rows.items()}
        heap, chosen, left = [], [], set(self.rows)
        for column, own in self.columns.items():
            budget.check()
            heap.append((-sum(map(worth.__getitem__, own)) / self.costs[column], column))
        heapq.heapify(heap)
        while left:
            budget.check()
            _, column = heapq.heappop(heap)
            if own := self.columns[column] & left:
                entry = -sum(map(worth.__getitem__, own)) / self.costs[column], column
                if heap and entry > heap[0]:
                    heapq.heappush(heap, entry)
                else:
                    chosen.append(column)
                    left -= own
        return self.prune(chosen)

    def prune(self, chosen: Collection[int]) -> list[int]:
        """The cover without needless columns. Dear and small ones go first."""
        times = Counter(index for column in chosen for index in self.columns[column])
        kept = []
        for column in sorted(chosen, key=lambda c: (-self.costs[c], len(self.columns[c]), c)):
            if any(times[index] == 1 for index in self.columns[column]):
                kept.append(column)
            else:
                times.subtract(self.columns[column])
        return kept

    def quick_bound(self, budget: Budget) -> int:
        """Let each row in turn pay what its columns have left of their cost.

        With unit costs this counts rows that share no column.
        """
        left, total = {column: self.costs[column] for column in self.columns}, 0
        crowd = {column: len(own) for column, own in self.columns.items()}
        for row in sorted(self.rows.values(), key=lambda r: sum(map(crowd.__getitem__, r))):
            budget.check()
            if price := min(map(left.__getitem__, row)):
                total += price
                for column in row:
                    left[column] -= price
        return total
