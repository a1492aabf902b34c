"""List every change of outcome between two versions of a rule set.

>>> result = diff("age >= 18", "age >= 16", inputs="age: 0..120")
>>> [(change.when, change.count) for change in result.changes]
[('age in 16..17', 2)]
"""

import os
from typing import Any, Unpack

from attrs import evolve

from cegis.formats.tables.options import TableKeywords
from cegis.jobs.decisions.reading import refuse_unused, spec_of
from cegis.jobs.decisions.regions import count, lift_deadline, with_sets
from cegis.jobs.diff.changes import Comparison
from cegis.jobs.diff.entries import Described, described, entries_of, rank
from cegis.jobs.diff.filters import wanted_outcomes
from cegis.jobs.diff.pairing import Pair, pair_of, pair_with_nothing
from cegis.jobs.diff.result import DiffResult
from cegis.logic.formula import TRUE
from cegis.logic.spec import Only, Spec
from cegis.oracles.coerce import as_condition
from cegis.oracles.forms import is_function
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.keywords import takes
from cegis.solvers.diagram import TooManyNodes
from cegis.synthesis.minimize.boxes.sets import BoxSets

MAX_CHANGES = 10_000


@takes(TableKeywords)
def diff(
    old: Any,
    new: Any,
    *,
    to: Any = None,
    from_: Any = None,
    where: Any = None,
    only: Only = None,
    inputs: Any = None,
    max_changes: int = MAX_CHANGES,
    timeout: float | None = None,
    format: str | None = None,
    **table: Unpack[TableKeywords],
) -> DiffResult:
    """Compare two tables, specs, functions or formulas on every input.

    `to` and `from_` keep the changes to or from an outcome, or any of a list of them, and `where`
    those whose inputs meet a condition. Reading counts toward `timeout`, but is not cut short.
    """
    budget = Budget().within(timeout)
    if any(map(is_function, (old, new))) and not any(map(_is_nothing, (old, new))):
        from cegis.jobs.diff.functions import read_functions

        pair, notes, undecided = read_functions(old, new, inputs, only, format, table)
        result = _compared(pair, to, from_, where, max_changes, budget)
        if undecided:
            status = "unknown" if result.status == "same" else result.status
            result = evolve(
                result, status=status, count=None, incomplete=(*result.incomplete, *undecided)
            )
        text = _filter_text(to, from_, where)
        return evolve(result, filter=text, notes=notes, warnings=pair.warnings)
    specs = read_sides(old, new, inputs, format, table)
    present = [spec for spec in specs if spec is not None]
    if len(present) == 2 and present[0].format == present[1].format == "dmn":
        from cegis.formats.dmn.comparison import joint_specs

        pair = pair_of(*joint_specs(*present), only)
    elif len(present) == 2:
        pair = pair_of(present[0], present[1], only)
    else:
        pair = pair_with_nothing(present[0], only, is_old=specs[1] is None)
    result = _compared(pair, to, from_, where, max_changes, budget)
    if len(present) == 2 and "dmn" in (present[0].format, present[1].format):
        from cegis.jobs.diff.dmn import with_caveats

        result = with_caveats(result, present[0], present[1], pair.old.signature)
    return evolve(
        result,
        filter=_filter_text(to, from_, where),
        notes=tuple(f"{spec.source}: {note}" for spec in present for note in spec.notes),
        warnings=(
            *(f"{spec.source}: {warning}" for spec in present for warning in spec.warnings),
            *pair.warnings,
            *result.warnings,
        ),
    )


def read_sides(
    old: Any, new: Any, inputs: Any, format: str | None, table: TableKeywords
) -> list[Spec | None]:
    """None stands for a file that is not there, for which git gives the null device."""
    specs = [None if _is_nothing(s) else spec_of(s, inputs, format, table) for s in (old, new)]
    if not any(specs):
        raise InputError("there is nothing on either side")
    refuse_unused(table, specs)
    return specs


def _is_nothing(given: Any) -> bool:
    is_path = isinstance(given, str | os.PathLike)
    return given is None or (is_path and os.fspath(given) in (os.devnull, "/dev/null"))


def _compared(
    pair: Pair, to: Any, from_: Any, where: Any, max_changes: int, budget: Budget
) -> DiffResult:
    was, now = wanted_outcomes(pair, from_, "--from"), wanted_outcomes(pair, to, "--to")
    condition = TRUE if where is None else as_condition(where, pair.old.signature)

    def compare(sets: BoxSets) -> DiffResult:
        comparison = Comparison(pair, sets, condition)
        comparison.keep(was, now)
        if not comparison.different:
            return DiffResult(status="same", count=0)
        total = count(sets, comparison.different)
        parts: list[Described] = []
        incomplete = []
        try:
            for cell in comparison.cells():
                if len(parts) >= max_changes:
                    incomplete.append(f"there are more changes than the {len(parts):,} listed")
                    break
                parts.append(described(sets, pair.outputs, cell, comparison.condition(cell)))
        except TooManyNodes:
            raise
        except Stopped as stop:
            incomplete.append(f"{stop}, so there are more changes than those listed")
        lift_deadline(sets)
        parts.sort(key=lambda part: rank([part]))
        return DiffResult(
            status="different",
            changes=tuple(part.change for part in parts),
            entries=entries_of(sets, pair.outputs, parts),
            count=total,
            incomplete=tuple(incomplete),
        )

    try:
        budget.check()
        return with_sets(pair.old.signature, compare, budget)
    except Stopped as stop:
        return DiffResult(status="unknown", incomplete=(str(stop),))


def _filter_text(to: Any, from_: Any, where: Any) -> str:
    words = []
    for word, given in (("from", from_), ("to", to), ("where", where)):
        items = given if isinstance(given, list | tuple) else [given]
        if given is not None and items:
            words.append(f"{word} {' or '.join(map(str, items))}")
    return " ".join(words)
