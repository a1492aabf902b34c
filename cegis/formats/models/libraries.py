"""The trees of scikit-learn, XGBoost and LightGBM, in one form. Treelite reads the ensembles."""

from typing import Any, NamedTuple

import numpy as np

from cegis.runtime.errors import InputError

SINGLE_TREES = ("DecisionTreeClassifier", "ExtraTreeClassifier")
_FORESTS = ("RandomForestClassifier", "ExtraTreesClassifier", "GradientBoostingClassifier")
# With the size of the floats that each compares.
_SIZES = dict.fromkeys((*SINGLE_TREES, *_FORESTS, "XGBClassifier", "XGBRFClassifier"), 32)
_SIZES |= dict.fromkeys(("HistGradientBoostingClassifier", "LGBMClassifier"), 64)
_LESS, _AT_MOST = 2, 3  # Treelite's codes for comparisons
_NUMERICAL_TEST = 1  # and for a kind of node


class RawTree(NamedTuple):
    """Arrays by node. The root is 0, and a leaf has -1 for its children."""

    left: Any  # where the feature is below the threshold
    right: Any
    feature: Any
    threshold: Any
    is_strict: Any  # whether the threshold itself goes right
    scores: Any  # of a leaf, for each class


class RawModel(NamedTuple):
    """The class with the highest sum of scores wins."""

    trees: list[RawTree]
    base: Any
    size: int  # of its floats, in bits


def read_trees(model: Any) -> RawModel:
    """Refuses, by name, any model that it cannot read exactly."""
    name = type(model).__name__
    library = type(model).__module__.partition(".")[0]
    if name not in _SIZES or library not in ("sklearn", "xgboost", "lightgbm"):
        raise InputError(f"cannot read a {name}; the models that are read: {', '.join(_SIZES)}")
    if not hasattr(model, "classes_") or not hasattr(model, "n_features_in_"):
        raise InputError(f"this {name} is not fitted")
    if getattr(model, "n_outputs_", 1) != 1:
        raise InputError(f"this {name} has several outputs, and only one is read")
    if name not in SINGLE_TREES:
        return _of_treelite(_imported(model, library), name, len(model.classes_))
    tree = model.tree_
    nodes = tree.children_left, tree.children_right, tree.feature, tree.threshold
    raw = RawTree(*nodes, np.zeros(tree.node_count, bool), tree.value[:, 0])
    return RawModel([raw], np.zeros(len(model.classes_)), 32)


def _imported(model: Any, library: str) -> Any:
    name = type(model).__name__
    try:
        import treelite
    except ImportError:
        raise InputError(f"reading a {name} needs Treelite: pip install 'cegis[models]'") from None
    try:
        if library == "sklearn":
            return treelite.sklearn.import_model(model)
        if library == "lightgbm":
            return _of_lightgbm(model, treelite)
        return _of_xgboost(model, treelite)
    except (treelite.TreeliteError, NotImplementedError, ValueError) as error:
        raise InputError(f"cannot read this {name}: {error}") from error


def _of_lightgbm(model: Any, treelite: Any) -> Any:
    options = model.get_params()
    for option in ("zero_as_missing", "linear_tree", "linear_trees"):
        if options.get(option):
            raise ValueError(f"it has {option}")
    return treelite.frontend.from_lightgbm(model.booster_)


def _of_xgboost(model: Any, treelite: Any) -> Any:
    if model.missing is not None and not np.isnan(model.missing):
        raise ValueError(f"it takes {model.missing} for a missing value")
    booster = model.get_booster()
    if hasattr(model, "best_iteration"):  # `predict` ignores the trees after it
        booster = booster[: model.best_iteration + 1]
    return treelite.frontend.from_xgboost(booster)


def _of_treelite(read: Any, name: str, classes: int) -> RawModel:
    header = read.get_header_accessor()
    if header.get_field("num_target")[0] != 1:
        raise InputError(f"this {name} has several outputs, and only one is read")
    given = header.get_field("base_scores")
    first = classes - len(given)  # with two classes, one score may stand against 0
    trees = []
    for index, class_id in enumerate(header.get_field("class_id")):
        field = read.get_tree_accessor(index).get_field
        left, comparison = field("cleft").copy(), field("cmp")
        is_leaf = left < 0
        is_plain = (field("node_type") == _NUMERICAL_TEST) & np.isin(comparison, (_LESS, _AT_MOST))
        if not (is_leaf | is_plain).all():
            raise InputError(f"this {name} splits on categories; encode them as numbers")
        scores = np.zeros((len(left), classes))
        if class_id < 0:
            places = field("leaf_vector_begin")[is_leaf, None].astype(int) + np.arange(len(given))
            scores[is_leaf, first:] = field("leaf_vector")[places]
        else:
            scores[is_leaf, first + class_id] = field("leaf_value")[is_leaf]
        nodes = left, field("cright").copy(), field("split_index").copy()
        trees.append(RawTree(*nodes, field("threshold").astype(float), comparison == _LESS, scores))
    base = np.concatenate([np.zeros(first), given])
    return RawModel(trees, base, _SIZES[name])
