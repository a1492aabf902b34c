"""`repair` against brute force: every program within two edits is listed, and run."""

from functools import reduce
from itertools import product
from operator import and_, or_
from random import Random

import pytest

import cegis
from cegis import repair

SEEDS = 12
BITS = "a b c d"
FIELDS = "n: 0..4 role: {x, y, z} m"
OPERATORS = {
    "&": lambda a, b: a & b,
    "|": lambda a, b: a | b,
    "^": lambda a, b: a ^ b,
    "->": lambda a, b: ~a | b,
    "<->": lambda a, b: ~(a ^ b),
}


class World:
    """Functions are truth tables, as integers. Nothing here comes from the search."""

    def __init__(self, inputs):
        self.inputs, signature = inputs, cegis.formats.parse_signature(inputs)
        domains = [[f.type.value(c) for c in range(f.type.count)] for f in signature]
        self.points = [dict(zip(signature.names, p, strict=True)) for p in product(*domains)]
        self.full, self.tests, by_field = (1 << len(self.points)) - 1, {}, []
        for name, values in zip(signature.names, domains, strict=True):
            if values == [False, True]:
                own = {name: [True], f"!{name}": [False]}
            elif name == "role":
                own = {f"role == {v}": [v] for v in values}
                own |= {f"role != {v}": set(values) - {v} for v in values}
            else:
                own = {f"n in {a}..{b}": range(a, b + 1) for a in values for b in values if a <= b}
                own |= {f"n < {a}": range(a) for a in values[1:]}
            tables = {text: self.table(lambda p: p[name] in s) for text, s in own.items()}  # noqa: B023
            self.tests |= tables
            by_field.append({self.full, *tables.values()})
        self.new = {t ^ flip for t in self.tests.values() for flip in (0, self.full)} | {
            0,
            self.full,
        }
        self.boxes = {reduce(and_, tables) for tables in product(*by_field)}

    def table(self, function):
        return sum(bool(function(point)) << index for index, point in enumerate(self.points))

    def draw(self, rng, leaves):
        if leaves == 1:
            return rng.choice(sorted(self.tests))
        left = rng.randint(1, leaves - 1)
        return rng.choice("&&||^"), self.draw(rng, left), self.draw(rng, leaves - left)

    def near(self, tree, is_root=True):
        """For 0, 1 and 2 edits, the functions that take no more."""
        if isinstance(tree, str):
            levels = [{self.tests[tree]}, set(self.new), set()]
        else:
            (op, *sides), levels = tree, [set(), set(), set()]
            left, right = (self.near(side, False) for side in sides)
            for i, j in product(range(3), repeat=2):
                for sign, apply in OPERATORS.items():
                    if (cost := i + j + (sign != op)) < 3:
                        levels[cost] |= {apply(a, b) & self.full for a in left[i] for b in right[j]}
            for dropped, kept in zip(sides, (right, left), strict=True):
                if isinstance(dropped, str) or (is_root and op != "^"):
                    levels = [levels[0], levels[1] | kept[0], levels[2] | kept[1]]
        terms = self.new | (self.boxes if is_root else set())
        clauses = {term ^ self.full for term in terms}
        pairs = {op(a, b) for op in (and_, or_) for a in self.new for b in self.new}
        (own,) = levels[0]
        levels[2] |= {op(own, pair) for op in (and_, or_) for pair in pairs}
        for cost in (1, 2):
            for f in levels[cost - 1]:
                levels[cost] |= {
                    f,
                    f ^ self.full,
                    *(f | t for t in terms),
                    *(f & c for c in clauses),
                }
        return levels

    def spec(self, wanted, care):
        def at(point):
            return " & ".join(f"({name} == {str(value).lower()})" for name, value in point.items())

        lines = [
            f"require {at(point)} -> {'' if wanted >> index & 1 else '!'}out"
            for index, point in enumerate(self.points)
            if care >> index & 1
        ]
        return "\n".join([f"inputs {self.inputs}", "outputs out", *lines])


def text(tree):
    return f"({tree})" if isinstance(tree, str) else f"({text(tree[1])} {tree[0]} {text(tree[2])})"


@pytest.mark.parametrize("inputs", [BITS, FIELDS])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_fewest_edits_are_those_of_brute_force(inputs, seed):
    world, rng = World(inputs), Random(seed)
    tree = world.draw(rng, rng.randint(1, 4))
    levels = world.near(tree)
    wanted = rng.choice(sorted(rng.choice(levels[1:])))
    wanted ^= (seed % 4 == 0) << rng.randrange(len(world.points))
    care = world.full if seed % 3 else rng.getrandbits(len(world.points)) | 1
    fewest = next((k for k, fs in enumerate(levels) if any(not (f ^ wanted) & care for f in fs)), 3)
    options = {"blind": seed % 2 == 0, "rule": rng.choice(["smallest", "hamming", "random"])}
    result = repair(world.spec(wanted, care), text(tree), **options)
    assert not (world.table(result["out"].program) ^ wanted) & care
    assert min(result.edits, 3) == fewest and result["out"].minimal
    assert cegis.Verifier(world.spec(wanted, care)).check(result.text)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_of_single_edits_to_bits_the_one_that_changes_least_is_taken(seed):
    world, rng = World(BITS), Random(seed)
    world.boxes = set()  # a new term is a last resort
    tree = world.draw(rng, rng.randint(2, 5))
    (old,), near, _ = world.near(tree)
    point = 1 << rng.randrange(len(world.points))
    result = repair(world.spec(~old, point), text(tree))
    changed = world.table(result["out"].program) ^ old
    assert changed.bit_count() == min((f ^ old).bit_count() for f in near if (f ^ old) & point)
    assert len(result["out"].changes) == min(2, changed.bit_count())
