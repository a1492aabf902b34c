"""Version 1 of what `diff` and `cases` write keeps its members and their meaning."""

import json

import cegis
from tests.released.helpers import assert_holds
from tests.support import ROOT

STORED = ROOT / "tests" / "stored" / "review-1"


def test_the_stored_changes_are_still_what_is_found():
    now = cegis.diff(STORED / "old.csv", STORED / "new.csv").to_json()
    assert_holds(now, json.loads((STORED / "changes.json").read_text()))


def test_the_stored_cases_keep_their_members():
    """Other cases may serve as well, but the stored ones stay right."""
    then = json.loads((STORED / "cases.json").read_text())
    now = cegis.cases(STORED / "old.csv").to_json()
    assert now.keys() >= then.keys() and now["cases"][0].keys() >= then["cases"][0].keys()
    program = cegis.read_spec(STORED / "old.csv").stated["fare"]
    assert all({"fare": program(case["values"])} == case["expected"] for case in then["cases"])
