import csv
import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cegis.core.rules.registry import HISTORY_RULES
from cegis.core.rules.rule import Rule
from cegis.learning import ConceptClass, Domain, TooLarge, complexity, concept_class
from cegis.learning.exact.game import make_game
from cegis.learning.exact.minimax import halving_worst_case
from cegis.logic.formula import FALSE
from cegis.logic.points import Cube
from cegis.logic.programs import DNF
from cegis.runtime.errors import InputError
from tests.learning.brute_force import dimension, game_value
from tests.learning.random_classes import DOMAINS, MODELS, classes
from tests.support import ROOT, SHARED, needs_shared


class Largest(Rule):
    def better(self, query, point):
        return ~query.below(point + 1)


class FirstInputOnly(Rule):
    def admits(self, query):
        return query.variables[0]


class Circular(Rule):
    def better(self, query, point):
        return ~FALSE


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=25)
@given(classes(), st.booleans(), st.sampled_from([0, 0, 0.25]))
def test_values_equal_brute_force(model, concepts, aware, epsilon):
    found = complexity(concepts, model, aware=aware, epsilon=epsilon)
    assert found.value == game_value(concepts, model, aware, epsilon=epsilon)
    assert (
        halving_worst_case(make_game(concepts, model, aware=aware, epsilon=epsilon)) >= found.value
    )


@settings(max_examples=60)
@given(classes(most=14), st.sampled_from(["vcd", "ldim", "sd"]))
def test_dimensions_equal_brute_force(concepts, name):
    assert complexity(concepts, name).value == dimension(concepts, name)


@settings(max_examples=40)
@given(classes(most=7), st.sampled_from(["min", "prox"]), st.booleans())
def test_other_distances_equal_brute_force(concepts, model, aware):
    def lopsided(x, y):
        return sum(
            (i + 1) * max(a - b, 2 * (b - a)) for i, (a, b) in enumerate(zip(x, y, strict=True))
        )

    for ours, theirs in ((lopsided, lopsided), ("version_space", None)):
        found = complexity(concepts, model, aware=aware, distance=ours)
        assert found.value == game_value(concepts, model, aware, theirs)


@settings(max_examples=30)
@given(classes(DOMAINS[1:2]), st.booleans(), st.integers(0, 7))
def test_own_rules_and_anchors_equal_brute_force(concepts, aware, anchor):
    def nearer(p, q):
        return ((p ^ anchor).bit_count(), p) < ((q ^ anchor).bit_count(), q)

    for rule, better in ((Largest(), lambda p, q: p > q), ("hamming", nearer)):
        found = complexity(concepts, rule=rule, aware=aware, anchor=anchor)
        assert found.value == game_value(concepts, "cegis", aware, better=better)


def test_choosing_a_radius_helps_only_an_aware_learner():
    concepts = concept_class("singletons", 3)
    assert complexity(concepts, rule="any").value == 7
    assert complexity(concepts, rule="proximity").value < 7
    assert complexity(concepts, rule="proximity", aware=False).value <= 7


def test_rules_under_which_no_learner_ends_are_refused():
    with pytest.raises(InputError, match="no learner can finish"):
        complexity(concept_class("singletons", 2), rule=FirstInputOnly())
    with pytest.raises(InputError, match="cycle"):
        complexity(concept_class("singletons", 2), rule=Circular())
    visible = ConceptClass.of_labels(["0001", "0010", "0011"], Domain.cube(2))
    assert complexity(visible, rule=FirstInputOnly()).value == 1


@needs_shared
def test_a_sample_of_the_reference_table():
    with (SHARED / "baselines" / "exact.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["size"]) <= 64]
    for row in Random(0).sample(rows, 150):
        pairs = (pair.split("=") for pair in row["params"].split(";") if pair)
        concepts = concept_class(row["class"], int(row["m"]), **{k: int(v) for k, v in pairs})
        found = complexity(concepts, row["model"], aware=row["aware"] == "1")
        assert (found.size, found.value) == (int(row["size"]), int(row["value"])), row


@pytest.mark.parametrize(
    ("name", "m", "parameters", "size"),
    [
        ("monomials_or_clauses", 5, {}, 2 * 3**5 - 10),
        ("decision_lists", 4, {"k": 2}, 666),
        ("decision_lists", 3, {"k": 0}, 2),
        ("mdnf", 4, {"s": 6, "z": 4}, 168 - 2),  # the Dedekind number, less the constants
        ("dnf", 3, {"s": 4, "z": 3, "zero": 1}, 256),
        ("rectangles", 3, {"g": 3, "empty": 1}, 6**3 + 1),
    ],
)
def test_class_sizes(name, m, parameters, size):
    assert len(concept_class(name, m, **parameters)) == size


def test_a_class_of_programs():
    programs = [DNF(("a", "b"), (Cube(mask, mask),)) for mask in (0, 1, 2, 3, 3)]
    assert set(ConceptClass.of_programs(programs).tables) == set(
        concept_class("monotone_monomials", 2).tables
    )


def test_a_game_deeper_than_the_call_stack():
    line = ConceptClass.of_tables(Domain.grid(1100), (1 << point for point in range(1100)))
    assert complexity(line, "mq").value == 1099


@pytest.mark.parametrize("model", ["min", "cegis_any", "vcd", "sd"])
def test_a_time_limit_gives_true_bounds(model):
    concepts = concept_class("monomials_or_clauses", 3)
    found = complexity(concepts, model, timeout=0)
    assert found.value is None
    assert found.lower <= complexity(concepts, model).value <= found.upper


def test_large_classes_are_refused():
    for name, m in (("monomials", 10**9), ("monomials", 12), ("decision_lists", 9)):
        with pytest.raises(TooLarge):
            concept_class(name, m)
    with pytest.raises(TooLarge):
        complexity(concept_class("singletons", 11), "prox")


@settings(max_examples=40)
@given(classes(), st.sampled_from(MODELS), st.booleans())
def test_a_strategy_names_every_concept_within_the_value(concepts, model, aware):
    found = complexity(concepts, model, aware=aware, strategy=True)
    nodes, place = found.strategy["nodes"], concepts.domain.names.index

    def walk(index, told):
        """The depth below a node, and the concepts at its ends, which must fit what was told."""
        node = nodes[index]
        if "concepts" in node:
            (name,) = node["concepts"]
            assert all(name[place(point)] == str(label) for point, label in told)
            return 0, {name}
        depth, names = 0, set()
        for reply in node["replies"]:
            news = [(reply["point"], reply["point_label"])] if "point" in reply else []
            news += [(node["ask"]["at"], reply["label"])] if "label" in reply else []
            below, more = walk(reply["next"], told + news)
            depth, names = max(depth, below + ("accepted" not in reply)), names | more
        return depth, names

    assert walk(0, []) == (found.value, set(concepts.names))


def test_the_stored_strategy_is_still_what_is_written():
    stored = json.loads((ROOT / "tests" / "stored" / "strategy-v1.json").read_text())
    assert complexity(concept_class("example7"), "min", strategy=True).strategy == stored


@pytest.mark.parametrize("rule", HISTORY_RULES)
def test_a_rule_that_reads_the_history_has_no_value(rule):
    with pytest.raises(InputError, match="reads the history"):
        complexity(concept_class("monomials", 2), rule=rule)
