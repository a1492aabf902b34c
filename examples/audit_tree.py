"""Recover a scikit-learn tree through nothing but its explanations, and draw what they certify."""

import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from sklearn.tree import DecisionTreeClassifier

import cegis

INPUTS = "income: 0..200 debt: 0..100"
COLOURS = {"approved": "tab:blue", "refused": "tab:orange"}


def make_service():
    """The provider's side. The auditor gets only the function."""
    rows = np.random.default_rng(0).integers([0, 0], [201, 101], size=(400, 2))
    labels = np.where(rows[:, 0] > 40 + 1.3 * rows[:, 1], "approved", "refused")
    model = DecisionTreeClassifier(max_depth=4, random_state=0).fit(rows, labels)
    verifier = cegis.Verifier(model, inputs=INPUTS)

    def explain(point, within):
        label = model.predict([list(point.values())])[0]
        nearest = verifier.contrast(point, within=within, weights={"debt": 2.5})
        return label, nearest.inputs if nearest.status == "counterexample" else None

    return explain, verifier


explain, provider = make_service()
oracle = cegis.CounterfactualOracle(explain, INPUTS, output="y0: {approved, refused}")
result = cegis.synthesize(oracle, log="audit.jsonl")
print(result["y0"].program)
print(f"{result.queries} queries; equal to the hidden tree: {bool(provider.check(result))}")

figure = Figure(figsize=(7, 4), layout="constrained")
axes = figure.subplots()
for record in map(json.loads, Path("audit.jsonl").read_text().splitlines()):
    if record["event"] != "query":
        continue
    answer, colour = record["answer"], COLOURS[record["answer"]["label"]]
    if answer["nearest"] is None:
        left, right = record["within"].get("income", (0, 200))
        bottom, top = record["within"].get("debt", (0, 100))
        size = right - left + 1, top - bottom + 1
        axes.add_patch(Rectangle((left - 0.5, bottom - 0.5), *size, color=colour, alpha=0.25))
    else:
        ends = (tuple(point.values()) for point in (answer["nearest"], record["at"]))
        axes.annotate("", *ends, arrowprops={"arrowstyle": "->", "color": colour})
axes.set(xlim=(-3, 203), ylim=(-3, 103), xlabel="income", ylabel="debt")
axes.set_title("Certified boxes (blue: approved), and arrows to the nearest other decision")
figure.savefig("audit.svg")
