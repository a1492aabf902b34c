"""A run as a row of results.csv."""

from typing import Any

from cegis.experiments.design.plan import Run

QUERY_KINDS = ("equivalence", "membership", "contrast", "proximity", "mistake", "right_guess")
COLUMNS = (
    *("spec", "output", "class", "rule", "aware", "seed", "status", "queries", "size", "seconds"),
    *("learner", "family", "inputs", "minimal", *QUERY_KINDS, "reason", "log"),
    *("synthesizer", "policy", "examples", "examples_per_answer"),
    *("pairs", "oracle_rule", "fidelity"),
)


def row_of(run: Run, record: dict[str, Any]) -> dict[str, Any]:
    instance, contender, counts = run.instance, run.contender, record.get("queries")
    return {
        "spec": instance.name,
        "output": "+".join(instance.outputs),
        "class": instance.program_class,
        "rule": None if contender.is_learner else contender.name,
        "aware": contender.aware,
        "seed": run.seed,
        "status": record["status"],
        "queries": None if counts is None else sum(counts.values()),
        "size": record.get("size"),
        "seconds": None if "seconds" not in record else round(record["seconds"], 4),
        "learner": contender.name if contender.is_learner else None,
        "family": instance.family,
        "inputs": instance.inputs,
        "minimal": record.get("minimal", False),
        **{kind: None if counts is None else counts.get(kind, 0) for kind in QUERY_KINDS},
        "reason": record.get("reason"),
        "log": record.get("log"),
        "synthesizer": contender.synthesizer,
        "policy": contender.policy,
        "examples": record.get("examples"),
        "examples_per_answer": None if contender.is_learner else contender.examples,
        "pairs": None if contender.is_learner else contender.pairs,
        "oracle_rule": contender.oracle_rule,
        "fidelity": contender.fidelity,
    }


def cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _is_formula(value) else value


def text_of(written: str) -> str:
    """Without the apostrophe that `cell` adds."""
    return written[1:] if written.startswith("'") and _is_formula(written[1:]) else written


def _is_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@"))
