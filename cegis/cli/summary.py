"""A synthesis result for people. Commentary is in `#` lines, so the whole text parses back."""

from collections.abc import Iterator, Mapping
from typing import Any

from cegis.jobs.run.result import Example, OutputResult, Result, certified_text
from cegis.jobs.simplify.result import Simplification
from cegis.logic.names import quote
from cegis.logic.programs import CNF, DNF, DecisionList, Program
from cegis.logic.rule_lists import FieldExpression, RuleList
from cegis.logic.types import value_text
from cegis.runtime.plugins import is_builtin

_UNITS = {
    DNF: "term",
    CNF: "clause",
    DecisionList: "rule",
    "dnf": "term",
    "cnf": "clause",
    "dl": "rule",
}
_MAX_EXAMPLES = 32
_MAX_NAMED_BITS = 16  # more would not fit on a line


def summary(result: Result, *, with_programs: bool = True) -> str:
    lines: list[str] = []
    for output in result.outputs:
        if output.program is not None and with_programs:
            lines.append(f"{quote(output.name)} = {output.program}")
        lines.append(f"# {quote(output.name)}: {_verdict(output, result)}")
        if isinstance(result, Simplification):
            lines += [f"#   {line}" for line in _before(output, result)]
        lines += [f"#   {_example(example)}" for example in output.witness[:_MAX_EXAMPLES]]
        if len(output.witness) > _MAX_EXAMPLES:
            lines.append(f"#   and {len(output.witness) - _MAX_EXAMPLES} more (see --json)")
    if (shared := result.shared) is not None:
        proof = minimality(shared.minimal, shared.lower_bound)
        if isinstance(result, Simplification) and result.shared_before is not None:
            proof += f"; before: {result.shared_before}"
        lines.append(f"# {counted(shared.size, 'distinct term')}, {proof}")
    calls = "" if result.calls is None else f", {counted(result.calls, 'call')}"
    status, queries = result.status.replace("_", " "), counted(result.queries, "query")
    if isinstance(result, Simplification):
        queries = "read from the spec, with no queries"
    lines.append(f"# {status}: {queries}{calls}, {result.seconds:.2f} s")
    return "\n".join(lines) + "\n"


def _verdict(output: OutputResult, result: Result) -> str:
    asked = [] if isinstance(result, Simplification) else [counted(output.queries, "query")]
    if output.program is None:
        return f"{' after '.join([output.status, *asked])}: {output.reason}"
    parts = [_size(output.program), "verified" if output.status == "solved" else "probably correct"]
    if output.certified is not None:
        parts[-1] = f"not verified: {certified_text(output.certified)}"
    if result.held:
        parts[-1] += " with " + " ".join(f"{name}={value}" for name, value in result.held.items())
    if output.status == "solved" and result.shared is None:
        parts.append(minimality(output.minimal, output.lower_bound))
        if isinstance(result, Simplification) and output.name in result.kept_defaults:
            parts[-1] += " for this default"
    return ", ".join(parts + asked) + (f" ({output.reason})" if output.reason else "")


def _before(output: OutputResult, result: Simplification) -> Iterator[str]:
    before, after = result.before.get(output.name), output.program
    if before is None or after is None or result.shared_before is not None:
        return
    yield f"before: {_size(before)}"
    yield from map(str, result.changes.get(output.name, ()))
    if (
        isinstance(before, RuleList)
        and isinstance(after, RuleList)
        and before.default != after.default
    ):
        yield f"the default is now {after.type.text(after.default)}"


def _size(program: Program) -> str:
    literals = counted(program.literals, "literal" if program.signature.is_bits else "test")
    if isinstance(program, FieldExpression):
        return literals
    size = counted(program.size, _unit(program)) if is_builtin(program) else f"size {program.size}"
    return f"{size}, {literals}"


def _unit(program: Program) -> str:
    return _UNITS.get(getattr(program, "form", type(program)), "node")


def minimality(minimal: bool, lower_bound: int | None) -> str:
    if minimal:
        return "proved minimal"
    return "not proved minimal" + (f" (lower bound {lower_bound})" if lower_bound else "")


def _example(example: Example) -> str:
    if example.bits is not None:
        text = values_text(example.inputs)
        if example.value is not None or example.is_null:
            text += f" -> {value_text(example.value)}"
        return text
    text = example.point
    if example.value is not None:
        text += f" -> {example.value:d}"
    if len(example.inputs) <= _MAX_NAMED_BITS:
        values = " ".join(f"{quote(name)}={bit:d}" for name, bit in example.inputs.items())
        text += f"   ({values})"
    return text


def values_text(values: Mapping[str, Any]) -> str:
    return " ".join(f"{quote(name)}={value_text(value)}" for name, value in values.items())


def counted(number: int, noun: str) -> str:
    plural = "queries" if noun == "query" else noun + "s"
    return f"{number} {noun if number == 1 else plural}"
