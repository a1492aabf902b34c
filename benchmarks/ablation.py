"""What each heuristic of the default learner saves: the queries without it, over those with it.

python benchmarks/ablation.py DATA_FOLDER [WORD], where the folder holds data/pla and data/rules.
With a word, only the heuristics that have it in their name are tried.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from statistics import geometric_mean
from unittest.mock import patch

from rich.console import Console
from rich.table import Table

import cegis
from cegis.synthesis.classes import one_term, relevant
from cegis.synthesis.classes.boxes import bounds, covering
from cegis.synthesis.classes.guessers import committee

MAX_QUERIES = 600  # a run that does not end counts as this many
SECONDS = defaultdict(lambda: 60, regular=20)
OUTPUTS = (2, 3)  # of each PLA file: only 0 and 1 played a part in tuning


def without_guesser(number):
    experts_on = committee.Committee._experts_on

    def others(self, table):
        experts = experts_on(self, table)
        return experts if len(experts) == 1 else experts[:number] + experts[number + 1 :]

    return patch.object(committee.Committee, "_experts_on", others)


def without_priors(type, low, seen, upper_ends=bounds.upper_ends):
    return upper_ends(type, low, Counter())


GUESSERS = ("few terms", "repeating blocks", "few clauses", "symmetry")
BITS = ("narrow", "regular")
WIDE = ("wide", "regular")
# Each with the sets of functions on which it can act.
HEURISTICS = {
    **{f"guess: {name}": (without_guesser(n), BITS) for n, name in enumerate(GUESSERS)},
    "guess: few terms, in another order": (without_guesser(4), ("narrow random",)),
    "patterns on unseen inputs": (patch.object(relevant, "_MAX_MISLED", 0), WIDE),
    "a larger table for short runs": (patch.object(relevant, "_QUICK_RUN", -1), WIDE),
    "the single-term strategy": (patch.object(one_term, "_EARLY", 0), ("term",)),
    "priors on a box's extent": (patch.object(bounds, "upper_ends", without_priors), ("lists",)),
    "several defaults": (patch.object(covering, "_DEFAULTS", 1), ("lists random",)),
}


def regular(names):
    """Functions with a pattern, of other sizes than those that the guessers were tuned on."""
    carry = "false"
    for a, b in zip(names[18:30:2], names[19:30:2], strict=True):
        carry = f"{a} & {b} | ({a} | {b}) & ({carry})"
    yield carry
    yield " ^ ".join(names[23:30])
    yield " | ".join(names[11:30])
    yield f"count({', '.join(names[10:30])}) >= 2"
    yield f"count({', '.join(names[22:30])}) >= 4"
    yield " | ".join(f"{a} & {b}" for a, b in zip(names[10:30:2], names[11:30:2], strict=True))


def targets(folder):
    plas = [cegis.read_spec(path) for path in sorted((folder / "data" / "pla").glob("*.pla"))]
    outputs = [spec.only([n]) for spec in plas for n in OUTPUTS if n < len(spec.outputs)]
    lists = map(cegis.read_spec, sorted((folder / "data" / "rules").glob("stanford*.csv")))
    rng, names = Random(1), [f"x{index}" for index in range(60)]
    terms = (" & ".join(rng.choice(["", "!"]) + x for x in rng.sample(names, 25)) for _ in range(4))
    return {
        "narrow": [spec for spec in outputs if len(spec.inputs) <= 14],
        "wide": [spec for spec in outputs if len(spec.inputs) > 18],
        "regular": [cegis.Verifier(text, inputs=names[:30]).spec for text in regular(names)],
        "term": [cegis.Verifier(term, inputs=names).spec for term in terms],
        "lists": [spec for spec in lists if len(spec.table.rows) <= 33],
    }


def queries(specs, name):
    kind, _, rule = name.partition(" ")
    options = {"minimize": False, "max_queries": MAX_QUERIES, "timeout": SECONDS[kind]}
    rule = rule or ("hamming" if kind == "term" else "smallest")
    results = (cegis.synthesize(spec, rule=rule, **options) for spec in specs[kind])
    return [result.queries if result else MAX_QUERIES for result in results]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("word", nargs="?", default="")
    args = parser.parse_args()
    specs, usual = targets(args.folder), {}
    table = Table("without", "functions", "count", "queries", box=None)
    for heuristic, (switch, sets) in HEURISTICS.items():
        if args.word not in heuristic:
            continue
        for name in sets:
            if name not in usual:
                usual[name] = queries(specs, name)
            with switch:
                counts = queries(specs, name)
            ratio = geometric_mean(new / old for new, old in zip(counts, usual[name], strict=True))
            table.add_row(heuristic, name, str(len(counts)), f"{ratio - 1:+.1%}")
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
