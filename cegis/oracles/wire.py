"""Answers as JSON: the one shape of `cegis verify`, `cegis serve` and the query log."""

from collections.abc import Mapping
from typing import Any

from cegis import formats
from cegis.core.answers import WIRE_VERSION as WIRE_VERSION
from cegis.core.answers import (
    Answer,
    Counterexample,
    NoneNearby,
    ProbablyCorrect,
    Unknown,
    Verified,
)
from cegis.core.answers import answer_to_json as answer_to_json
from cegis.core.atoms import split_atom
from cegis.core.counter import Record
from cegis.core.oracle import checked_names
from cegis.core.questions import Problem, Programs
from cegis.logic.fields import Field, Signature, bit_signature
from cegis.logic.formula import TRUE, variables
from cegis.logic.points import Cube, ones_of, to_point
from cegis.logic.programs import DNF
from cegis.logic.types import BOOL, Type
from cegis.solvers.choose import table_for
from cegis.solvers.isop import Isop
from cegis.solvers.point_set import PointSet, formula_of

MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)  # from foreign JSON


def flaw(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)


def care_text(points: PointSet) -> str:
    """Rebuilt from its points where they fit a table: its own shape could give the target away."""
    inputs, care = points.inputs, formula_of(points)
    table, size = table_for(inputs, care), len(inputs)
    if table is not None and care is not TRUE:
        bits = table.bits(care)
        if table.rows is None:
            terms = Isop(table).cover(bits, bits, table.length)
        else:
            terms = [Cube.of_point(table.point(index), size) for index in ones_of(bits)]
        return str(DNF(inputs, tuple(terms or ())))
    if care.op == "or" and all(a.op == "cover" and a.args == variables(inputs) for a in care.args):
        return str(DNF(inputs, tuple(sorted(cube for part in care.args for cube in part.data))))
    return formats.formula_text(care)


def answer_from_json(record: Mapping[str, Any], problem: Problem, programs: Programs) -> Answer:
    """Raises one of MALFORMED if the record is no answer to these programs."""
    match record["status"]:
        case "verified":
            return Verified()
        case "none_nearby":
            return NoneNearby()
        case "unknown":
            return Unknown(str(record.get("reason", "the oracle gave no reason")))
        case "probably_correct":
            return ProbablyCorrect(record["epsilon"], record["delta"], record["samples"])
        case "counterexample":
            return _counterexample(record, problem, programs)
    raise ValueError(f"unknown status {record['status']!r}")


def _counterexample(
    record: Mapping[str, Any], problem: Problem, programs: Programs
) -> Counterexample:
    signature, fields = problem.signature, [Field(n, problem.type_of(n)) for n in problem.outputs]
    where = record["point"] if "point" in record or "values" not in record else record["values"]
    if not isinstance(where, str | dict):
        raise ValueError("the point must be a string of bits")
    point = signature.point(where, "the point")
    given = {output["name"]: output for output in record["outputs"]}
    nulls = tuple(name for name in problem.outputs if given[name].get("expects_null"))
    expected = {f.name: _expected(f, given[f.name]["expected"]) for f in fields}
    actual = {
        name: programs[name](point) if problem.is_pointwise else bool(given[name]["actual"])
        for name in problem.outputs
    }
    has_open_output = sum(value is None for value in expected.values()) > len(nulls)
    needs_relation = has_open_output or (not problem.is_function and len(fields) > 1)
    relation = None
    if "relation" in record:
        for output, at in map(split_atom, record.get("atoms", ())):
            if not any(output in field.bits for field in fields):
                raise ValueError(f"the relation names an unknown output {output!r}")
            to_point(at, problem.parameters_of(output), "an atom's point")
        relation = formats.parse_formula(record["relation"], tuple(record.get("atoms", ())))
    elif needs_relation:
        raise ValueError("it gives neither an expected value nor a relation")
    others = tuple(_counterexample(other, problem, programs) for other in record.get("others", ()))
    distance = record.get("distance") or 0
    distance = distance if isinstance(distance, float) else int(distance)
    return Counterexample.at(
        signature, point, expected, actual, distance, relation=relation, nulls=nulls, others=others
    )


def _expected(output: Field, value: Any) -> Any:
    if output.type == BOOL and value not in (0, 1, None):
        raise ValueError(f"expected must be 0, 1 or null, not {value!r}")
    return None if value is None else output.type.value(output.code(value))


def types_to_json(signature: Signature, types: Mapping[str, Type]) -> Record:
    """The inputs as declared, and the types of the outputs. Bits need neither."""
    if signature.is_bits:
        return {}
    return {"fields": str(signature), "types": {name: str(type) for name, type in types.items()}}


def types_from_json(record: Mapping[str, Any]) -> tuple[Signature, dict[str, Type]]:
    if "fields" not in record:
        return bit_signature(checked_names(record["inputs"])), {}
    types = {
        name: formats.parse_signature(f"value: {text}").fields[0].type
        for name, text in record.get("types", {}).items()
    }
    return formats.parse_signature(record["fields"]), types
