"""Runs of the paper's learners on a Boolean function."""

from random import Random

from cegis.core.counter import QueryCounter
from cegis.learning.concepts.builtin import concept_class
from cegis.learning.concepts.domain import VERSION_SPACE, TooLarge, input_names
from cegis.learning.learners import boolean, self_directed
from cegis.learning.oracles.cube import CubeOracle, as_function
from cegis.learning.oracles.finite import FiniteOracle
from cegis.learning.oracles.legal_replies import LegalReplies
from cegis.learning.oracles.oracle import CountingOracle, NotInClass
from cegis.learning.runs.result import LearningRun, Play
from cegis.learning.runs.settings import Settings
from cegis.logic.formula import TRUE, parity, variables
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, DecisionList, Expression, Program, in_reading_order
from cegis.logic.spec import Spec
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for
from cegis.solvers.table import Table

_MAX_RANDOM_TERMS = 1000
CLASS_OF = {
    "monotone_monomial": "monotone_monomials",
    "monomial_or_clause": "monomials_or_clauses",
    "parity": "parities",
    "decision_list": "decision_lists",
    "monotone_dnf": "mdnf",
}


def boolean_run(settings: Settings) -> Play:
    given = _target(settings)
    spec = as_function(given)
    text = str(given) if isinstance(given, Program) else given.source
    settings.size(len(spec.inputs))
    replies, index = _listing(settings, spec)

    def play(counter: QueryCounter, budget: Budget) -> LearningRun:
        options = settings.oracle_options(counter, budget)
        oracle: CountingOracle
        oracle = (
            CubeOracle(spec, **options)
            if replies is None
            else FiniteOracle(replies, index, **options)
        )
        try:
            if settings.model == "sd" and replies is not None:
                simulation = self_directed.SimulatedContrasts(oracle, replies)
                found = _learn(settings, simulation, spec.inputs)
                simulation.finish(Table(spec.inputs).bits(found.formula))
            else:
                found = _learn(settings, oracle, spec.inputs)
        except NotInClass:
            return _failure(settings, spec, text, None, None, budget)
        error, is_exact = _error(spec, found, budget)
        if not is_exact:
            return _failure(settings, spec, text, found, error, budget)
        return LearningRun(
            status="solved", hypothesis=str(found), program=found, error=0.0, target=text
        )

    return play


def _learn(settings: Settings, oracle: CountingOracle, inputs: tuple[str, ...]) -> Program:
    name = settings.learner
    if name == "decision_list":
        return self_directed.learn_decision_list(oracle, inputs)
    ask: boolean.Contrast = oracle.contrast
    if settings.model == "prox":  # a parity that is not constant changes within one flip
        ask = boolean.by_proximity(oracle, range(1, 2 if name == "parity" else len(inputs) + 1))
    if name == "parity":
        return boolean.learn_parity(oracle, inputs, None if settings.model == "mq" else ask)
    if name == "monotone_dnf":
        return boolean.learn_monotone_dnf(ask, inputs, settings.parameters["s"])
    if name == "monotone_monomial":
        return boolean.learn_monotone_monomial(ask, inputs)
    return boolean.learn_monomial_or_clause(ask, inputs)


def _listing(settings: Settings, spec: Spec) -> tuple[LegalReplies | None, int]:
    """The listed class and the target's index in it, for oracles that depend on the class."""
    name = settings.learner
    if name == "decision_list":  # labels have no ties
        return None, 0
    if name != "monotone_dnf" and settings.model != "sd" and settings.ties in ("first", "random"):
        return None, 0
    try:
        concepts = concept_class(CLASS_OF[name], len(spec.inputs), **settings.parameters)
    except TooLarge as error:
        raise TooLarge(f"this oracle must list the class, and {error.cause}") from None
    table = Table(spec.inputs)
    ones, zeros = table.bits(spec.requires(True)), table.bits(spec.requires(False))
    if ones ^ zeros != table.full or ones not in concepts.tables:
        raise InputError(f"this oracle needs a target of the class {CLASS_OF[name]}")
    distance = VERSION_SPACE if name == "monotone_dnf" else "hamming"
    return LegalReplies(concepts, distance=distance), concepts.tables.index(ones)


def _error(spec: Spec, found: Program, budget: Budget) -> tuple[float | None, bool]:
    """The share of wrong points, if they can be counted, and whether there are none."""
    engine = engine_for(spec.inputs, spec.care, budget)
    wrong = spec.violated_by({spec.outputs[0]: found.formula})
    if isinstance(engine, Table):
        count = engine.bits(wrong).bit_count()
        return count / max(1, engine.bits(spec.care).bit_count()), not count
    return None, engine.find(wrong) is None


def _failure(
    settings: Settings,
    spec: Spec,
    text: str,
    found: Program | None,
    error: float | None,
    budget: Budget,
) -> LearningRun:
    """These learners are exact on their classes, so failing shows the target to lie outside."""
    gaps = (
        spec.care is not TRUE and engine_for(spec.inputs, TRUE, budget).find(~spec.care) is not None
    )
    reason = f"the target is not in the class {CLASS_OF[settings.learner]}"
    return LearningRun(
        status="unknown" if gaps else "unrealizable",
        reason="this learner needs a target without don't-cares" if gaps else reason,
        hypothesis=None if found is None else str(found),
        program=found,
        error=error,
        target=text,
    )


def _target(settings: Settings) -> Spec | Program:
    given = settings.target
    if settings.learner == "monotone_dnf" and not {"s", "z"} <= settings.parameters.keys():
        raise InputError("monotone_dnf needs the parameters s (most terms) and z (their width)")
    if isinstance(given, Spec | Program):
        return given
    if given is None:
        return _random_target(settings, input_names(settings.size()), settings.target_rng())
    from cegis.formats import parse_program

    return parse_program(str(given), None if settings.m is None else input_names(settings.size()))


def _random_target(settings: Settings, inputs: tuple[str, ...], rng: Random) -> Program:
    name, size = settings.learner, len(inputs)
    mask, signs = rng.getrandbits(size), rng.getrandbits(size)
    if name == "monotone_monomial":
        return DNF(inputs, (Cube(mask, mask),))
    if name == "monomial_or_clause":
        term = Cube(mask, mask & signs)
        return DNF(inputs, (term,)) if rng.getrandbits(1) else CNF(inputs, (term,))
    if name == "parity":
        return Expression(inputs, parity(x for x in variables(inputs) if rng.getrandbits(1)))
    if name == "decision_list":
        bits = [1 << bit for bit in rng.sample(range(size), size)]
        rules = tuple((Cube(bit, bit & signs), bool(bit & mask)) for bit in bits)
        return DecisionList(inputs, rules, not rules[-1][1])
    count = max(1, min(settings.parameters["s"], _MAX_RANDOM_TERMS))
    width = max(1, min(settings.parameters["z"], size))
    masks = {sum(1 << bit for bit in rng.sample(range(size), width)) for _ in range(count)}
    return DNF(inputs, in_reading_order([Cube(bits, bits) for bits in masks], size))
