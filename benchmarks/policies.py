"""Measure the tables of docs/explanation/which-rule-wins.md, and print or update them.

python benchmarks/policies.py [--jobs 2] [--out FOLDER] [--update]
"""

import argparse
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from attrs import evolve

from cegis.experiments import Comparison, Experiment, compare
from cegis.experiments.analysis.measurements import Measurements
from cegis.experiments.analysis.statistics import MIN_TARGETS, mean_interval
from cegis.experiments.analysis.tables import across_synthesizers, ratio_text, side
from cegis.experiments.reports import figures, style

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
LARGER = Experiment(
    families=["dnf", "decision_lists", "thresholds"], sizes=8, rules="smallest", seeds=10
)
EXPERIMENTS = {
    "synthesizers": Experiment.read(HERE / "policies.toml"),
    "fidelity": evolve(LARGER, fidelity=[1, 0.9, 0.5, 0], baseline="fidelity=1"),
    "belief": evolve(LARGER, oracle_rule="hamming", rules=["hamming", "smallest"]),
    "answers": evolve(
        LARGER, examples=[1, 4], pairs=True, modes="aware", baseline="examples=1,pairs=false"
    ),
}


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def synthesizers(comparison: Comparison) -> str:
    summary = comparison._summary
    _, header, rows = across_synthesizers(summary.totals[0], summary.baseline)
    losses = defaultdict(list)
    for section in summary.sections[:-1]:
        for line in section.lines:
            if line.contender.aware and side(line.against_baseline) == "more":
                family = section.title.partition(", 6 inputs")[0]
                ratio = line.against_baseline.value
                losses[line.contender.name, line.contender.synthesizer].append(
                    f"{family} ({ratio:.2f})"
                )
    lost = [
        [f"`{rule}`", f"`{name}`", "; ".join(on)] for (rule, name), on in sorted(losses.items())
    ]
    return "\n\n".join(
        [
            table([name.capitalize() for name in header[:1]] + header[1:], rows),
            "Single families on which an aware rule needs clearly more queries than `random`:",
            table(["Rule", "Synthesizer", "Family (ratio)"], lost),
        ]
    )


def best_against_best(comparison: Comparison) -> str:
    rows = [
        [f"`{pair.rule}`", f"`{pair.aware}`", f"`{pair.blind}`", ratio_text(pair.ratio)]
        for pair in comparison._summary.best_against_best
    ]
    return table(["Rule", "Best aware", "Best blind", "Aware / blind"], rows)


def straying(by_fidelity: Comparison, by_belief: Comparison) -> str:
    rows = []
    for line in by_fidelity._summary.totals[0].lines[::2]:
        oracle = f"`smallest` with probability {line.contender.fidelity:g}, else `random`"
        ratios = ratio_text(line.against_baseline) or "1", ratio_text(line.against_blind)
        rows.append([oracle, *ratios])
    wrong = by_belief._summary.totals[0].lines[2]
    rows.append(["`hamming`", ratio_text(wrong.against_baseline), ratio_text(wrong.against_blind)])
    return table(["The oracle follows", "Relative to a true belief", "Relative to blind"], rows)


def answers(comparison: Comparison) -> str:
    rows = [
        [
            line.contender.variant,
            f"{line.mean_by_kind['equivalence']:.1f}",
            f"{line.mean_examples:.1f}",
            ratio_text(line.against_baseline) or "1",
        ]
        for line in comparison._summary.totals[0].lines
    ]
    return table(["Counterexamples", "Mean queries", "Mean examples", "Ratio of queries"], rows)


def coverage(comparison: Comparison) -> str:
    """Each contender's measured ratios stand for a population, from which few are drawn."""
    counts, rng, lines = defaultdict(list), np.random.default_rng(0), []
    for row in comparison.rows():
        counts[row["synthesizer"], row["rule"], row["aware"]].append(row["queries"])
    populations = [
        np.log(np.divide(ours, counts[name, "random", True]))
        for (name, rule, _), ours in counts.items()
        if rule != "random"
    ]
    for size in (MIN_TARGETS, 10, 30):
        shares = []
        for logs in populations:
            ends = map(mean_interval, rng.choice(logs, (1000, size)))
            shares.append(np.mean([low <= logs.mean() <= high for low, high in ends]))
        lines.append(f"{size} targets: {np.mean(shares):.1%} covered, at least {min(shares):.1%}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--out", help="keep the comparisons here, and resume them")
    parser.add_argument("--update", action="store_true", help="rewrite the page and its figure")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        done = {
            name: compare(
                experiment, Path(options.out or scratch, name), jobs=options.jobs, report=False
            )
            for name, experiment in EXPERIMENTS.items()
        }
        for warning in (warning for comparison in done.values() for warning in comparison.warnings):
            print("warning:", warning)
        texts = {
            "synthesizers": synthesizers(done["synthesizers"]),
            "best": best_against_best(done["synthesizers"]),
            "straying": straying(done["fidelity"], done["belief"]),
            "answers": answers(done["answers"]),
        }
        print(*texts.values(), coverage(done["synthesizers"]), sep="\n\n")
        if options.update:
            page = (DOCS / "explanation" / "which-rule-wins.md").read_text()
            for name, text in texts.items():
                between = rf"(?s)(?<=<!-- measured: {name} -->\n).*?(?=<!-- end -->)"
                page = re.sub(between, lambda _, text=text: f"\n{text}\n\n", page, count=1)
            (DOCS / "explanation" / "which-rule-wins.md").write_text(page)
            with style.paper_style():
                figure = figures.ratios(Measurements.read(done["synthesizers"]._folder))
                (DOCS / "images/ratios.svg").write_bytes(style.rendered(figure)["svg"])


if __name__ == "__main__":
    main()
