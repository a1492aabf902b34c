"""What may be false in a log's result. Proofs about a whole class are not redone."""

from collections.abc import Iterator

from cegis.core.counter import Record
from cegis.core.questions import Problem, functions_of
from cegis.jobs.logs.file import LogFile
from cegis.jobs.logs.rounds import QueryRecord, program_from_text, reading_record
from cegis.logic.points import Cube, to_bits, to_point
from cegis.oracles.checker import EquivalenceChecker
from cegis.runtime.budget import Budget


def end_faults(
    logged: LogFile,
    problem: Problem,
    queries: list[QueryRecord],
    checker: EquivalenceChecker,
    budget: Budget,
) -> Iterator[tuple[int, str]]:
    """Each with its line. A log that was resumed has several results."""
    for line, record in logged.events:
        if record.get("event") == "end":
            count = sum(query.line < line for query in queries)
            with reading_record(logged, line):
                for fault in _result_faults(record["result"], problem, count, checker, budget):
                    yield line, fault


def _result_faults(
    result: Record, problem: Problem, queries: int, checker: EquivalenceChecker, budget: Budget
) -> Iterator[str]:
    """In its counts, witnesses and programs."""
    outputs = [output for output in result["outputs"] if output["name"] in problem.outputs]
    spec, engine, size = checker.spec, checker.engine(budget), len(problem.inputs)
    for output in outputs:
        if output["queries"] != queries:
            yield f"{output['name']} took {queries} queries, not {output['queries']}"
        if problem.is_function:
            for example in output.get("witness", ()):
                value, field = example["value"], spec.field_of(output["name"])
                is_conflict = value is None and not example.get("expects_null")
                codes = list(spec.allowed) if is_conflict else [field.code(value)]
                there = Cube.of_point(to_point(example["point"], problem.inputs), size)
                if engine.find(*map(spec.requires, codes), fixed=there) is None:
                    yield f"the spec does not require what the witness says at {example['point']}"
    programs = {
        o["name"]: program_from_text(o["program"], problem, o["name"])
        for o in outputs
        if o["status"] == "solved"
    }
    if len(programs) == len(problem.outputs):
        point = engine.first(spec.violated_by(functions_of(programs)))
        if point is not None:
            yield f"the result is wrong at {to_bits(point, size)}"
