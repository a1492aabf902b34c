"""A model over fields. Only the *rank* of a value among the thresholds on its field matters."""

import warnings
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from cegis.formats.limits import MAX_LEAF_CELLS
from cegis.formats.models.libraries import SINGLE_TREES, RawModel, RawTree, read_trees
from cegis.logic.fields import Field, Signature
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Enum, Float, Number, Type
from cegis.runtime.errors import InputError
from cegis.solvers.intervals import Intervals, as_array

CLOSE_VOTE = 1e-3  # scores so near are left to the model's own arithmetic
_TRIAL_POINTS = 256


class Ensemble:
    """All its nodes, and all its leaves, stand in common arrays. One tree is an ensemble too."""

    def __init__(self, model: Any, inputs: Sequence[str] | Signature | None = None) -> None:
        raw = read_trees(model)
        self._model, self.name = model, type(model).__name__
        self.signature = _signature(model, inputs, Float(raw.size))
        self.output = Field("y0", _type_of(model.classes_.tolist()))
        self.base, self.size = raw.base, len(raw.trees)
        self._set_nodes(raw)
        self._set_leaves()
        self._check_against_model()

    def _set_nodes(self, raw: RawModel) -> None:
        self.roots = np.cumsum([0, *(len(tree.left) for tree in raw.trees[:-1])])
        joined = RawTree(*map(np.concatenate, zip(*raw.trees, strict=True)))
        offsets = np.repeat(self.roots, [len(tree.left) for tree in raw.trees])
        self._is_leaf = joined.left < 0
        own = np.arange(len(offsets))  # a leaf leads to itself
        self._left = np.where(self._is_leaf, own, joined.left + offsets)
        self._right = np.where(self._is_leaf, own, joined.right + offsets)
        self._feature = np.where(self._is_leaf, 0, joined.feature)
        self._scores = joined.scores
        self._rank = np.zeros(len(own), int)  # the lowest that goes right
        self.starts: list[list[int]] = []  # by field: the first code of each rank
        for index, field in enumerate(self.signature):
            nodes = np.flatnonzero(~self._is_leaf & (self._feature == index))
            first_right = cache(lambda *test, type=field.type: _first_right(type, raw.size, *test))
            tests = zip(
                joined.threshold[nodes].tolist(), joined.is_strict[nodes].tolist(), strict=True
            )
            codes = [first_right(*test) for test in tests]
            starts = sorted({0, *codes} - {field.type.count})
            self._rank[nodes] = [bisect_left(starts, code) for code in codes]
            self.starts.append(starts)

    def _set_leaves(self) -> None:
        """Level by level. A leaf that no permitted value reaches is left out."""
        if self._is_leaf.sum() * len(self.signature) > MAX_LEAF_CELLS:
            raise InputError(f"this {self.name} has over {MAX_LEAF_CELLS:,} leaves times features")
        nodes: Any = self.roots
        trees: Any = np.arange(self.size)
        high: Any = np.tile(np.array([len(s) - 1 for s in self.starts], np.int32), (self.size, 1))
        low, found = high * 0, []
        while len(nodes):
            is_leaf = self._is_leaf[nodes]
            found.append([column[is_leaf] for column in (nodes, trees, low, high)])
            nodes, trees, low, high = (column[~is_leaf] for column in (nodes, trees, low, high))
            cell, rank = (np.arange(len(nodes)), self._feature[nodes]), self._rank[nodes]
            below, above = high.copy(), low.copy()
            below[cell] = np.minimum(high[cell], rank - 1)
            above[cell] = np.maximum(low[cell], rank)
            nodes = np.concatenate([self._left[nodes], self._right[nodes]])
            trees, low, high = np.tile(trees, 2), np.vstack([low, above]), np.vstack([below, high])
            is_reached = (low <= high).all(axis=1)
            nodes, trees, low, high = (column[is_reached] for column in (nodes, trees, low, high))
        self._depth = len(found)
        leaves, self.tree_of, self.low, self.high = map(np.concatenate, zip(*found, strict=True))
        self.scores = self._scores[leaves]

    def ranks(self, codes: Sequence[int]) -> Any:
        pairs = zip(self.starts, codes, strict=True)
        return np.array([bisect_left(starts, code + 1) - 1 for starts, code in pairs])

    def last_code(self, field: int, rank: int) -> int:
        starts = self.starts[field]
        is_last = rank + 1 == len(starts)
        return (self.signature.fields[field].type.count if is_last else starts[rank + 1]) - 1

    @cached_property
    def edges(self) -> list[tuple[Any, Any]]:
        """By field: the first and the last value of each rank."""
        found = []
        for index, (field, starts) in enumerate(zip(self.signature, self.starts, strict=True)):
            lasts = [self.last_code(index, rank) for rank in range(len(starts))]
            low, high = ([field.type.value(code) for code in codes] for codes in (starts, lasts))
            found.append((np.array(low, float), np.array(high, float)))
        return found

    def totals(self, ranks: Any) -> Any:
        """For each row of ranks, the score of each class."""
        nodes, rows = np.tile(self.roots, (len(ranks), 1)), np.arange(len(ranks))[:, None]
        for _ in range(self._depth - 1):
            goes_right = ranks[rows, self._feature[nodes]] >= self._rank[nodes]
            nodes = np.where(goes_right, self._right[nodes], self._left[nodes])
        return self.base + self._scores[nodes].sum(axis=1)

    def label(self, codes: Sequence[int]) -> int:
        """The code of the class that the model predicts."""
        (totals,) = self.totals(self.ranks(codes)[None])
        if np.count_nonzero(totals > totals.max() - CLOSE_VOTE) == 1:
            return int(totals.argmax())
        return self._predicted([codes])[0]

    @cached_property
    def counts_votes(self) -> bool:
        """Whether all scores are whole. Then sums are exact, and the first class wins a tie."""
        return not (self.scores % 1).any() and not self.base.any()

    def _predicted(self, points: Sequence[Sequence[int]]) -> list[int]:
        rows = [[f.type.value(c) for f, c in zip(self.signature, p, strict=True)] for p in points]
        with warnings.catch_warnings(action="ignore"):  # that an array has no names of features
            labels = self._model.predict(np.array(rows, float))
        return [self.output.code(label) for label in labels.tolist()]

    def _check_against_model(self) -> None:
        """On points beside thresholds, in case some setting of the model was not understood."""
        rng, points = np.random.default_rng(0), []
        for leaf in rng.integers(len(self.low), size=_TRIAL_POINTS):
            ranks = rng.integers(self.low[leaf], self.high[leaf] + 1).tolist()
            points.append([self._beside_threshold(f, r, rng.random()) for f, r in enumerate(ranks)])
        totals = self.totals(np.array([self.ranks(point) for point in points]))
        theirs = totals[np.arange(len(points)), self._predicted(points)]
        if (theirs < totals.max(axis=1) - CLOSE_VOTE).any():
            raise InputError(f"cannot read this {self.name}: its trees do not give its predictions")

    def _beside_threshold(self, field: int, rank: int, chance: float) -> int:
        starts, type = self.starts[field], self.signature.fields[field].type
        if len(starts) == 1:
            return type.count // 2
        is_first = rank == len(starts) - 1 or (rank > 0 and chance < 0.5)
        return starts[rank] if is_first else self.last_code(field, rank)

    def spec(self) -> Spec:
        """Of a single tree: a rule for each leaf."""
        if self.size > 1:
            raise InputError(
                f"a {self.name} has no short list of rules, so it is no spec; "
                "a Verifier gives its contrasts and reasons"
            )
        rules = tuple(self._rules())
        program = RuleList(self.signature, rules, rules[-1][1], self.output.type)
        source = f"<{self.name}>"
        return Spec.of_programs(self.signature, {"y0": program}, source=source, format="model")

    def _rules(self) -> Iterator[tuple[Any, int]]:
        for low, high, scores in zip(
            self.low.tolist(), self.high.tolist(), self.scores, strict=True
        ):
            first = [starts[rank] for starts, rank in zip(self.starts, low, strict=True)]
            last = [self.last_code(field, rank) for field, rank in enumerate(high)]
            box = Intervals(as_array(first, self.signature), as_array(last, self.signature))
            label = int((self.base + scores).argmax())
            if self.name not in SINGLE_TREES:
                label = self.label([(a + b) // 2 for a, b in zip(first, last, strict=True)])
            yield box.tests(self.signature), label


def _signature(model: Any, inputs: Sequence[str] | Signature | None, default: Float) -> Signature:
    """In the model's order. `inputs` gives types to some named features, or renames them all."""
    count = model.n_features_in_
    names = [str(name) for name in getattr(model, "feature_names_in_", ())]
    is_named = bool(names) and names != [f"Column_{index}" for index in range(count)]
    names = names if is_named else [f"x{index}" for index in range(count)]
    given = [f if isinstance(f, Field) else Field(f, default) for f in inputs or ()]
    for field in given:
        if not (isinstance(field.type, Number | Float) or field.type == BOOL):
            raise InputError(f"a model's input is a number or a bool, and here is `{field}`")
    by_name = {field.name: field for field in given}
    if by_name.keys() <= set(names):
        return Signature(tuple(by_name.get(name, Field(name, default)) for name in names))
    if is_named:
        raise InputError(f"the model has no feature {min(by_name.keys() - set(names))!r}")
    if len(given) != count:
        raise InputError(f"the model has {count} features, and `inputs` names {len(given)}")
    return Signature(tuple(given))


def _type_of(classes: list[Any]) -> Type:
    return BOOL if [*map(repr, classes)] == ["False", "True"] else Enum(tuple(classes))


def _first_right(type: Type, size: int, threshold: float, is_strict: bool) -> int:
    """The first code whose value, rounded as the model rounds it, fails the test."""
    rounded = Float(size)
    low, high = 0, type.count
    if type == rounded and abs(threshold) < rounded.value(rounded.count - 1):
        low = rounded.code(threshold)
        high = low + 1
    while low < high:
        middle = (low + high) // 2
        value = rounded.value(rounded.code(type.value(middle)))
        if value >= threshold if is_strict else value > threshold:
            high = middle
        else:
            low = middle + 1
    return low
