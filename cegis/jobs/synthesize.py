"""`synthesize`: the one entry point, for the command line too."""

from typing import Unpack

from cegis.core.oracle import Oracle
from cegis.core.questions import EQUIVALENCE
from cegis.jobs.logs.opening import spec_for_log
from cegis.jobs.options import SessionOptions, SynthesizeOptions
from cegis.jobs.run.result import Result
from cegis.jobs.run.session import Session, answer_all
from cegis.jobs.run.settings import as_needed_for
from cegis.oracles.coerce import as_spec
from cegis.oracles.forms import Assumptions, Inputs, SpecLike
from cegis.oracles.models import Model
from cegis.oracles.spec_oracle import SpecOracle
from cegis.oracles.teaching import Teaching
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.keywords import picked, takes, with_defaults
from cegis.solvers.choose import check_backend


@takes(SynthesizeOptions)
def synthesize(
    spec: SpecLike | Model | Oracle,
    *,
    inputs: Inputs | None = None,
    assume: Assumptions | None = None,
    **options: Unpack[SynthesizeOptions],
) -> Result:
    """Find a program for each output by counted queries, then minimise it.

    `spec`, `inputs` and `assume` are as for a `Verifier`, or `spec` is an oracle. Without
    `timeout`, minimising stops after 30 s (5 s for a grammar). Ctrl-C raises `Interrupted`, which
    holds the result so far.

    >>> result = synthesize("a & b | a & !b | c")
    >>> print(result["y0"].program, result["y0"].minimal)
    a | c True
    """
    values = with_defaults(SynthesizeOptions, options)
    teaching = Teaching.of(
        values["examples"], values["pairs"], values["oracle_rule"], values["fidelity"]
    )
    if not isinstance(spec, Oracle):
        read = as_needed_for(as_spec(spec, inputs, assume), options)
        read = spec_for_log(read, values["resume"])
        oracle: Oracle = SpecOracle(read, check_backend(values["backend"]), teaching)
    elif teaching.settings() or assume is not None:
        raise InputError(
            "assume, examples, pairs, oracle_rule and fidelity need a spec, not an oracle"
        )
    else:
        oracle = spec
    if values["protocol"] != EQUIVALENCE or EQUIVALENCE not in oracle.kinds:
        from cegis.jobs.protocols import for_protocol  # it loads NumPy

        oracle, options = for_protocol(oracle, options)
    with Session(oracle=oracle, **picked(SessionOptions, options)) as session:
        try:
            answer_all(session, oracle)
        except OracleError as error:
            error.result = session.close()
            raise
    return session.result
