"""Fit copies of an estimator, and read what they predict. It needs no particular library."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from random import Random
from typing import Any

import numpy as np

from cegis.learning.active.pool import Floats
from cegis.runtime.errors import InputError

_NEIGHBOURS = 5  # the usual default
_TOUCHING = 1e-9  # keeps the weight of an equal row finite
_BLOCK_CELLS = 4_000_000  # distances held at once: 32 MB


class NearestNeighbours:
    """The estimator when none is given: the nearest labelled rows vote, nearer ones more."""

    def __init__(self, regression: bool) -> None:
        self._regression = regression

    def fit(self, features: Any, labels: Any) -> None:
        self._seen = as_numbers(features)
        self.classes_, self._codes = np.unique(labels, return_inverse=True)

    def predict_proba(self, features: Any) -> Floats:
        near, weights = self._neighbours(features)
        chances = np.zeros((len(near), len(self.classes_)))
        np.add.at(chances, (np.arange(len(near))[:, None], self._codes[near]), weights)
        return chances

    def predict(self, features: Any) -> Any:
        if not self._regression:
            return self.classes_[self.predict_proba(features).argmax(axis=1)]
        near, weights = self._neighbours(features)
        return (self.classes_[self._codes[near]] * weights).sum(axis=1)

    def _neighbours(self, features: Any) -> tuple[Any, Floats]:
        rows, seen, found, weights = as_numbers(features), self._seen, [], []
        count = min(_NEIGHBOURS, len(seen))
        for block in np.array_split(rows, 1 + len(rows) * len(seen) // _BLOCK_CELLS):
            squares = (block**2).sum(axis=1)[:, None] - 2 * block @ seen.T + (seen**2).sum(axis=1)
            found.append(np.argpartition(squares, count - 1, axis=1)[:, :count])
            weights.append(1 / (np.take_along_axis(squares, found[-1], 1).clip(0) + _TOUCHING))
        joined = np.vstack(weights)
        return np.vstack(found), joined / joined.sum(axis=1, keepdims=True)


class Models:
    """An estimator and its committee, fitted on the labels so far when first needed."""

    def __init__(
        self,
        estimators: Sequence[Any],
        features: Any,
        labels: dict[int, Any],
        regression: bool,
        committee: int,
        seed: int,
    ) -> None:
        self._estimators, self._features, self._labels = estimators, features, labels
        self._regression, self._committee, self._seed = regression, committee, seed
        self._fitted: dict[int, Any] = {}
        self.classes = [] if regression else sorted(set(labels.values()))

    def member(self, number: int) -> Any:
        """Each given estimator sees every label. Further members are fitted on resamples."""
        if number not in self._fitted:
            rows = list(self._labels) if number < len(self._estimators) else self._resample(number)
            model = deepcopy(self._estimators[number % len(self._estimators)])
            if getattr(model, "random_state", 0) is None:
                model.random_state = (self._seed + number) % 2**32
            labels = np.array([self._labels[row] for row in rows])
            _call(model, "fit", take(self._features, rows), labels)
            self._fitted[number] = model
        return self._fitted[number]

    def _resample(self, number: int) -> list[int]:
        """With replacement, and within each class, so that every member knows every class."""
        rng, groups = Random(f"{self._seed}:{number}:{len(self._labels)}"), dict[Any, list[int]]()
        for row, label in self._labels.items():
            groups.setdefault(None if self._regression else label, []).append(row)
        return [row for group in groups.values() for row in rng.choices(group, k=len(group))]

    def outputs(self, features: Any, number: int = 0) -> Floats:
        """A number for each row or, for classes, a probability for each row and class."""
        model, method = self.member(number), "predict" if self._regression else "predict_proba"
        given, count = _call(model, method, features), features.shape[0]
        shape = (count,) if self._regression else (count, len(self.classes))
        found = np.asarray(given, float)
        if found.size != np.prod(shape) or not np.isfinite(found).all():
            raise InputError(f"{type(model).__name__}.{method}() must give {shape} finite numbers")
        if self._regression:
            return found.reshape(shape)
        order = list(getattr(model, "classes_", self.classes))
        return found[:, [order.index(label) for label in self.classes]]

    def votes(self, features: Any) -> Floats:
        """The outputs of every member. Several estimators are the committee themselves."""
        size = len(self._estimators) if len(self._estimators) > 1 else self._committee
        return np.stack([self.outputs(features, number) for number in range(size)])

    def mean(self, features: Any) -> Floats:
        """The outputs of the given estimators, averaged."""
        given = [self.outputs(features, number) for number in range(len(self._estimators))]
        return np.asarray(np.mean(given, axis=0))

    def predict(self, features: Any) -> list[Any]:
        mean = self.mean(features)
        return mean.tolist() if self._regression else [self.classes[c] for c in mean.argmax(axis=1)]


class EstimatorModel:
    """Fitted estimators as an active learner's model."""

    def __init__(self, features: Any, unasked: list[int], price: Callable[[int], float]) -> None:
        self._features, self.unasked, self._price = features, unasked, price
        self.fitted: Models | None = None  # None while the labels are too few

    @property
    def is_fitted(self) -> bool:
        return self.fitted is not None

    def open_rows(self) -> list[int]:
        return self.unasked

    def predictions(self, rows: list[int]) -> Floats:
        assert self.fitted is not None
        return self.fitted.mean(take(self._features, rows))

    def committee_predictions(self, rows: list[int]) -> Floats:
        assert self.fitted is not None
        return self.fitted.votes(take(self._features, rows))

    def density(self, rows: list[int]) -> Floats:
        """Higher for a row whose mean squared distance to all rows is lower."""
        numbers = as_numbers(self._features)
        squares = ((numbers - numbers.mean(axis=0)) ** 2).sum(axis=1)
        return np.asarray(1 / (1 + squares[rows] / (squares.mean() or 1)))

    def is_worth_asking(self, row: int, loss: float) -> bool:
        return loss > self._price(row)


def estimators_of(given: Any, regression: bool) -> list[Any]:
    """From None, an estimator, a class of them, or a list of either."""
    method = "predict" if regression else "predict_proba"
    listed = list(given) if isinstance(given, list | tuple) else [given]
    made = [
        NearestNeighbours(regression) if one is None else _made(one) for one in listed or [None]
    ]
    for one in made:
        if not (hasattr(one, "fit") and hasattr(one, method)):
            hint = "" if regression else "; for numeric labels, ask for regression"
            raise InputError(f"{type(one).__name__} needs the methods fit and {method}{hint}")
    return made


def take(features: Any, rows: Sequence[int]) -> Any:
    """Rows of an array, a sparse matrix or a data frame."""
    return getattr(features, "iloc", features)[list(rows)]


def as_numbers(features: Any) -> Floats:
    try:
        numbers = np.asarray(features, float)
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if not np.isfinite(numbers).all():
        raise InputError("the built-in estimator, and density, need rows of finite numbers")
    return numbers.reshape(len(numbers), -1)


def _made(one: Any) -> Any:
    return guarded(one.__name__, one) if isinstance(one, type) else one


def _call(model: Any, method: str, *args: Any) -> Any:
    return guarded(f"{type(model).__name__}.{method}", getattr(model, method), *args)


def guarded(name: str, function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{name}() raised {type(error).__name__}: {error}") from error
