"""Truth tables and exhaustive searches that the product's answers are held against."""

from functools import cache
from itertools import product

from hypothesis import strategies as st

import cegis

NAMES = "abcdef"


def tables(size, dont_cares=True):
    """A value for each point: 0, 1, or None for a don't-care."""
    values = st.sampled_from([0, 1, None] if dont_cares else [0, 1])
    return st.lists(values, min_size=1 << size, max_size=1 << size)


def any_table(size):
    return st.one_of(tables(size, False), tables(size))


def spec_of(table):
    size = len(table).bit_length() - 1
    rows = [f"{p:0{size}b} {'-' if v is None else v}" for p, v in enumerate(table)]
    header = f".i {size}\n.o 1\n.ilb {' '.join(NAMES[:size])}\n.ob y\n"
    return cegis.parse_spec(header + "\n".join(rows), format="pla")


def mismatches(table, program):
    return [p for p, value in enumerate(table) if value is not None and program(p) != value]


@cache
def cubes(size, width):
    """(set of points as bits, literals) for every term within the width."""
    found = []
    for signs in product((None, 0, 1), repeat=size):
        literals = size - signs.count(None)
        if width is None or literals <= width:
            inside = [
                p
                for p in range(1 << size)
                if all(s is None or p >> i & 1 == s for i, s in enumerate(signs))
            ]
            found.append((sum(1 << p for p in inside), literals))
    return found


@cache
def least_costs(kind, size, width, cost="terms"):
    """The least cost of every function that the class can express, by relaxation."""
    full = (1 << (1 << size)) - 1
    best = {"dnf": {0: 0}, "cnf": {full: 0}, "dl": {0: 0, full: 0}}[kind]
    frontier = list(best)
    while frontier:
        function = frontier.pop(0)
        for bits, literals in cubes(size, width):
            price = best[function] + (1 if cost == "terms" else literals)
            options = {"dnf": [function | bits], "cnf": [function & ~bits]}
            for new in options.get(kind, [function | bits, function & ~bits]):
                if price < best.get(new, 1 << 30):
                    best[new] = price
                    frontier.append(new)
    return best


def least_cost(kind, labels, size, width=None, cost="terms"):
    """The least cost of a member that agrees with {point: value}, or None."""
    care = sum(1 << p for p in labels)
    ones = sum(1 << p for p, value in labels.items() if value)
    costs = least_costs(kind, size, width, cost)
    return min((c for function, c in costs.items() if function & care == ones), default=None)


def labels_of(table):
    return {point: value for point, value in enumerate(table) if value is not None}
