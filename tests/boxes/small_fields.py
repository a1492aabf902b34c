"""Small typed problems, and their answers by brute force."""

from itertools import combinations, product

from cegis.logic.boxes import Test, box_holds
from cegis.logic.boxes import tests_in as count_tests
from cegis.logic.fields import Field, Signature
from cegis.logic.points import Cube
from cegis.logic.types import BOOL, Address, Bus, Enum, Number
from cegis.solvers.diagram import Diagram
from cegis.solvers.table import Table
from cegis.synthesis.minimize.boxes import Labels


class ShortAddress(Address):
    count = 8


TYPES = [
    ShortAddress(),
    BOOL,
    Number(-2, 2),
    Number(1, 3),
    Number(-3, 2, 1),
    Enum(("a", "b", "c")),
    Bus(2),
]


def random_signature(rng, most_points=30):
    while True:
        types = rng.choices(TYPES, k=rng.randint(1, 3))
        signature = Signature(tuple(Field(f"x{i}", type) for i, type in enumerate(types)))
        if len(all_codes(signature)) <= most_points:
            return signature


def all_codes(signature):
    return list(product(*(range(field.type.count) for field in signature)))


def any_sets(type):
    subsets = (s for n in range(1, type.count) for s in combinations(range(type.count), n))
    return [Test.of((code, code) for code in subset) for subset in subsets]


def simple_tests(type):
    if isinstance(type, Address | Bus):
        cubes = product(range(1, type.count), range(type.count))
        tests = [Test((), (Cube(mask, value),)) for mask, value in cubes if not value & ~mask]
        return [test for test in tests if test.is_simple(type)]
    return [test for test in any_sets(type) if test.is_simple(type)]


def random_box(rng, signature, tests=simple_tests):
    return tuple(rng.choice(tests(f.type)) if rng.random() < 0.7 else None for f in signature)


def labels_of(signature, known, kind):
    points = {signature.join(codes): label for codes, label in known.items()}
    bits = signature.bits
    space = (
        Diagram(bits) if kind == "diagram" else Table(bits, rows=points if kind == "rows" else None)
    )
    by_code = {}
    for point, label in points.items():
        by_code[label] = by_code.get(label, space.full ^ space.full) | space.single(point)
    return Labels(signature, space, by_code)


def best_costs(signature, known, form, width=None):
    """For each number of rules that can do, the fewest tests, by trying every list."""
    points = list(known)
    labelled = {c: sum(1 << i for i, p in enumerate(points) if known[p] == c) for c in range(3)}
    outcomes, defaults = {"dl": ([0, 1, 2],) * 2, "dnf": ([1], [0]), "cnf": ([0], [1])}[form]
    boxes = {}
    for box in product(*([None, *simple_tests(field.type)] for field in signature)):
        held = sum(1 << i for i, point in enumerate(points) if box_holds(box, point))
        if width is None or count_tests(box) <= width:
            boxes[held] = min(boxes.get(held, 9), count_tests(box))
    layer, seen, found, size = {(1 << len(points)) - 1: 0}, {}, {}, 0
    while layer:
        seen.update(layer)
        done = [n for left, n in layer.items() if any(not left & ~labelled[c] for c in defaults)]
        if done:
            found[size] = min(done)
        following, most = {}, min(found.values(), default=99)
        for left, spent in layer.items():
            for held, tests in boxes.items():
                if any(not held & left & ~labelled[c] for c in outcomes):
                    rest = left & ~held
                    if spent + tests < min(most, seen.get(rest, 99), following.get(rest, 99)):
                        following[rest] = spent + tests
        layer, size = following, size + 1
    return found
