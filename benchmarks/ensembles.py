"""`contrast` on forests and boosted models, beside a plain MILP of the whole model.

python benchmarks/ensembles.py [--rows N] [--match WORD] [--ocean PYTHON]

The distance is L1, with each feature scaled to 0..1. Reading the model is timed for neither.
`--ocean` names an interpreter that has oceanpy, whose CP back end is then timed on the forests.
"""

import argparse
import json
import pickle
import subprocess
import sys
import time
from statistics import geometric_mean, median

import numpy as np
from rich.console import Console
from rich.table import Table
from scipy import optimize, sparse
from sklearn import datasets, ensemble
from sklearn.preprocessing import minmax_scale

import cegis
from cegis.formats.models.ensemble import Ensemble

PEER_SECONDS = 30


def models():
    import lightgbm
    import xgboost

    cancer = datasets.load_breast_cancer(return_X_y=True)
    made = datasets.make_classification(2000, 12, n_informative=6, random_state=0)
    for data, (rows, labels) in {"cancer": cancer, "made": made}.items():
        for name, model in {
            "forest 40x4": ensemble.RandomForestClassifier(40, max_depth=4, random_state=0),
            "forest 100x5": ensemble.RandomForestClassifier(100, max_depth=5, random_state=0),
            "boosting 100x3": ensemble.GradientBoostingClassifier(random_state=0),
            "xgboost 100x4": xgboost.XGBClassifier(max_depth=4, n_jobs=1),
            "lightgbm 50x15": lightgbm.LGBMClassifier(
                num_leaves=15, n_estimators=50, verbose=-1, n_jobs=1
            ),
        }.items():
            yield f"{name} {data}", model, minmax_scale(rows), labels


class PlainMilp:
    """A variable for each threshold and each leaf, and one row for the vote."""

    def __init__(self, model):
        self.model = read = Ensemble(model)
        self.firsts = np.cumsum([len(read.low), *(len(starts) - 1 for starts in read.starts)])
        rows = [(np.flatnonzero(read.tree_of == tree), [], 1, 1) for tree in range(read.size)]
        for field, first in enumerate(self.firsts[:-1]):
            top = len(read.starts[field]) - 1
            rows += [([first + k + 1], [first + k], -1, 0) for k in range(top - 1)]
            for own, *_ in rows[: read.size]:
                low, high = read.low[own, field], read.high[own, field]
                rows += [(own[low >= k], [first + k - 1], -1, 0) for k in set(low) - {0}]
                rows += [([*own[high <= k], first + k], [], 0, 1) for k in set(high) - {top}]
        matrix = sparse.lil_array((len(rows), self.firsts[-1]))
        for index, (plus, minus, *_) in enumerate(rows):
            matrix[index, plus], matrix[index, minus] = 1, -1
        self.rows = optimize.LinearConstraint(
            matrix.tocsr(), *zip(*(r[2:] for r in rows), strict=True)
        )

    def distance(self, row, label):
        read, costs, base = self.model, np.zeros(self.firsts[-1]), 0
        for field, (firsts, lasts) in enumerate(read.edges):
            gaps = np.abs(np.clip(row[field], firsts, lasts) - row[field])
            costs[self.firsts[field] : self.firsts[field + 1]] = np.diff(gaps)
            base += gaps[0]
        sign = np.array([1, -1] if label else [-1, 1])
        votes = np.concatenate([read.scores @ sign, np.zeros(len(costs) - len(read.low))])
        vote = optimize.LinearConstraint(votes, 1e-6 - read.base @ sign)
        found = optimize.milp(
            costs,
            constraints=[self.rows, vote],
            integrality=np.arange(len(costs)) >= len(read.low),
            bounds=(0, 1),
            options={"mip_rel_gap": 0, "time_limit": PEER_SECONDS},
        )
        return np.inf if found.fun is None else base + found.fun


OCEAN = """
import json, pickle, sys, time
import numpy as np, pandas as pd
from ocean import ConstraintProgrammingExplainer
from ocean.feature import parse_features
from sklearn.ensemble import RandomForestClassifier
settings, rows, labels, asked, limit = pickle.load(sys.stdin.buffer)
data, mapper = parse_features(pd.DataFrame(rows), scale=False)
model, times = RandomForestClassifier(**settings).fit(data.values, labels), []
explainer = ConstraintProgrammingExplainer(model, mapper=mapper)
for row, other in zip(np.array(asked), (1 - model.predict(asked)).tolist()):
    started = time.perf_counter()
    explainer.explain(row, y=other, norm=1, max_time=limit, num_workers=1)
    times.append(time.perf_counter() - started)
    explainer.cleanup()
print(json.dumps(times))
"""


def ocean_seconds(python, model, rows, labels, asked):
    settings = {key: getattr(model, key) for key in ("n_estimators", "max_depth", "random_state")}
    job = pickle.dumps((settings, rows.tolist(), labels.tolist(), asked.tolist(), PEER_SECONDS))
    done = subprocess.run([python, "-c", OCEAN], input=job, stdout=subprocess.PIPE, check=True)
    return median(json.loads(done.stdout.splitlines()[-1]))


def timed(function, *args):
    started = time.perf_counter()
    return function(*args), time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5)
    parser.add_argument("--match", default="")
    parser.add_argument("--ocean")
    args = parser.parse_args()
    table = Table("model", "cegis s", "MILP s", "speed-up", "least", "OCEAN s", box=None)
    ratios = []
    for name, model, rows, labels in models():
        if args.match not in name:
            continue
        model.fit(rows, labels)
        verifier, peer, times = cegis.Verifier(model), PlainMilp(model), []
        asked = rows[np.random.default_rng(0).choice(len(rows), args.rows)]
        for row, label in zip(asked, model.predict(asked), strict=True):
            found, ours = timed(verifier.contrast, row)
            distance, theirs = timed(peer.distance, row, label)
            assert model.predict([list(found.inputs.values())])[0] != label
            assert found.distance <= distance + 1e-5, (name, found.distance, distance)
            times.append((ours, theirs))
        own = [theirs / ours for ours, theirs in times]
        ratios += own
        cells = [f"{median(column):.2f}" for column in zip(*times, strict=True)]
        cells += [f"{geometric_mean(own):.1f}", f"{min(own):.1f}"]
        if args.ocean and name.startswith("forest"):
            cells.append(f"{ocean_seconds(args.ocean, model, rows, labels, asked):.2f}")
        print(name, *cells, file=sys.stderr)  # the peers can take minutes
        table.add_row(name, *cells)
    table.add_row("all rows", "", "", f"{geometric_mean(ratios):.1f}", f"{min(ratios):.1f}")
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
