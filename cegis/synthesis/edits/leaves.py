"""One test on one measure as a part, and the test that it is after its edits."""

from collections.abc import Mapping, Sequence

from cegis.logic.boxes import Test
from cegis.synthesis.edits.parts import (
    Bracketed,
    Chain,
    Edit,
    Leaf,
    Measure,
    NewTest,
    Part,
    parts_of,
)

Edits = Mapping[Part, Sequence[Edit]]


def leaf_of(measure: Measure, test: Test) -> Leaf:
    """A list of numbers or addresses also has its members, each of which can change alone."""
    if measure.kind == "set":
        return Leaf(measure=measure, test=test)
    others = test.complement(measure.type)
    negated = test.negated or 0 < len(others.spans) < len(test.spans)
    leaf = Leaf(measure=measure, test=others if negated else test, negated=negated)
    items = [Test((span,)) for span in leaf.test.spans]
    items += [Test((), (pattern,)) for pattern in leaf.test.patterns]
    if len(items) > 1:
        members = [
            Leaf(
                measure=measure,
                test=t,
                keeps_measure=True,
                is_member=True,
                actions={"replace", "drop"},
            )
            for t in items
        ]
        leaf.definition = Bracketed(inner=Chain(op="or", operands=members), negates=negated)
    return leaf


def union(tests: Sequence[Test]) -> Test:
    """Of tests that are not negated."""
    return Test.of([s for t in tests for s in t.spans], [p for t in tests for p in t.patterns])


def only_test(new: NewTest, measure: Measure) -> Test:
    test = new.tests[measure]
    return test.complement(measure.type) if new.negated else test


def test_of(leaf: Leaf, edits: Edits) -> Test:
    """With the edits of its members, but not its own."""
    assert leaf.measure is not None
    tests = []
    for member in parts_of([leaf.definition] if leaf.definition else []):
        if isinstance(member, Leaf) and member not in edits:
            tests.append(member.test)
        elif isinstance(member, Leaf) and edits[member][-1].action == "replace":
            tests.append(edits[member][-1].test.tests[leaf.measure])
    test = union(tests) if leaf.definition else leaf.test
    return test.complement(leaf.measure.type) if leaf.negated else test
