"""The oracle that the flags of `cegis synth` name in place of a spec."""

import re

from cegis.core.oracle import Oracle
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import load_attribute, load_plugin

_DECLARATION = re.compile(r":\s*(?:\{|-?\d[\d._]*\s*\.\.|bits\[|[a-z])")


def outside_oracle(
    plugin: str | None,
    function: str | None,
    command: str | None,
    inputs: list[str] | None,
    sampling: tuple[float | None, float | None],
    timeout: float,
    known: list[str] | None = None,
) -> Oracle:
    if known and function is None:
        raise InputError("--known goes with --oracle-function")
    declared = ", ".join(inputs) if inputs and _DECLARATION.search(",".join(inputs)) else inputs
    if plugin is not None:
        return load_plugin(plugin, Oracle, "oracle")  # type: ignore[type-abstract]
    if function is not None:
        from cegis.oracles.function import FunctionOracle

        epsilon, delta = sampling
        callable_ = load_attribute(function)
        return FunctionOracle(
            callable_, declared, examples=known or (), epsilon=epsilon, delta=delta, timeout=timeout
        )
    if command is not None:
        from cegis.oracles.process import ProcessOracle

        return ProcessOracle(command, timeout=timeout)
    from cegis.oracles.person import PersonOracle

    if declared is None:
        raise InputError("--ask needs --inputs, such as --inputs door,window,armed")
    return PersonOracle(declared)
