"""Small models on which tools have gone wrong, with their right answers."""

import pytest

import cegis
from cegis.formats import emit, read_spec
from tests.dmn.models import CASES
from tests.support import needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize(
    ("old", "new", "inputs"),
    [
        ("null_reviewed", "null_approved", {"score": None}),
        ("two_decisions", "two_decisions_changed", {"age": -(2**31)}),
    ],
)
def test_pairs_that_differ(old, new, inputs):
    assert cegis.Verifier(CASES / f"{old}.dmn").check(CASES / f"{new}.dmn").inputs == inputs


@pytest.mark.parametrize(
    "name",
    [
        *("null_after_simplify", "null_declared", "untyped_numbers", "date_as_string", "camunda"),
        *("date_output", "mixed_output", "one_input_twice", "escape", "date_and_time"),
        *("priority_numbers", "empty_string"),
    ],
)
def test_tables_that_are_already_short_are_written_as_they_are(name):
    spec = read_spec(path := CASES / f"{name}.dmn")
    assert emit("dmn", spec, cegis.simplify(spec).programs) == path.read_text()


@pytest.mark.parametrize(
    ("name", "kind", "rules", "value"),
    [
        ("unique_overlap", "conflict", (1, 2), 80),
        ("null_rule", "gap", (), 600),
        ("hours", "unreachable", (2,), "09:00:00"),
        ("expression_input", "gap", (), 5),
        ("collect", "duplicate", (1, 3), 65),
    ],
)
def test_the_one_fault_of_each(name, kind, rules, value):
    (finding,) = cegis.lint(CASES / f"{name}.dmn").findings
    assert (finding.kind, finding.rules) == (kind, rules) and value in finding.values.values()
