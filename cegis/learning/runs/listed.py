"""Runs on a concept of a listed class."""

from collections.abc import Callable

from attrs import evolve

from cegis.core.counter import QueryCounter
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.exact.game import Game, make_game
from cegis.learning.exact.minimax import Minimax
from cegis.learning.learners import listed
from cegis.learning.learners.self_directed import SimulatedContrasts
from cegis.learning.oracles.finite import FiniteOracle
from cegis.learning.oracles.legal_replies import LegalReplies
from cegis.learning.oracles.oracle import CountingOracle
from cegis.learning.runs.result import LearningRun, Play
from cegis.learning.runs.settings import Settings
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError

_Learner = Callable[[CountingOracle, Budget], int]


def listed_run(settings: Settings) -> Play:
    concepts = settings.concepts
    if concepts is None:
        raise InputError(f"the learner {settings.learner} needs a class of concepts")
    target = _target(settings, concepts)
    replies, learner = _learner(settings, concepts)

    def play(counter: QueryCounter, budget: Budget) -> LearningRun:
        oracle = FiniteOracle(replies, target, **settings.oracle_options(counter, budget))
        if settings.model == "sd":
            simulation = SimulatedContrasts(oracle, replies)
            found = learner(simulation, budget)
            simulation.finish(concepts.tables[found])
        else:
            found = learner(oracle, budget)
        wrong = concepts.tables[found] ^ concepts.tables[target]
        error = wrong.bit_count() / len(concepts.domain)
        close = concepts.are_close(1 << found | 1 << target, settings.epsilon or 0)
        return LearningRun(
            status="solved" if not wrong else "approximate" if close else "unknown",
            hypothesis=concepts.names[found],
            error=error,
            target=concepts.names[target],
        )

    return play


def _target(settings: Settings, concepts: ConceptClass) -> int:
    if settings.target is None:
        return settings.target_rng().randrange(len(concepts))
    return concepts.find(str(settings.target))


def _learner(settings: Settings, concepts: ConceptClass) -> tuple[LegalReplies, _Learner]:
    if settings.learner == "vc_one":
        order = listed.PeelingOrder(concepts)
        replies = LegalReplies(concepts, distance=order.distance)
        return replies, lambda oracle, _: order.learn(oracle)
    if settings.learner == "encoded":
        code = listed.Encoding.shortest(concepts)
        replies = LegalReplies(concepts, contrast_set=code.contrast_set)
        return replies, lambda oracle, _: code.learn(oracle)
    game = make_game(
        concepts,
        "min" if settings.model == "sd" else settings.model,
        aware=settings.aware,
        epsilon=settings.epsilon or 0,
        distance=settings.distance,
        rule=settings.rule,
    )

    def learn(oracle: CountingOracle, budget: Budget) -> int:
        timed: Game = evolve(game, budget=budget)
        optimal = settings.learner == "optimal"
        choose = Minimax(timed, budget).best_move if optimal else timed.halving_move
        return listed.learn_by_version_space(oracle, timed, choose)

    return game.replies, learn
