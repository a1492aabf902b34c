"""The oracle that the flags of `cegis synth` name in place of a spec."""

import re
from functools import partial
from typing import Annotated, TypedDict

from cegis.core.oracle import Oracle
from cegis.formats.functions.naming import split_path
from cegis.runtime.errors import InputError
from cegis.runtime.keywords import Option
from cegis.runtime.plugins import load_attribute, load_plugin

_DECLARATION = re.compile(r":\s*(?:\{|-?\d[\d._]*\s*\.\.|bits\[|[a-z])")
_SOURCES = ("oracle", "oracle_function", "oracle_counterfactual", "oracle_command", "ask")
_option = partial(Option, "An oracle in place of a spec")


class OracleFlags(TypedDict, total=False):
    """Who answers, if no spec does."""

    oracle: Annotated[str, _option("Ask an Oracle of your own.", "MODULE:NAME")]
    oracle_function: Annotated[str, _option("Learn a Python function.", "MODULE:NAME")]
    oracle_counterfactual: Annotated[
        str, _option("Learn from a function that gives counterfactuals.", "MODULE:NAME")
    ]
    oracle_command: Annotated[str, _option("Ask a process that answers like `serve`.", "COMMAND")]
    ask: Annotated[bool, _option("Ask you, at the terminal.")]
    inputs: Annotated[str, _option("Names or fields, for --ask or a function.", "a,b,c")]
    outputs: Annotated[str, _option("The label of counterfactuals, with its type.", "'y: {a, b}'")]
    known: Annotated[
        list[str], _option("An input that sampling must try.", "a=1,b=2", repeats=True)
    ]
    epsilon: Annotated[float, _option("Error allowed when a function is only sampled.", "E")]
    delta: Annotated[float, _option("Chance that a sample misleads.", "D")]
    oracle_timeout: Annotated[float, _option("Seconds for one answer. Default: 60.", "S", least=0)]


def check_source(spec_file: str | None, flags: OracleFlags) -> None:
    """Exactly one must be named, with the flags that go with it."""
    if sum(name in flags for name in _SOURCES) + (spec_file is not None) != 1:
        raise InputError(
            "give one of SPEC, --oracle, --oracle-function, --oracle-counterfactual, "
            "--oracle-command and --ask"
        )
    if flags.keys() & {"known", "epsilon", "delta"} and "oracle_function" not in flags:
        raise InputError("--known, --epsilon and --delta go with --oracle-function")
    takes_inputs = flags.keys() & {"ask", "oracle_function", "oracle_counterfactual"}
    if "inputs" in flags and not (takes_inputs or split_path(spec_file)):
        raise InputError(
            "--inputs goes with --ask, --oracle-function, --oracle-counterfactual or FILE.py:NAME"
        )
    if "outputs" in flags and "oracle_counterfactual" not in flags:
        raise InputError("--outputs goes with --oracle-counterfactual")


def outside_oracle(flags: OracleFlags) -> Oracle:
    inputs, timeout = _declared(flags.get("inputs")), flags.get("oracle_timeout", 60.0)
    if "oracle" in flags:
        return load_plugin(flags["oracle"], Oracle, "oracle")  # type: ignore[type-abstract]
    if "oracle_function" in flags:
        from cegis.oracles.function import FunctionOracle

        return FunctionOracle(
            load_attribute(flags["oracle_function"]),
            inputs,
            examples=flags.get("known", ()),
            epsilon=flags.get("epsilon"),
            delta=flags.get("delta"),
            timeout=timeout,
        )
    if "oracle_counterfactual" in flags:
        from cegis.oracles.counterfactual import CounterfactualOracle

        if "inputs" not in flags:
            raise InputError('--oracle-counterfactual needs --inputs, such as "age: 0..120 member"')
        explain = load_attribute(flags["oracle_counterfactual"])
        return CounterfactualOracle(explain, flags["inputs"], output=flags.get("outputs", "y0"))
    if "oracle_command" in flags:
        from cegis.oracles.process import ProcessOracle

        return ProcessOracle(flags["oracle_command"], timeout=timeout)
    from cegis.oracles.person import PersonOracle

    if inputs is None:
        raise InputError("--ask needs --inputs, such as --inputs door,window,armed")
    return PersonOracle(inputs)


def _declared(inputs: str | None) -> str | list[str] | None:
    if inputs is None or _DECLARATION.search(inputs):
        return inputs
    return [word.strip() for word in inputs.split(",")]
