"""Runs on thresholds, boxes and halfspaces."""

from fractions import Fraction

from cegis.core.counter import QueryCounter
from cegis.learning.concepts.shapes import Box, Halfspace, exact
from cegis.learning.learners import geometry
from cegis.learning.oracles.real import BoxOracle, HalfspaceOracle, real_distance
from cegis.learning.runs.result import LearningRun, Play
from cegis.learning.runs.settings import Settings
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError

DEFAULT_EPSILON = 0.001  # ten halvings: enough to tell the models apart
_MIN_EPSILON = 1e-15  # results are reported as floats
_MAX_DIMENSIONS = 200  # volumes are exact fractions, whose digits grow with each dimension
_GRAIN = 10**6  # random coordinates have six decimals


def box_run(settings: Settings) -> Play:
    target, model = _box(settings), settings.model
    epsilon = DEFAULT_EPSILON if settings.epsilon is None else settings.epsilon
    if not _MIN_EPSILON <= epsilon < 1:
        raise InputError(f"epsilon must be at least {_MIN_EPSILON} and below 1, not {epsilon}")
    distance = real_distance(settings.distance)

    def play(counter: QueryCounter, budget: Budget) -> LearningRun:
        oracle = BoxOracle(target, distance, **settings.oracle_options(counter, budget))
        if settings.learner == "threshold":
            found = geometry.learn_threshold(oracle, model, exact(epsilon))
        else:
            found = geometry.learn_box(oracle, len(target.low), model, exact(epsilon), distance)
        error = found.error(target)
        close = "approximate" if error <= exact(epsilon) else "unknown"
        return LearningRun(
            status="solved" if found == target else close,
            hypothesis=str(found),
            error=float(error),
            target=str(target),
        )

    return play


def halfspace_run(settings: Settings) -> Play:
    target = _halfspace(settings).scaled()
    size = settings.size(len(target.normal), _MAX_DIMENSIONS)

    def play(counter: QueryCounter, budget: Budget) -> LearningRun:
        oracle = HalfspaceOracle(target, **settings.oracle_options(counter, budget))
        found = geometry.learn_halfspace(oracle, size)
        return LearningRun(
            status="solved" if found == target else "unknown",
            hypothesis=str(found),
            error=0.0 if found == target else None,
            target=str(target),
        )

    return play


def _box(settings: Settings) -> Box:
    given, rng = settings.target, settings.target_rng()
    if isinstance(given, Box):
        box = given
    elif settings.learner == "threshold":
        end = Fraction(rng.randint(0, _GRAIN), _GRAIN) if given is None else given
        box = Box.threshold(str(end).removeprefix("0:"))
    elif given is None:
        ends = [
            sorted(rng.sample(range(_GRAIN), 2)) for _ in range(settings.size(most=_MAX_DIMENSIONS))
        ]
        box = Box(*([Fraction(side[end], _GRAIN) for side in ends] for end in (0, 1)))
    else:
        sides = [side.split(":") for side in str(given).split(",")]
        if any(len(side) != 2 for side in sides):
            raise InputError(f"write a box as LOW:HIGH,LOW:HIGH,...; got {given!r}")
        box = Box([low for low, _ in sides], [high for _, high in sides])
    if box.is_empty:
        raise InputError("each side of the target must have its low end first")
    if settings.learner == "threshold" and box.low != (Fraction(0),):
        raise InputError("a threshold is an interval that starts at 0")
    settings.size(len(box.low), _MAX_DIMENSIONS)
    return box


def _halfspace(settings: Settings) -> Halfspace:
    given, rng = settings.target, settings.target_rng()
    if isinstance(given, Halfspace):
        return given
    if given is None:
        numbers = [
            rng.choice((-1, 1)) * rng.randint(1, 1000)
            for _ in range(settings.size(most=_MAX_DIMENSIONS) + 1)
        ]
        return Halfspace(numbers[1:], numbers[0])
    normal, found, offset = str(given).partition(">=")
    if not found:
        raise InputError(f"write a halfspace as WEIGHT,WEIGHT,...>=OFFSET; got {given!r}")
    return Halfspace(normal.split(","), offset)
