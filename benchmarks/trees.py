"""Recover decision trees from their counterfactuals, and time `contrast` on them.

python benchmarks/trees.py DATA_FOLDER [--match WORD], where the folder holds data/trees. The
service answers by L2 with each field scaled to 0..1, which the learner is not told.
"""

import argparse
import csv
import resource
import time
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

import cegis

TUNED_ON = ("adult_2", "compas_2", "german_2", "german_73", "student_2")


def tables(folder):
    for path in sorted((folder / "data" / "trees").glob("*.csv")):
        yield path.stem, cegis.read_spec(path)
    for name in ("breast_cancer", "digits", "wine"):
        rows, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in rows.T])
        inputs = " ".join(f"x{i}: 0..{max(top, 1)}" for i, top in enumerate(ranks.max(axis=0)))
        model = DecisionTreeClassifier(max_depth=9, random_state=0).fit(ranks, labels)
        yield name, cegis.Verifier(model, inputs=inputs).spec


class Service:
    """A plain loop over the leaves, which shares no code with the learner."""

    def __init__(self, spec):
        (program,) = spec.stated.values()
        self.names = spec.signature.names
        self.top = np.array([field.type.count - 1 for field in spec.signature])
        spans = [
            [test.spans[0] if test else (0, top) for test, top in zip(box, self.top, strict=True)]
            for box, _ in program.rules
        ]
        self.low, self.high = np.array(spans).transpose(2, 0, 1)
        self.labels = np.array([program.type.value(code) for _, code in program.rules])

    def __call__(self, point, within):
        start = np.array([point[name] for name in self.names])
        label = self.labels[((self.low <= start) & (start <= self.high)).all(axis=1)][0]
        ends = np.array([within[name] for name in self.names])
        low, high = np.maximum(self.low, ends[:, 0]), np.minimum(self.high, ends[:, 1])
        others = (low <= high).all(axis=1) & (self.labels != label)
        if not others.any():
            return label, None
        points = np.clip(start, low[others], high[others])
        return label, points[(((points - start) / self.top) ** 2).sum(axis=1).argmin()]

    def agrees_with(self, program):
        """Each leaf is inside the rules of its own label, and meets no other."""
        whole = [(0, top) for top in self.top]
        rules = [
            (np.array([t.spans[0] if t else w for t, w in zip(box, whole, strict=True)]), code)
            for box, code in (*program.rules, ([None] * len(whole), program.default))
        ]
        leaves = zip(self.low, self.high, self.labels, strict=True)
        return all(labels_in(low, high, rules) == {program.type.code(y)} for low, high, y in leaves)


def labels_in(low, high, rules):
    for index, (ends, code) in enumerate(rules):
        if (ends[:, 0] <= high).all() and (ends[:, 1] >= low).all():
            found, low, high = {code}, low.copy(), high.copy()
            for field in np.flatnonzero((ends[:, 0] > low) | (ends[:, 1] < high)):
                is_field = np.arange(len(low)) == field
                if ends[field, 0] > low[field]:
                    found |= labels_in(
                        low, np.where(is_field, ends[:, 0] - 1, high), rules[index + 1 :]
                    )
                if ends[field, 1] < high[field]:
                    found |= labels_in(
                        np.where(is_field, ends[:, 1] + 1, low), high, rules[index + 1 :]
                    )
                low[field], high[field] = (
                    max(low[field], ends[field, 0]),
                    min(high[field], ends[field, 1]),
                )
            return found
    raise AssertionError("a list ends in its default")


def recovered(spec, service, **options):
    output = str(spec.field_of(spec.outputs[0]))
    oracle = cegis.CounterfactualOracle(service, spec.signature, output=output)
    result = cegis.synthesize(oracle, timeout=120, **options)
    assert result and service.agrees_with(result.outputs[0].program), result
    return result


def contrast_milliseconds(spec):
    verifier, rng, times = cegis.Verifier(spec), Random(0), []
    for _ in range(50):
        row = spec.signature.values(spec.signature.random_point(rng))
        started = time.perf_counter()
        verifier.contrast(row)
        times.append(1000 * (time.perf_counter() - started))
    return median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--match", default="")
    args = parser.parse_args()
    baseline = args.folder / "baselines" / "trees.csv"
    lines = baseline.read_text().splitlines() if baseline.exists() else []
    tra = {row["file"][:-4]: int(row["tra_queries"]) for row in csv.DictReader(lines)}
    table = Table("tree", "leaves", "aware", "blind", "TRA", "rules", "s", "contrast ms", box=None)
    per_leaf = {}
    for name, spec in tables(args.folder):
        if args.match not in name:
            continue
        service = Service(spec)
        aware, blind = (recovered(spec, service, blind=b, minimize=False) for b in (False, True))
        counts = aware.queries, blind.queries, tra.get(name)
        per_leaf[name] = [count and count / len(service.labels) for count in counts]
        figures = (
            aware.outputs[0].size,
            f"{aware.seconds:.1f}",
            f"{contrast_milliseconds(spec):.2f}",
        )
        table.add_row(name, *(str(x or "") for x in (len(service.labels), *counts, *figures)))
    for title, names in (
        ("the files", [name for name in per_leaf if name in tra]),
        ("files not tuned on", [name for name in per_leaf if name in tra and name not in TUNED_ON]),
        ("all not tuned on", [name for name in per_leaf if name not in TUNED_ON]),
    ):
        columns = zip(*(per_leaf[name] for name in names), strict=True)
        means = (f"{geometric_mean(column):.2f}" if all(column) else "" for column in columns)
        table.add_row(f"queries a leaf: {title}", "", *means)
    Console(width=120).print(table)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
