"""Pick a back end for a job."""

from collections.abc import Sequence

from cegis.logic.formula import TRUE, Formula, variables, walk
from cegis.logic.points import ones_of
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError, check_name
from cegis.solvers.engine import Engine
from cegis.solvers.table import MAX_TABLE_INPUTS, Table

BACKENDS = ("auto", "table", "sat", "z3")
_ALWAYS_TABLE_INPUTS = 16  # a set takes 8 KiB, so listing only the care points saves nothing
_AUTO_TABLE_INPUTS = 18  # a set takes 32 KiB: past that, a gate costs more than in the solver
_MAX_TABLE_BITS = 1 << 31  # over all nodes of the spec: 256 MiB


def check_backend(backend: str) -> str:
    check_name("back end", backend, BACKENDS)
    return backend


def engine_for(
    inputs: Sequence[str],
    care: Formula = TRUE,
    budget: Budget = UNLIMITED,
    *,
    backend: str = "auto",
    nodes: int = 0,
) -> Engine:
    """An engine for searches that stay inside `care`, on formulas of about `nodes` nodes."""
    if check_backend(backend) in ("auto", "table"):
        table = table_for(inputs, care, budget)
        if table is not None and (backend == "table" or nodes * table.length <= _MAX_TABLE_BITS):
            return table
    if backend == "table":
        if len(inputs) > MAX_TABLE_INPUTS:
            raise InputError(f"the table back end takes at most {MAX_TABLE_INPUTS} inputs")
        return Table(inputs, budget)
    if backend == "z3":
        from cegis.solvers.z3_engine import Z3Engine

        return Z3Engine(inputs, budget)
    from cegis.solvers.sat_engine import SatEngine

    return SatEngine(inputs, budget)


def table_for(inputs: Sequence[str], care: Formula, budget: Budget = UNLIMITED) -> Table | None:
    """A table that holds all of `care`, if there are few inputs or `care` lists its points."""
    rows = listed_points(care, inputs) if len(inputs) > _ALWAYS_TABLE_INPUTS else None
    if rows is not None:
        listed = Table(inputs, budget, rows)
        inside = listed.bits(care)
        if inside == listed.full:
            return listed
        return Table(inputs, budget, map(listed.point, ones_of(inside)))
    return Table(inputs, budget) if len(inputs) <= _AUTO_TABLE_INPUTS else None


def listed_points(formula: Formula, inputs: Sequence[str]) -> set[int] | None:
    """A superset of the formula, if it is confined to points that it spells out."""
    args, everything = variables(inputs), (1 << len(inputs)) - 1
    listed: set[Formula] = set()
    for node in walk([formula]):
        if node.op == "cover" and node.args == args:
            confined = all(mask == everything for mask, _ in node.data)
        else:
            inner = (arg in listed for arg in node.args)
            confined = any(inner) if node.op == "and" else node.op == "or" and all(inner)
        if confined:
            listed.add(node)
    if formula not in listed:
        return None
    return {value for node in listed if node.op == "cover" for _, value in node.data}
