"""Nearest points and reasons on rule lists and other specs, against brute force."""

from random import Random

import pytest

import cegis
from tests.counterfactuals.targets import INPUTS, LABELS, POINTS, VALUES, distance, is_within

CELLS = {
    "x": ["any", "any", "<3", "2..5", ">=4", '"1, 5"'],
    "y": ["any", "any", "<=0.1", "0.2..0.3"],
    "colour": ["any", "any", "red", '"red, blue"'],
    "member": ["any", "any", "yes", "no"],
}
HEADER = 'x: 0..6,y: 0.0..0.4,"colour: {red, green, blue}",member: bool,,"label: {low, mid, high}"'


def random_table(rng):
    rows = [",".join([*map(rng.choice, CELLS.values()), "", rng.choice(LABELS)]) for _ in range(6)]
    text = "\n".join([HEADER, *rows, "any,any,any,any,,low"])
    return cegis.parse_spec(text, format="csv")


@pytest.mark.parametrize("assume", [None, "x != 0 | y != 0.4 | member"], ids=["boxes", "formulas"])
@pytest.mark.parametrize("metric", ["l1", "hamming"])
def test_nearest_is_nearest_and_the_first_of_its_ties(metric, assume):
    for seed in range(12):
        rng = Random(seed)
        spec = random_table(rng)
        target = spec.stated["label"]
        verifier = cegis.Verifier(spec, rule=metric, assume=assume)
        points = [p for p in POINTS if not assume or p["x"] or p["y"] != 0.4 or p["member"]]
        for _ in range(6):
            start, weights = (
                rng.choice(points),
                rng.choice([None, {"x": 0.25, "y": 10, "member": 0}]),
            )
            fixed = rng.sample(list(VALUES), rng.randrange(2))
            within = rng.choice([{}, {"x": (3, 5)}, {"colour": {"red", "blue"}, "y": (0.05, 0.3)}])
            to = rng.choice([{}, {"to": rng.choice(LABELS)}])
            wanted = to.values() or set(LABELS) - {target(start)}
            others = [
                p
                for p in points
                if target(p) in wanted
                and is_within(p, within)
                and all(p[f] == start[f] for f in fixed)
            ]
            best = min(others, key=lambda p: distance(start, p, metric, weights), default=None)
            found = verifier.contrast(start, fixed=fixed, within=within, weights=weights, **to)
            assert getattr(found, "inputs", None) == best
            if best is not None:
                assert found.distance == pytest.approx(distance(start, best, metric, weights))
                assert (found.expected, found.actual) == (
                    {"label": target(best)},
                    {"label": target(start)},
                )


def test_a_reason_forces_the_label_and_has_nothing_to_spare():
    def forces(values, target, label):
        return all(target(p) == label for p in POINTS if values.items() <= p.items())

    for seed in range(10):
        spec, start = random_table(Random(seed)), Random(seed).choice(POINTS)
        target = spec.stated["label"]
        text = f"inputs {INPUTS}\noutputs label: {{low, mid, high}}\nrequire label == ({target})"
        reason = cegis.Verifier(spec).reason(start)
        assert reason == cegis.Verifier(text).reason(start) and forces(
            reason, target, target(start)
        )
        for name in reason:
            rest = {other: value for other, value in reason.items() if other != name}
            assert not forces(rest, target, target(start))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weights": {"x": -1}}, "a number from 0"),
        ({"weights": {"z": 1}}, "'z' is not an input"),
        ({"within": {"x": 3}}, r"\(low, high\)"),
        ({"to": "top"}, "not a value"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(cegis.InputError, match=cause):
        cegis.Verifier(random_table(Random(0))).contrast(POINTS[0], **options)
