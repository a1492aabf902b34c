"""Few test inputs, such that every small edit of a spec that matters fails one of them.

>>> result = cases("age >= 18 & member", inputs="age: 0..120 member")
>>> [(*case.values.values(), case.expected["y0"]) for case in result.cases]
[(18, True, True), (120, True, True), (17, True, False), (18, False, False)]
"""

from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

from attrs import evolve

from cegis.formats.tables.options import TableKeywords
from cegis.jobs.cases.choosing import Chooser
from cegis.jobs.cases.deriving import Plan, plan_for
from cegis.jobs.cases.goals import Goal, goals_of
from cegis.jobs.cases.result import Case, CasesResult
from cegis.jobs.decisions.decider import FREE, Choice, Decider, Split
from cegis.jobs.decisions.lists import ListDecider
from cegis.jobs.decisions.reading import decider_of, refuse_unused, spec_of
from cegis.jobs.decisions.regions import lift_deadline, some_point, with_sets
from cegis.logic.names import quote
from cegis.logic.spec import Only, Spec, find_output, output_keys
from cegis.logic.types import Value
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.keywords import takes
from cegis.solvers.diagram import TooManyNodes
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus

if TYPE_CHECKING:
    from cegis.formats.functions.reading import Reading


@takes(TableKeywords)
def cases(
    spec: Any,
    *,
    only: Only = None,
    inputs: Any = None,
    timeout: float | None = None,
    format: str | None = None,
    **table: Unpack[TableKeywords],
) -> CasesResult:
    """Test inputs for a table, a spec, a function or a formula, with their right outcomes.

    Each live rule decides one, and both sides of each threshold are tried. Reading a file counts
    toward `timeout`, but is not cut short by it.
    """
    budget = Budget().within(timeout)
    read = read_for_cases(spec, inputs, format, table)
    names = [find_output(key, read.outputs, read.source) for key in output_keys(only)]
    places = [read.outputs.index(name) for name in dict.fromkeys(names or read.outputs)]
    decider = decider_of(read).giving(places, [{}] * len(places))
    try:
        budget.check()
        result = with_sets(decider.signature, lambda sets: _cases(sets, read, decider), budget)
    except Stopped as stop:
        result = CasesResult(incomplete=(str(stop),))
    result = evolve(result, notes=read.notes, warnings=read.warnings)
    return _with_caveats(result, read) if read.format == "dmn" else result


def _with_caveats(result: CasesResult, spec: Spec) -> CasesResult:
    """What the reading of a DMN file leaves open."""
    from cegis.formats.dmn.caveats import caveats_of

    caveats, warnings = caveats_of(spec, None), list(result.warnings)
    computed = tuple(field.name for field in result.outputs if caveats.computed(field.name))
    if caveats.scope:
        warnings.append(f"the cases cover {caveats.scope}")
    if caveats.doubt:
        warnings.append(f"some of these inputs may be impossible, since {caveats.doubt}")
    for name in computed:
        warnings.append(f"some outcomes of {quote(name)} are given as their FEEL expressions")
    incomplete = (*result.incomplete, *filter(None, [caveats.undecided]))
    return evolve(result, warnings=tuple(warnings), incomplete=incomplete, unevaluated=computed)


def read_for_cases(given: Any, inputs: Any, format: str | None, table: TableKeywords) -> Spec:
    spec = spec_of(given, inputs, format, table)
    refuse_unused(table, [spec])
    return spec


def _cases(sets: BoxSets, spec: Spec, decider: Decider) -> CasesResult:
    chooser = Chooser(sets)
    if isinstance(decider, ListDecider):
        split = Split([], {})  # a list is asked point by point, which spares building all its sets
        plans = [Plan(decider, _care(sets, decider))]
    else:
        split = decider.split(sets, sets.valid)
        plans = [plan_for(sets, spec, split, *output) for output in enumerate(decider.outputs)]
    edits = 0
    incomplete = [
        f"{quote(plan.rules.outputs[0].name)} takes too many rules to edit them all"
        for plan in plans
        if not plan.is_whole
    ]
    try:
        for plan in plans:
            anything = plan.rules.branches[-1].box
            reached = (Goal(points, anything, is_edit=False) for _, points in plan.cells)
            for goal in chain(goals_of(sets, plan.rules, plan.care), reached):
                chooser.add(goal)
                edits += goal.is_edit
    except TooManyNodes:
        raise
    except Stopped as stop:
        incomplete.append(f"{stop}, so the later rules are not tried")
    lift_deadline(sets)
    points = sorted({some_point(sets, points) for points in chooser.cases})
    found = [_case(sets, spec, decider, split, point) for point in points]
    return CasesResult(
        cases=tuple(sorted(found, key=lambda case: (case.rule is None, case.rule or 0))),
        signature=decider.signature,
        outputs=decider.outputs,
        rules=sum(len(plan.rules.branches) - 1 for plan in plans),
        are_written=all(plan.is_written for plan in plans),
        edits=edits,
        incomplete=tuple(incomplete),
    )


def _care(sets: BoxSets, rules: ListDecider) -> Points:
    """The inputs at which the list gives some output a value."""
    assumed = sets.valid & sets.space.bits(rules.assume)
    if not any(FREE in branch.outcomes for branch in rules.branches):
        return assumed
    unsaid = assumed
    for partition in rules.split(sets, assumed).outcomes:
        unsaid &= partition.get(FREE, sets.empty)
    return minus(assumed, unsaid)


def _case(sets: BoxSets, spec: Spec, decider: Decider, split: Split, point: int) -> Case:
    origin, outcomes = decider.at(sets, split, point)
    if spec.function is not None:
        outcomes = (_computed(spec.function, point, *outcomes),)
    expected = {
        output.name: outcome
        for output, outcome in zip(decider.outputs, outcomes, strict=True)
        if not isinstance(outcome, Choice)
    }
    return Case(decider.signature.values(point), expected, origin)


def _computed(reading: "Reading", point: int, label: Value) -> Value:
    """A function's outcome such as `total * 0.9`, worked out for this input."""
    translation = reading.translation
    for ending in reading.endings:
        if ending.outcome.terms and translation.holds(ending.where, point):
            return ending.outcome.with_values(partial(translation.value_at, point)).label
    return label
