"""Lint a Python function: each branch that no input can take is a finding."""

from collections.abc import Collection

from cegis.formats.functions.branches import dead_branches
from cegis.formats.functions.locating import Code
from cegis.formats.functions.reading import read_together
from cegis.jobs.lint.findings import Finding, LintResult
from cegis.runtime.budget import Budget, Stopped


def lint_function(code: Code, skipped: Collection[str], budget: Budget) -> LintResult:
    (reading,) = read_together([code])
    notes = (f"{code.source} is read for {reading.scope}",)
    try:
        dead = [] if "unreachable" in skipped else dead_branches(reading, budget)
    except Stopped as stop:
        return LintResult((), (str(stop),), notes)
    findings = (Finding("unreachable", branch.message, lines=(branch.line,)) for branch in dead)
    return LintResult(tuple(findings), notes=notes)
