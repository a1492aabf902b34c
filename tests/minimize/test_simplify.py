from itertools import combinations, product
from random import Random

import pytest

import cegis
from cegis.jobs.simplify.api import class_warnings, simplify_hint
from cegis.jobs.simplify.stated import Stated
from cegis.logic.formula import parity, variables
from cegis.logic.points import Cube
from cegis.logic.shapes import Shapes
from cegis.runtime.budget import UNLIMITED
from cegis.synthesis.minimize import collapse
from cegis.synthesis.minimize.consensus import consensus_primes
from cegis.synthesis.minimize.effort import Effort
from cegis.synthesis.minimize.primes import listed_primes, unpack
from tests.support import SHARED, needs_shared, points_of, run_cegis

NAMES = ["a", "b", "c", "d"]
PARITY = " ^ ".join(f"x{index}" for index in range(24))


def random_formula(rng, depth=3):
    if not depth or rng.random() < 0.1:
        return rng.choice(["", "!"]) + rng.choice(NAMES)
    sign = rng.choice([" & ", " | ", " & ", " | ", " ^ ", " -> "])
    return f"({random_formula(rng, depth - 1)}{sign}{random_formula(rng, depth - 1)})"


def products(rng, count, inner=" & ", size=8):
    drawn = (rng.sample(range(size), rng.randint(2, 4)) for _ in range(count))
    return [inner.join(f"{rng.choice(['', '!'])}x{i}" for i in term) for term in drawn]


@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl", "expr"])
def test_it_keeps_the_function_and_finds_the_minimum_that_queries_do(kind):
    for seed in range(4):
        text = random_formula(Random(seed), 2 if kind == "expr" else 3)
        result = cegis.simplify(text, inputs=NAMES, program_class=kind)
        given = cegis.formats.parse_program(text, NAMES)
        assert all(result["y0"].program(point) == given(point) for point in range(16))
        learned = cegis.synthesize(text, inputs=NAMES, program_class=kind)["y0"]
        assert (result.queries, result["y0"].minimal) == (0, True)
        assert result["y0"].size == learned.size


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl", "expr"])
def test_a_spec_of_the_class_never_grows_even_without_time(kind, seed):
    rng = Random(seed)
    rules = [f"{term} then {rng.randint(0, 1)}" for term in products(rng, 9)]
    text = {
        "dnf": " | ".join(products(rng, 9)),
        "cnf": " & ".join(f"({clause})" for clause in products(rng, 9, " | ")),
        "dl": f"if {' elif '.join(rules)} else {seed % 2}",
        "expr": " ^ ".join(f"({term})" for term in products(rng, 9)),
    }[kind]
    names = [f"x{index}" for index in range(8)]
    spec = f"inputs {' '.join(names)}\noutputs y\nassume x0 | x1\nrequire y <-> ({text})"
    given = cegis.formats.parse_program(text, names)
    found = cegis.simplify(spec, program_class=kind, timeout=0)["y"]
    assert found.status == "solved" and found.size <= given.size
    assert all(found.program(point) == given(point) for point in range(64, 256))


def test_a_list_is_read_off_its_formula_with_no_more_rules():
    names = [f"x{index}" for index in range(5)]
    for rng in map(Random, range(150)):
        terms = products(rng, rng.randint(1, 4), size=5) + rng.sample(names, rng.randint(0, 2))
        rules = [f"{term} then {rng.randint(0, 1)}" for term in rng.sample(terms, len(terms))]
        text = f"(if {' elif '.join(rules)} else {rng.randint(0, 1)}) | false"
        given = cegis.formats.parse_program(text, names)
        read = Shapes(names).decision_list(given.formula)
        assert read.size <= len(rules), text
        assert points_of(read.formula, names) == points_of(given.formula, names)


def test_dont_cares_help_and_sharing_is_counted():
    text = ".i 3\n.o 2\n.type fr\n110 11\n111 10\n100 00\n"
    result = cegis.simplify(cegis.parse_spec(text, format="pla"), share=True)
    assert str(result["y0"].program) == "x1"
    record = result.to_json()
    assert (record["size"], record["minimal"], record["before"]) == (2, True, {"size": 2})
    assert record["outputs"][0]["before"] == {"size": 2, "literals": 6}


def test_bounds_are_met_or_refuted():
    text = "a & b | a & !b | c & d | !a & !c & !d"
    assert cegis.simplify(text, max_size=3)["y0"].size == 3
    assert cegis.simplify(text, max_size=2).status == "unrealizable"
    assert cegis.simplify("a & b & c | a & b & !c", width=2)["y0"].program.literals == 2
    assert cegis.simplify("a & b & c", width=2).status == "unrealizable"


def test_a_contradiction_has_a_witness_and_a_relation_is_refused():
    result = cegis.simplify("inputs a b\noutputs y\nrequire a -> y\nrequire b -> !y", timeout=0)
    assert (result.status, [e.point for e in result["y"].witness]) == ("unrealizable", ["11"])
    with pytest.raises(cegis.InputError, match="only a relation"):
        cegis.simplify("inputs a\noutputs y z\nrequire y ^ z")


def test_a_wide_formula_is_collapsed_by_sat():
    text = " & ".join(f"x{i}" for i in range(20)) + " & (p | q) & (r ^ s)"
    found = cegis.simplify(text)["y0"]
    assert (found.size, found.program.literals, found.minimal) == (4, 4 * 23, True)


def test_a_hopeless_class_is_named_early_with_one_that_would_do(monkeypatch):
    found = cegis.simplify(PARITY)["y0"]
    assert found.status == "unknown" and "--class expr" in found.reason
    assert cegis.simplify(PARITY, program_class="expr")["y0"].size == 47
    spec = cegis.Verifier(PARITY).spec
    assert "unlikely to end" in class_warnings(spec, None)[0]
    assert not class_warnings(spec, "expr")
    assert not class_warnings(cegis.Verifier(PARITY.replace("^", "|")).spec, None)
    monkeypatch.setattr(collapse, "_PATIENT_LITERALS", 1000)
    pairs = " & ".join(f"(p{i} | q{i})" for i in range(30))
    assert "(--class cnf) holds it in 30 clauses" in cegis.simplify(pairs)["y0"].reason


def test_the_estimate_is_near_the_terms_of_a_parity():
    odd = parity(variables(f"x{index}" for index in range(24)))
    assert 2**22 < collapse.terms_needed(odd, ~odd) < 2**24


def test_a_synthesis_that_runs_out_of_time_points_here():
    spec = cegis.Verifier("a & b").spec
    assert "cegis simplify" in simplify_hint(cegis.synthesize(spec, timeout=0), spec)[0]
    assert not simplify_hint(cegis.synthesize(spec, max_queries=0), spec)


def test_a_typed_spec_without_a_program_is_fitted():
    spec = (
        "inputs age: 0..99\noutputs y: {low, mid, high}\n"
        "require age < 18 -> y == low\n"
        "require age in 41..65 -> y == mid\nrequire age > 65 -> y == high"
    )
    program = cegis.simplify(spec)["y"].program
    ages = 0, 17, 41, 65, 66, 99
    assert [program({"age": age}) for age in ages] == ["low", "low", "mid", "mid", "high", "high"]
    assert program.size == 2


def test_the_command_shows_sizes_and_what_became_of_rules(tmp_path):
    table = tmp_path / "rules.csv"
    table.write_text("age: 0..120,band\n<10,young\n10..17,young\n5..8,old\nany,old\n")
    done = run_cegis("simplify", table, "--class", "dl")
    assert done.returncode == 0 and "with no queries" in done.stdout
    assert "#   before: 3 rules" in done.stdout and "dropped rule" in done.stdout
    record = run_cegis("simplify", "-e", "a & b | a & !b", "--json").json
    (output,) = record["outputs"]
    assert (output["program"], output["before"]["size"], record["queries"]) == ("a", 2, 0)


@pytest.mark.parametrize("seed", range(10))
def test_primes_of_cubes_agree_with_brute_force(seed):
    rng, size = Random(seed), 5
    cubes = [Cube(m, v) for m, v in product(range(32), repeat=2) if not v & ~m]

    def points(some):
        return {point for point in range(32) for cube in some if cube.holds(point)}

    def primes(zeros):
        clear = [cube for cube in cubes if not points([cube]) & zeros]
        return {c for c in clear if not any(o != c and o.covers(c) for o in clear)}

    ones = rng.sample([cube for cube in cubes if cube.width > 2], 4)
    zeros = rng.sample([cube for cube in cubes if not points([cube]) & points(ones)], 4)
    effort = Effort(10**9, UNLIMITED)
    found = [unpack(term, size) for term in listed_primes(ones, zeros, size, size, effort)]
    assert sorted(found) == sorted(p for p in primes(points(zeros)) if points([p]) & points(ones))
    found = [unpack(term, size) for term in consensus_primes(ones, size, effort)]
    assert sorted(found) == sorted(primes(set(range(32)) - points(ones)))


@pytest.mark.parametrize("seed", range(6))
def test_listed_cubes_share_as_well_as_their_truth_table(seed, monkeypatch):
    rng = Random(seed)
    rows = [
        f"{code:03b}{''.join(rng.choices('01--', k=4))} {''.join(rng.choices('011-', k=4))}"
        for code in range(8)
    ]
    spec = cegis.parse_spec(".i 7\n.o 4\n.type fr\n" + "\n".join(rows), format="pla")
    expected = cegis.simplify(spec, share=True).shared
    monkeypatch.setattr("cegis.synthesis.minimize.projection.table_for", lambda *_: None)
    assert cegis.simplify(spec, share=True).shared == expected and expected.minimal


def test_essential_primes_are_proved_without_a_chart(monkeypatch):
    monkeypatch.setattr("cegis.synthesis.minimize.chart.ChartBuilder.attempt", lambda *_: None)
    terms = [f"x{i} & !x{j} & z{i}{j}" for i, j in combinations(range(7), 2)]
    found = cegis.simplify(" | ".join(terms))["y0"]
    assert (found.size, found.minimal) == (21, True)


@needs_shared
def test_a_public_file_reaches_its_known_shared_minimum():
    shared = cegis.simplify(SHARED / "data" / "pla" / "duke2.pla", share=True).shared
    assert (shared.size, shared.minimal) == (86, True)


def test_a_program_that_is_only_read_is_still_checked_against_its_class(monkeypatch):
    monkeypatch.setattr(Stated, "as_written", lambda self, kind: self.program)
    with pytest.raises(AssertionError, match="outside its class"):
        cegis.simplify("a & b & c", width=2, minimize=False)
