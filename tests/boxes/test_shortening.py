"""The minimiser of programs over fields, against brute force and known answers."""

from random import Random

import pytest

from cegis import Interrupted, read_spec, simplify
from cegis.formats import parse_program, parse_signature
from cegis.logic.boxes import tests_in as count_tests
from cegis.logic.rule_lists import RuleList
from cegis.logic.types import BOOL, Enum
from cegis.runtime.budget import UNLIMITED
from cegis.solvers import sat
from cegis.solvers.diagram import Diagram
from cegis.synthesis.minimize.boxes import Labels, exact, fit_boxes, shorten
from cegis.synthesis.minimize.boxes.geometry import box_at
from cegis.synthesis.minimize.boxes.labels import Draft
from cegis.synthesis.minimize.boxes.merging import Precedence
from cegis.synthesis.minimize.boxes.sets import LabelledSets
from cegis.synthesis.minimize.effort import Effort
from tests.boxes.small_fields import all_codes, best_costs, labels_of, random_box, random_signature
from tests.support import SHARED, needs_shared

THREE = Enum(("low", "mid", "high"))


def random_problem(seed):
    rng = Random(seed)
    signature, form = random_signature(rng, 18), rng.choice(["dl", "dl", "dnf", "cnf"])
    type = rng.choice([BOOL, THREE]) if form == "dl" else BOOL
    share = rng.choice([0.6, 1])
    known = {c: rng.randrange(type.count) for c in all_codes(signature) if rng.random() < share}
    known = dict(rng.sample(list(known.items()), min(len(known), 11)))
    default, types = int(form == "cnf"), [field.type for field in signature]
    rules = tuple((box_at(types, c), label) for c, label in known.items() if label != default)
    target = labels_of(signature, known, rng.choice(["diagram", "table", "table", "rows"]))
    return known, target, RuleList(signature, rules, default, type, form), rng


def assert_fits(program, known, width=None):
    signature = program.signature
    assert {codes: program.code_at(signature.join(codes)) for codes in known} == known
    for box, code in program.rules:
        assert all(t is None or t.is_simple(f.type) for f, t in zip(signature, box, strict=True))
        assert width is None or count_tests(box) <= width
        assert program.form == "dl" or code == (program.form == "dnf") != program.default


@pytest.mark.parametrize("seed", range(60))
def test_minimal_is_what_brute_force_finds(seed):
    known, target, stated, rng = random_problem(seed)
    width, cost = rng.choice([None, None, 1, 2]), rng.choice(["terms", "literals"])
    costs = best_costs(stated.signature, known, stated.form, width).items()
    steps = list(shorten(target, stated, cost=cost, width=width, budget=UNLIMITED))
    assert bool(steps) == bool(costs)
    if steps:
        way = 1 if cost == "terms" else -1
        best = min(pair[::way] for pair in costs)
        for program, bound in steps:
            assert_fits(program, known, width)
            assert bound <= best[0]
        assert (program.size, program.literals)[::way] == best
        assert bound == best[0]


@pytest.mark.parametrize("seed", range(100, 140))
def test_unrealizable_is_what_brute_force_finds(seed):
    known, target, stated, rng = random_problem(seed)
    width, most = rng.choice([None, 0, 1, 2]), rng.choice([None, 0, 1, 2, 3])
    sizes = best_costs(stated.signature, known, stated.form, width)
    found = fit_boxes(
        target, stated.type, stated.form, max_size=most, width=width, budget=UNLIMITED
    )
    assert (found is not None) == any(most is None or size <= most for size in sizes)
    if found is not None:
        assert_fits(found, known, width)
        assert most is None or found.size <= most


def stated_list(signature, text, type=THREE):
    program = parse_program(text, signature, type=type)
    space = Diagram(program.inputs)
    cases = {code: space.bits(formula) for code, formula in program.cases.items()}
    return Labels(program.signature, space, cases), program


def shortest(signature, text):
    *_, (program, bound) = shorten(*stated_list(signature, text), budget=UNLIMITED)
    return " ".join(str(program).split()), bound


def test_blocks_merge_and_a_hidden_rule_goes():
    assert shortest(
        "src: ipv4 port: 0..65535",
        """if src in 10.0.0.0/25 & port == 22 then high
        elif src in 10.0.0.0/8 & port >= 1024 then mid
        elif src in 10.0.0.128/25 & port == 22 then high
        elif src in 10.1.0.0/16 & port == 8080 then high else low""",
    ) == (
        "if src in 10.0.0.0/24 & port == 22 then high "
        "elif src in 10.0.0.0/8 & port >= 1024 then mid else low",
        2,
    )


def test_a_bound_is_true_of_the_tests_that_the_table_uses():
    """With intervals alone, four rules are needed. This table shows that it may list values."""
    text = "if n in {1, 3} then high elif n in {5, 7} then high else low"
    assert shortest("n: 0..9", text)[1] == 1
    text = " elif ".join(f"n == {n} then high" for n in (1, 3, 5, 7))
    assert shortest("n: 0..9", f"if {text} else low")[1] == 4


@pytest.mark.parametrize("seed", range(30))
def test_rough_merging_keeps_the_function(seed):
    rng = Random(seed)
    signature = random_signature(rng, 100)
    rules = tuple((random_box(rng, signature), rng.randrange(3)) for _ in range(12))
    stated = RuleList(signature, rules, 0, THREE)
    known = {codes: stated.code_at(signature.join(codes)) for codes in all_codes(signature)}
    sets = LabelledSets(labels_of(signature, known, "table"), Effort(10**9, UNLIMITED))
    order = Precedence(sets, Draft(list(rules), 0), rough=True)
    order.merge()
    assert_fits(RuleList(signature, tuple(order.ordered(rng).rules), 0, THREE), known)


def test_a_rule_is_recovered_from_rows_with_round_thresholds():
    signature, rng = parse_signature("age: 18..90 income: 0..200000"), Random(1)
    rows = [(rng.randint(18, 90), rng.randint(0, 200_000)) for _ in range(3000)]
    known = {(a - 18, i): int((a >= 30 and i >= 80_000) or i >= 150_000) for a, i in rows}
    target = labels_of(signature, known, "rows")
    first = fit_boxes(target, BOOL, "dnf", max_size=None, width=None, budget=UNLIMITED)
    *_, (program, bound) = shorten(target, first, budget=UNLIMITED)
    assert (str(program), bound) == ("age >= 30 & income >= 80000 | income >= 150000", 2)


@needs_shared
@pytest.mark.parametrize(("name", "size"), [("soza_121", 12), ("soza_140", 9), ("soza_150", 3)])
def test_short_access_lists_are_proved_minimal(name, size):
    (output,) = simplify(read_spec(SHARED / f"data/rules/stanford_{name}.csv")).outputs
    assert (output.program.size, output.minimal) == (size, True)


def test_ctrl_c_within_a_hard_proof_is_an_interrupt(monkeypatch):
    class HardSat(sat.Sat):
        def __init__(self, budget):
            super().__init__(budget)
            self._is_hard = True

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(exact, "Sat", HardSat)
    monkeypatch.setattr(sat, "run_interruptibly", interrupt)
    with pytest.raises(Interrupted) as stop:
        simplify("a > 2 & b > 2 | a < 2 & b < 2", inputs="a: 0..9 b: 0..9", program_class="dl")
    assert stop.value.result["y0"].program.size == 2
