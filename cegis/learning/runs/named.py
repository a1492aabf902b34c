"""One entry point for every learner that can face any Boolean target, as comparisons need."""

from cegis.learning.active.strategies import PASSIVE, STRATEGIES
from cegis.learning.runs.learn import learn
from cegis.learning.runs.result import LearningRun
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.runtime.errors import check_name
from cegis.runtime.files import StrPath

_CONTRASTIVE = (
    "monotone_monomial",
    "monotone_monomial+prox",
    "monomial_or_clause",
    "monomial_or_clause+prox",
    "parity",
    "parity+prox",
    "parity+mq",
    "decision_list",
)
_PASSIVE = (PASSIVE, f"{PASSIVE}+contrast")
LEARNERS = (*_CONTRASTIVE, *_PASSIVE, *STRATEGIES, *(f"{name}+contrast" for name in STRATEGIES))


def run_learner(
    name: str,
    target: Spec | Program,
    *,
    seed: int = 0,
    program_class: str = "dnf",
    width: int | None = None,
    max_size: int | None = None,
    max_queries: int | None = None,
    timeout: float | None = None,
    log: StrPath | None = None,
) -> LearningRun:
    """The class and its bounds matter to active learners alone: the paper's bring their own."""
    check_name("learner", name, LEARNERS)
    learner, _, variant = name.partition("+")
    if name in _CONTRASTIVE:
        return learn(
            learner,
            target,
            model=variant or None,
            ties="random",
            seed=seed,
            max_queries=max_queries,
            timeout=timeout,
            log=log,
        )
    from cegis.learning.runs.active import learn_actively  # it loads NumPy

    return learn_actively(
        target,
        strategy=learner,
        contrast=bool(variant),
        program_class=program_class,
        width=width,
        max_size=max_size,
        seed=seed,
        max_queries=max_queries,
        timeout=timeout,
        log=log,
    )
