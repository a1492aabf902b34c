"""What `simplify` says became of each rule."""

from cegis.logic.boxes import Test
from cegis.logic.fields import Field, Signature
from cegis.logic.rule_lists import RuleList
from cegis.logic.types import Number
from cegis.synthesis.minimize.boxes import rule_changes

PORT = Signature((Field("port", Number(0, 99)),))


def listed(*rules):
    return RuleList(PORT, tuple(((Test(((a, b),)),), code) for a, b, code in rules), 0)


def test_each_kind_of_change_is_named():
    stated = listed(
        (1, 2, 1), (3, 4, 1), (3, 3, 0), (10, 10, 0), (8, 9, 1), (20, 29, 1), (20, 39, 1)
    )
    result = listed((1, 4, 1), (10, 10, 0), (8, 10, 1), (20, 29, 1), (30, 39, 1), (50, 50, 0))
    assert [str(change) for change in rule_changes(stated, result)] == [
        "dropped rule 3",
        "merged rules 1, 2 into new rule 1",
        "widened rule 5 into new rule 3",
        "narrowed rule 7 into new rule 5",
        "added new rule 6",
    ]


def test_the_second_of_two_equal_rules_is_dropped_under_its_own_number():
    changes = rule_changes(listed((1, 2, 1), (1, 2, 1)), listed((1, 2, 1)), numbers=[7, 4])
    assert [(change.kind, change.rules) for change in changes] == [("dropped", (4,))]
