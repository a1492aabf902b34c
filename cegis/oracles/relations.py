"""What a relation asks at one input: a formula over atoms, each an output's value at a point."""

from cegis.core.atoms import atom, split_atom
from cegis.logic.formula import Formula, const, ite, replace_calls, substitute, support, var
from cegis.logic.points import to_values
from cegis.logic.spec import Spec
from cegis.runtime.budget import Budget
from cegis.solvers.choose import engine_for


def ground(spec: Spec, point: int) -> Formula:
    values = {name: const(value) for name, value in to_values(point, spec.inputs).items()}
    return replace_calls(substitute([spec.constraint], values)[0], _atoms_of_call)


def _atoms_of_call(output: str, args: tuple[Formula, ...]) -> Formula:
    """An argument that is itself a call is split into its two cases."""
    for index, arg in enumerate(args):
        if arg.op != "const":
            one, zero = ((*args[:index], const(v), *args[index + 1 :]) for v in (True, False))
            return ite(arg, _atoms_of_call(output, one), _atoms_of_call(output, zero))
    return atom(output, "".join("01"[arg.data] for arg in args))


def forced_values(relation: Formula, budget: Budget) -> dict[str, bool]:
    """The outputs that occur at one point only, and can take only one value there."""
    names = sorted(support(relation))
    outputs = [split_atom(name)[0] for name in names]
    engine, forced = engine_for(names, budget=budget), {}
    for name, output in zip(names, outputs, strict=True):
        can_be_0, can_be_1 = (engine.find(relation, x) is not None for x in (~var(name), var(name)))
        if can_be_0 != can_be_1 and outputs.count(output) == 1:
            forced[output] = can_be_1
    return forced
