"""The two sides of a `diff` where one is a Python function, which is read beside the other."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from attrs import evolve

from cegis.formats.functions.reading import Reading
from cegis.jobs.decisions.formulas import FormulaDecider
from cegis.jobs.decisions.reading import decider_of, origins_of, refuse_unused, spec_of
from cegis.jobs.diff.pairing import Pair
from cegis.logic.formula import any_of
from cegis.logic.spec import Only, Spec, find_output, output_keys
from cegis.oracles import rewrites
from cegis.oracles.forms import is_function


class Functions(NamedTuple):
    pair: Pair
    notes: tuple[str, ...]
    undecided: tuple[str, ...]  # why some inputs are left out


def read_functions(
    old: Any, new: Any, inputs: Any, only: Only, format: str | None, table: Mapping[str, Any]
) -> Functions:
    given = [s if is_function(s) else spec_of(s, inputs, format, table) for s in (old, new)]
    refuse_unused(table, given)
    only = rewrites.by_name(given[0], only)
    read = rewrites.pair_of(*given, inputs=inputs, only=only)
    warnings, undecided, unknown = list(read.warnings), [], []
    for doubt in read.doubts:
        both = f"`{doubt.expected}` and `{doubt.actual}`"
        if rewrites.differs_somewhere(read, doubt):
            warnings.append(f"{both} differ, but may be equal at some inputs of their change")
        else:
            undecided.append(f"cannot tell whether {both} are always equal")
            unknown.append(doubt.where)
    names = read.spec.outputs
    kept = [find_output(key, names, read.spec.source) for key in output_keys(only)] or list(names)
    places = [names.index(name) for name in kept]

    def side(spec: Spec, origin: Any) -> Any:
        decider = decider_of(evolve(spec, assume=spec.assume & ~any_of(unknown)))
        assert isinstance(decider, FormulaDecider)
        return evolve(decider, origins=origins_of(origin)).giving(places, [{}] * len(places))

    one, other = map(side, (read.spec, read.candidate), read.origins)
    reading = next(origin for origin in read.origins if isinstance(origin, Reading))
    note = f"{reading.code.source} is read for {reading.scope}"
    return Functions(Pair(one, other, tuple(kept), tuple(warnings)), (note,), tuple(undecided))
