"""Run an active learner against a Boolean target, and record its learning curve."""

from random import Random
from typing import Any

from attrs import evolve

from cegis.core.counter import QueryCounter
from cegis.core.questions import Question
from cegis.learning.active.pairs import PairSpace
from cegis.learning.active.pool import Pool
from cegis.learning.active.program_queries import ProgramModel
from cegis.learning.active.strategies import PASSIVE, STRATEGIES, check_cost, check_strategy
from cegis.learning.active.version_space import VersionSpace
from cegis.learning.bounds import check_class
from cegis.learning.oracles.cube import CubeOracle, as_function
from cegis.learning.oracles.oracle import NotInClass
from cegis.learning.runs.result import LearningRun, conduct
from cegis.logic.formula import walk
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.oracles.checker import check_assumptions
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath
from cegis.solvers.choose import engine_for
from cegis.solvers.engine import Engine
from cegis.synthesis.classes.registry import make_class


def learn_actively(
    target: Spec | Program,
    *,
    strategy: str = "vote_entropy",
    contrast: bool = False,
    program_class: str = "dnf",
    width: int | None = None,
    max_size: int | None = None,
    committee: int = 7,
    beta: float | None = None,
    cost: float = 0.0,
    seed: int = 0,
    max_queries: int | None = None,
    timeout: float | None = None,
    log: StrPath | None = None,
) -> LearningRun:
    """Ask for labels until the hypothesis is right, which the run checks and the learner cannot."""
    check_strategy(strategy, (*STRATEGIES, PASSIVE), committee, beta)
    if check_cost(cost) and strategy != "stream":
        raise InputError("a query's cost matters to the strategy stream alone")
    check_class(program_class, width, max_size)
    spec = as_function(target)
    kind = make_class(program_class, spec.inputs, width=width, max_size=max_size)
    power = float(strategy == "density") if beta is None else beta
    notes: list[str] = []

    def play(counter: QueryCounter, budget: Budget) -> LearningRun:
        rng = Random(seed)
        notes.extend(check_assumptions(spec, budget))
        oracle = CubeOracle(spec, ties="random", seed=seed, counter=counter, budget=budget)
        engine = engine_for(spec.inputs, spec.care, budget, nodes=len(walk([spec.constraint])))
        examiner = _Examiner(spec, engine, Pool.of_care(engine, spec.care, rng))
        setting = kind, Pool.of_care(engine, spec.care, rng), budget, rng
        if strategy == PASSIVE and contrast:
            space: VersionSpace = PairSpace(*setting, lambda p: engine.contain([spec.care], p)[0])
        else:
            space = VersionSpace(*setting)
        model = ProgramModel(space, engine, spec.care, rng, committee, cost, strategy == "kl")
        points = model.points(strategy, power)
        try:
            while not examiner.passes(space.hypothesis, counter.total):
                point = next(points, None)
                if point is None:
                    return examiner.result("unknown", "the strategy has no point left to ask")
                reply = oracle.ask(Question("contrast" if contrast else "membership", point))
                space.learn(point, reply, contrast)
        except Stopped as stop:
            return examiner.result("unknown", str(stop))
        except NotInClass as error:
            return examiner.result("unrealizable", str(error))
        return examiner.result("solved", "")

    header: dict[str, Any] = {"strategy": strategy, "contrast": contrast, "class": program_class}
    header |= {"width": width, "max_size": max_size, "committee": committee, "beta": power}
    header |= {"cost": cost, "seed": seed, "spec": spec.source, "inputs": spec.inputs}
    run = conduct(play, "active", header, max_queries=max_queries, timeout=timeout, log=log)
    if not spec.signature.is_bits:
        notes.append("this learner works on the bits of the fields; `cegis synth` tests fields")
    if strategy in ("least_confident", "margin", "entropy"):
        notes.append("with two labels, least_confident, margin and entropy rank points alike")
    if strategy == "stream" and width is None and max_size is None:
        notes.append("in a class without bounds every point is uncertain: give a width or a size")
    return evolve(run, notes=tuple(notes))


class _Examiner:
    """Marks hypotheses against the target, on points of its own. The learner hears nothing."""

    def __init__(self, spec: Spec, engine: Engine, test: Pool) -> None:
        self._spec, self._engine, self._test = spec, engine, test
        self._curve: list[tuple[int, float]] = []
        self._program: Program | None = None

    def passes(self, program: Program, queries: int) -> bool:
        if program is self._program:
            self._curve.append((queries, self._curve[-1][1]))
            return False
        wrong = self._spec.violated_by({self._spec.outputs[0]: program.formula})
        count = self._test.table.bits(wrong).bit_count()
        self._program = program
        self._curve.append((queries, count / max(1, len(self._test))))
        self._engine.tidy()
        return not count and self._engine.find(wrong) is None

    def result(self, status: str, reason: str) -> LearningRun:
        return LearningRun(
            status=status,
            reason=reason,
            hypothesis=None if self._program is None else str(self._program),
            program=self._program,
            error=self._curve[-1][1] if self._curve else None,
            curve=tuple(self._curve),
            target=self._spec.outputs[0],
        )
