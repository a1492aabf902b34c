"""Which row to label next, after Settles, "Active Learning Literature Survey" (2009)."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Protocol

import numpy as np

from cegis.learning.active import scores
from cegis.learning.active.pool import Floats

_TIE = 1e-12  # scores this close differ by rounding alone


class Model(Protocol):
    """What a learner believes of the rows of its pool. It changes with each label."""

    @property
    def is_fitted(self) -> bool:
        """Until it is, rows are taken at random."""

    def open_rows(self) -> list[int]:
        """Those that may be asked about, in the order in which a stream would bring them."""

    def predictions(self, rows: list[int]) -> Floats:
        """For each row, the chance of each label."""

    def committee_predictions(self, rows: list[int]) -> Floats:
        """For each member, its predictions; for numeric labels, a number for each row."""

    def density(self, rows: list[int]) -> Floats:
        """How typical of the pool each row is."""

    def is_worth_asking(self, row: int, loss: float) -> bool:
        """In a stream, where guessing the row's label is expected to lose this much."""


def rows_to_label(
    model: Model, strategy: str, beta: float, rng: Random, *, regression: bool = False
) -> Iterator[int]:
    """Ask for the next row only once the model has heard the last one's label."""
    passed: set[int] = set()  # a stream does not come back
    score = _variance if regression else _score_of(strategy)
    while rows := [row for row in model.open_rows() if row not in passed]:
        if strategy == "random" or not model.is_fitted:
            yield rows[0]
        elif strategy == "stream":
            for row, loss in zip(rows, score(model, rows), strict=True):
                passed.add(row)
                if model.is_worth_asking(row, loss):
                    yield row
                    break
        else:
            wanted = score(model, rows)
            if beta:
                wanted = wanted * model.density(rows) ** beta
            best = np.flatnonzero(wanted >= wanted.max() - _TIE)
            yield rows[best[rng.randrange(len(best))]]


def _score_of(strategy: str) -> Callable[[Model, list[int]], Floats]:
    if strategy in scores.OF_A_COMMITTEE:
        disagreement = scores.OF_A_COMMITTEE[strategy]
        return lambda model, rows: disagreement(model.committee_predictions(rows))
    uncertainty = scores.OF_ONE_MODEL.get(strategy, scores.least_confident)
    return lambda model, rows: uncertainty(model.predictions(rows))


def _variance(model: Model, rows: list[int]) -> Floats:
    return np.asarray(model.committee_predictions(rows).var(axis=0))
