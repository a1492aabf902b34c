"""Solve a small covering problem exactly, in less time than HiGHS takes to load.

Branch on the columns of a shortest row; bound by an independent set of rows (see Coudert, "On
solving covering problems", 1996).
"""

from cegis.logic.points import ones_of
from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.covering.matrix import Matrix


def branch(matrix: Matrix, best: list[int], steps: int, budget: Budget) -> tuple[list[int], bool]:
    """The cheapest cover found, starting from `best`, and whether the search was complete."""
    names = sorted(matrix.columns, key=lambda c: (matrix.costs[c], -len(matrix.columns[c]), c))
    bit_of = {column: 1 << index for index, column in enumerate(names)}
    costs = [matrix.costs[column] for column in names]
    limit = matrix.cost(best)
    # Rows as bit sets, the columns taken and their cost, and the columns ruled out.
    stack = [([sum(bit_of[c] for c in row) for row in matrix.rows.values()], 0, 0, 0)]
    while stack:
        budget.check()
        rows, taken, spent, banned = stack.pop()
        steps -= len(rows)
        if steps < 0:
            return best, False
        rows = sorted([row & ~banned for row in rows if not row & taken], key=int.bit_count)
        if not rows:
            if spent < limit:
                best, limit = [names[index] for index in ones_of(taken)], spent
            continue
        if not rows[0]:
            continue
        bound, used = spent, 0
        for row in rows:
            if not row & used:
                used |= row
                bound += costs[(row & -row).bit_length() - 1]
        if bound < limit:
            for index in reversed(list(ones_of(rows[0]))):
                earlier = rows[0] & (1 << index) - 1
                stack.append((rows, taken | 1 << index, spent + costs[index], earlier))
    return best, True
