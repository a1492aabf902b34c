"""Ask for the labels of rows one at a time, and learn from them with any estimator."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Self

import numpy as np
from attrs import field, frozen

from cegis.core.counter import QueryCounter
from cegis.core.questions import Question, Round
from cegis.jobs.logs.file import start_log
from cegis.learning.active.estimators import EstimatorModel, Models, estimators_of, guarded, take
from cegis.learning.active.labels import LabelReader
from cegis.learning.active.sampling import rows_to_label
from cegis.learning.active.strategies import FOR_CLASSES, FOR_NUMBERS, check_cost, check_strategy
from cegis.learning.active.table import PartlyLabelled
from cegis.learning.runs.result import check_limits
from cegis.runtime.budget import UNLIMITED, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath


@frozen(kw_only=True, eq=False)
class Labelling:
    """What a run has bought so far. Nothing in it is verified."""

    labels: tuple[Any, ...]  # for each row; None where there is none
    asked: tuple[int, ...]  # rows, in order
    predictions: tuple[Any, ...] = field(repr=False)  # the model's, for each row
    estimator: Any  # a fitted copy; None while the labels are too few
    curve: tuple[tuple[int, float], ...]  # (queries so far, error on the held-out rows)
    cost: float
    reason: str  # why the questions ended, if they have

    @property
    def error(self) -> float | None:
        """The share of held-out rows that it gets wrong; for numbers, the root mean square."""
        return self.curve[-1][1] if self.curve else None


class LabellingSession:
    """`ask()` gives a question whose `subject` is a row's index, and `tell(label)` answers it."""

    def __init__(
        self,
        rows: Any,
        labels: Sequence[Any] | None = None,
        *,
        estimator: Any = None,
        strategy: str | None = None,
        regression: bool = False,
        held_out: Sequence[int] | float = (),
        cost: float | Callable[[Any], float] | None = None,
        committee: int = 7,
        beta: float | None = None,
        warm_up: int = 5,
        simulate: bool = False,
        seed: int = 0,
        max_queries: int | None = None,
        timeout: float | None = None,
        log: StrPath | None = None,
    ) -> None:
        self.regression = regression or strategy == "variance"
        self._strategy = strategy or ("variance" if self.regression else "margin")
        check_strategy(
            self._strategy, FOR_NUMBERS if self.regression else FOR_CLASSES, committee, beta
        )
        check_limits(max_queries, timeout)
        if self._strategy == "stream" and cost is None:
            raise InputError("the stream weighs each row against a query's cost: give one")
        self._cost = cost if callable(cost) else check_cost(1 if cost is None else cost)
        self._estimators = estimators_of(estimator, self.regression)
        self._committee, self._warm_up, self._seed = committee, warm_up, seed
        self._beta = float(self._strategy == "density") if beta is None else beta
        self._rng, self._budget = Random(seed), UNLIMITED.within(timeout)
        self._labels: dict[int, Any] = {}
        self._take_rows(rows, labels)
        self._held = {row: self._labels.pop(row) for row in self._to_hold_out(held_out)}
        self.hidden: dict[int, Any] = {}  # when simulating: the labels that may be asked for
        if simulate and not self._labels:
            raise InputError("there is no label to hide: give a labeller")
        if simulate:
            self.hidden, self._labels = self._labels, {}
        unlabelled = set(range(self._size)) - self._labels.keys() - self._held.keys()
        order = sorted(self.hidden or unlabelled)
        self._rng.shuffle(order)
        self._model = EstimatorModel(self._features, order[::-1], self._price)
        self._questions = rows_to_label(
            self._model, self._strategy, self._beta, self._rng, regression=self.regression
        )
        self._asked, self._curve = list[int](), list[tuple[int, float]]()
        self._spent, self._reason = 0.0, ""
        self._question: Question | None = None
        self._model.fitted = self._new_models()
        header = {"strategy": self._strategy, "rows": self._size, "seed": seed}
        self._log = None if log is None else start_log(log, "label", header)
        self._counter = QueryCounter(max_queries, None if self._log is None else self._log.write)

    def _take_rows(self, rows: Any, labels: Sequence[Any] | None) -> None:
        if isinstance(rows, PartlyLabelled):
            self._rows, self._features = rows.rows, rows.features
            labels = rows.labels if labels is None else labels
        else:
            self._features = rows if hasattr(rows, "shape") else guarded("array", np.array, rows)
            self._rows = getattr(rows, "iloc", rows)
        if not self._features.shape or not self._features.shape[0]:
            raise InputError("give a list or an array of rows, or a table from read_rows()")
        self._size = self._features.shape[0]
        if labels is not None and len(labels) != self._size:
            raise InputError(f"there are {self._size} rows, but {len(labels)} labels")
        self._reader = LabelReader(self.regression, isinstance(rows, PartlyLabelled))
        self.classes = self._reader.classes
        for row, label in enumerate(() if labels is None else labels):
            if (checked := self._reader.read(label)) is not None:
                self._labels[row] = checked

    def _to_hold_out(self, given: Sequence[int] | float) -> list[int]:
        if isinstance(given, int | float):
            if not 0 < given < 1 or not (count := round(given * len(self._labels))):
                raise InputError(f"cannot hold out a share {given} of {len(self._labels)} labels")
            return self._rng.sample(list(self._labels), count)
        for row in given:
            if row not in self._labels:
                raise InputError(f"row {row} cannot be held out: it has no label")
        return list(dict.fromkeys(given))

    def row(self, index: int) -> Any:
        """As it was given; of a table, a dict by column name."""
        return self._rows[index]

    def ask(self) -> Question | None:
        """The open question, or None once a limit is reached or no row is worth asking about."""
        if self._question is None and not self._reason:
            self._measure()
            try:
                self._counter.begin()
                self._budget.check()
                row, number = next(self._questions), len(self._asked) + 1
                self._question = Question("membership", row, number=number, budget=self._budget)
            except (Stopped, StopIteration) as stop:
                self.stop(str(stop) or "no row is left to ask about")
        return self._question

    def tell(self, label: Any) -> Round[Any]:
        """None passes the row over. A label that is refused leaves the question open."""
        if (question := self._question) is None:
            raise InputError("there is no open question: call ask() first")
        round, row = Round(question, self._reader.read(label)), question.subject
        self._question, self._spent = None, self._spent + self._price(row)
        self._asked.append(row)
        self._model.unasked.remove(row)
        if round.answer is not None:
            self._labels[row] = round.answer
            self._model.fitted = self._new_models()
        self._counter.record(round, lambda _: {"at": row, "reply": {"label": round.answer}})
        return round

    def _price(self, row: int) -> float:
        if callable(self._cost):
            return check_cost(guarded("cost", self._cost, self.row(row)))
        return self._cost

    def _new_models(self) -> Models | None:
        """None until there is enough to fit."""
        labels = dict(self._labels)
        if len(labels) < self._warm_up or len(set(labels.values())) < 2:
            return None
        setting = self.regression, self._committee, self._seed
        return Models(self._estimators, self._features, labels, *setting)

    def _measure(self) -> None:
        is_new = not self._curve or self._curve[-1][0] < len(self._asked)
        if self._held and self._model.fitted is not None and is_new:
            said = np.array(self._model.fitted.predict(take(self._features, list(self._held))))
            truth = np.array(list(self._held.values()))
            error = (
                np.mean((said - truth) ** 2) ** 0.5 if self.regression else np.mean(said != truth)
            )
            self._curve.append((len(self._asked), float(error)))

    @property
    def labels(self) -> tuple[Any, ...]:
        known = self._labels | self._held
        return tuple(map(known.get, range(self._size)))

    @property
    def result(self) -> Labelling:
        self._measure()
        models = self._model.fitted
        return Labelling(
            labels=self.labels,
            asked=tuple(self._asked),
            predictions=() if models is None else tuple(models.predict(self._features)),
            estimator=None if models is None else models.member(0),
            curve=tuple(self._curve),
            cost=self._spent,
            reason=self._reason,
        )

    def stop(self, reason: str = "stopped") -> None:
        """End the questions and the log. So does a `with` block."""
        if not self._reason:
            self._reason, self._question = reason, None
            if self._log is not None:
                self._log.write({"event": "end", "reason": reason, "queries": len(self._asked)})
                self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
