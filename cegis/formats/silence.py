"""A candidate may give an output no value only where the spec allows every value."""

from cegis.formats.text import shown
from cegis.logic.formula import FALSE, Formula
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for

ADD_A_RULE = "add a rule for that, or a last row of `any`"


def refuse_silence(spec: Spec, output: str, silent: Formula, source: str, remedy: str) -> None:
    """`silent` is where the candidate has no value, over the inputs that the output may read."""
    if silent is FALSE:
        return
    own = spec.only([output]).over_parameters()
    if own.is_pointwise:
        signature, point = own.signature, needed(own, output, silent)
    else:  # it is called on other arguments, so any of its values may matter
        signature = own.signature_of(output)
        point = engine_for(signature.bits).first(silent)
    if point is not None:
        cause = f"it leaves {shown(output)} open at {signature.text(point)}"
        raise InputError(f"{cause}, where the spec does not; {remedy}", source)


def needed(spec: Spec, output: str, where: Formula) -> int | None:
    """The first of these inputs at which the spec rules out some value of the output."""
    own = spec.only([output])
    matters = own.care | own.narrowed if own.is_function else own.care
    return engine_for(spec.inputs, matters).first(matters, where)
