"""The options of `synthesize`, `simplify` and `repair`, and so the flags of their commands.

An option that is left out, or None, takes the spec's own setting if it has one.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from cegis.core.program_class import ProgramClass
from cegis.core.rules.rule import Rule
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.run.result import Activity
from cegis.logic.points import PointLike
from cegis.logic.spec import Only
from cegis.runtime.files import StrPath
from cegis.runtime.keywords import Option
from cegis.synthesis.policies import PolicyLike
from cegis.synthesis.synthesizers.registry import SynthesizerLike

if TYPE_CHECKING:  # it loads NumPy
    from cegis.core.contrast.loop import ContrastLearner

# For type checkers. A `module:attribute` string runs too, but typed code passes the class itself.
ClassChoice = Literal["dnf", "cnf", "dl", "expr"] | ProgramClass | type[ProgramClass]

_program = partial(Option, "The program")
_query = partial(Option, "Queries")
_verifier = partial(Option, "The verifier")
_run = partial(Option, "The run")


class ProgramOptions(TypedDict, total=False):
    """Which programs are wanted."""

    program_class: Annotated[
        ClassChoice | None,
        _program("dnf (default), cnf, dl, expr, or module:attribute.", "NAME", flags=("--class",)),
    ]
    width: Annotated[int | None, _program("Most literals in a term or rule.", "K", least=0)]
    max_size: Annotated[int | None, _program("Most terms, rules or nodes.", "N", least=0)]
    cost: Annotated[str | None, _program("What to minimise.", "terms|literals", default="terms")]
    minimize: Annotated[bool, _program("Minimise the first verified program.", default=True)]
    share: Annotated[bool, _program("Count a term once across outputs.", default=False)]
    jobs: Annotated[int, _run("Outputs to work on at once.", "N", default=1, least=1)]


class QueryOptions(TypedDict, total=False):
    """How the questions are put, and where they are logged."""

    rule: Annotated[
        str | Rule | None,
        _query("The contrast rule: smallest, hamming, l1, proximity, random, and more.", "NAME"),
    ]
    blind: Annotated[bool, _query("Withhold what the rule implies.", default=False)]
    anchor: Annotated[PointLike | None, _query("The point to measure distance from.", "POINT")]
    radius: Annotated[int | None, _query("Look only this near the anchor.", "R", least=0)]
    ties: Annotated[str | None, _query("How to pick among equal points.", "smallest|random")]
    weights: Annotated[
        Mapping[str, float] | str | None, _query("The cost of changing each input.", "a=3,b=1")
    ]
    policy: Annotated[
        PolicyLike | None, _query("What picks the anchor and radius.", "NAME", default="default")
    ]
    seed: Annotated[int, _query("Seed of random choices.", "N", default=0)]
    max_queries: Annotated[int | None, _run("Most queries, over all outputs.", "N", least=0)]
    log: Annotated[StrPath | None, _run("Write a query log.", "FILE")]
    resume: Annotated[StrPath | None, _run("Continue this query log.", "FILE")]


class RunOptions(TypedDict, total=False):
    """What every job takes."""

    only: Annotated[Only, _run("One output, by name or index.", "OUTPUT", repeats=True)]
    timeout: Annotated[float | None, _run("Seconds for the whole job.", "S", least=0)]
    on_activity: Annotated[
        Callable[[Activity], None] | None, Option(None, "Called with an `Activity` at each step.")
    ]


class BackendOptions(TypedDict, total=False):
    """For jobs that put their questions to a spec."""

    backend: Annotated[str, _verifier("Its back end.", "auto|table|sat|z3", default="auto")]


class SessionOptions(ProgramOptions, QueryOptions, RunOptions, total=False):
    """Of a `Session`."""

    synthesizer: Annotated[
        SynthesizerLike | None, _query("What proposes the candidates.", "NAME", default="default")
    ]
    learner: Annotated[
        "str | ContrastLearner | type[ContrastLearner] | None",
        _query("What chooses the questions, for counterfactuals.", "MODULE:NAME"),
    ]
    explain: Annotated[bool, Option(None, "Find a witness if nothing fits.", default=True)]


class SynthesizeOptions(SessionOptions, BackendOptions, total=False):
    """Of `synthesize`."""

    protocol: Annotated[
        Literal["equivalence", "contrast", "membership"],
        _query("What may be asked of a spec.", "equivalence|contrast|membership", "equivalence"),
    ]
    examples: Annotated[int, _verifier("Most counterexamples an answer.", "K", default=1, least=1)]
    pairs: Annotated[bool, _verifier("Add the nearest input that is right.", default=False)]
    oracle_rule: Annotated[str | Rule | None, _verifier("The rule that it really follows.", "NAME")]
    fidelity: Annotated[float | None, _verifier("Chance that it keeps the declared rule.", "P")]


class SimplifyOptions(ProgramOptions, RunOptions, total=False):
    """Of `simplify`."""

    any_default: Annotated[
        bool, _program("A table may get another default, and null rules.", default=False)
    ]


class RepairOptions(QueryOptions, RunOptions, BackendOptions, TableKeywords, total=False):
    """Of `repair`."""
