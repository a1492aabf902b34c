"""`synthesize`: the one entry point, for the command line too."""

from collections.abc import Callable
from typing import Any, Literal

from cegis.core.oracle import Oracle
from cegis.core.program_class import ProgramClass
from cegis.core.rules.rule import Rule
from cegis.jobs.logs.opening import spec_for_log
from cegis.jobs.run.options import as_needed_for
from cegis.jobs.run.result import Activity, Result
from cegis.jobs.run.session import Session, answer_all
from cegis.logic.points import PointLike
from cegis.logic.spec import Only
from cegis.oracles.coerce import as_spec
from cegis.oracles.forms import Assumptions, Inputs, SpecLike
from cegis.oracles.spec_oracle import SpecOracle
from cegis.oracles.teaching import Teaching
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.files import StrPath
from cegis.solvers.choose import check_backend
from cegis.synthesis.policies import PolicyLike
from cegis.synthesis.synthesizers.registry import SynthesizerLike

# For type checkers. A `module:attribute` string runs too, but typed code passes the class itself.
ClassChoice = Literal["dnf", "cnf", "dl", "expr"] | ProgramClass | type[ProgramClass]
_ABOUT_THE_ORACLE = (
    "spec",
    "inputs",
    "assume",
    "backend",
    "examples",
    "pairs",
    "oracle_rule",
    "fidelity",
)


def synthesize(
    spec: SpecLike | Oracle,
    *,
    inputs: Inputs | None = None,
    assume: Assumptions | None = None,
    program_class: ClassChoice | None = None,
    synthesizer: SynthesizerLike | None = None,
    policy: PolicyLike | None = None,
    width: int | None = None,
    max_size: int | None = None,
    cost: str | None = None,
    minimize: bool = True,
    share: bool = False,
    explain: bool = True,
    rule: str | Rule | None = None,
    blind: bool = False,
    anchor: PointLike | None = None,
    radius: int | None = None,
    ties: str | None = None,
    examples: int = 1,
    pairs: bool = False,
    oracle_rule: str | Rule | None = None,
    fidelity: float | None = None,
    only: Only = None,
    seed: int = 0,
    timeout: float | None = None,
    max_queries: int | None = None,
    log: StrPath | None = None,
    resume: StrPath | None = None,
    jobs: int = 1,
    backend: str = "auto",
    on_activity: Callable[[Activity], None] | None = None,
) -> Result:
    """Find a program for each output by counted queries, then minimise it.

    `spec` is anything that `Verifier` takes, or an oracle. The options are those of `cegis synth`;
    one left as None takes the spec's default. Without `timeout`, minimising stops after 30 s
    (5 s for a grammar). `explain=False` skips the witness of an unrealizable spec.
    Ctrl-C raises `Interrupted`, which holds the result so far.
    """
    options = {k: v for k, v in locals().items() if k not in _ABOUT_THE_ORACLE}
    teaching = Teaching.of(examples, pairs, oracle_rule, fidelity)
    if not isinstance(spec, Oracle):
        read = spec_for_log(as_needed_for(as_spec(spec, inputs, assume), options), resume)
        return _run(SpecOracle(read, check_backend(backend), teaching), options)
    if teaching.settings() or assume is not None:
        raise InputError(
            "assume, examples, pairs, oracle_rule and fidelity need a spec, not an oracle"
        )
    return _run(spec, options)


def _run(oracle: Oracle, options: dict[str, Any]) -> Result:
    with Session(oracle=oracle, **options) as session:
        try:
            answer_all(session, oracle)
        except OracleError as error:
            error.result = session.close()
            raise
    return session.result
