"""Claims from classical learning theory, which the paper builds on."""

from random import Random

import numpy as np

from cegis.learning import bounds
from cegis.learning.active import scores
from cegis.learning.active.pool import Floats
from cegis.learning.claims.measure import Finding, exact, on_random_classes
from cegis.learning.concepts.builtin import concept_class
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import Distance, input_names
from cegis.learning.noisy.examples import Examples
from cegis.learning.noisy.srm import minimize_risk
from cegis.logic.points import Cube
from cegis.logic.programs import DNF
from cegis.oracles.sampling import pac_sample_size

_TRIALS = 200  # measures a failure rate near delta to within 0.02
_DELTA = 0.1  # large enough for failures to be seen


def littlestone() -> Finding:
    def holds(concepts: ConceptClass, _: Distance) -> bool:
        vc, tree, mistakes = (exact(concepts, model) for model in ("vcd", "ldim", "sd"))
        counterexamples = exact(concepts, "cegis_any")
        return max(vc, mistakes) <= tree <= counterexamples and 2**tree <= len(concepts)

    found, line = on_random_classes(holds), exact(concept_class("thresholds", n=16), "ldim")
    return Finding(f"{found.measured}; 16 thresholds have {line}", found.holds and line == 4)


def pac() -> Finding:
    """The bound is nearly tight where every rival of the target is only just bad."""
    rng, epsilon, points, rivals = Random(0), 0.1, range(1000), 200
    errors = [set(rng.sample(points, int(epsilon * len(points)) + 1)) for _ in range(rivals)]
    count = bounds.sample_size(epsilon, _DELTA, concepts=rivals + 1)
    samples = (set(rng.choices(points, k=count)) for _ in range(_TRIALS))
    failures = sum(any(map(seen.isdisjoint, errors)) for seen in samples)
    slip = sum((1 - epsilon) ** pac_sample_size(epsilon, _DELTA, i) for i in range(1, 100))
    return Finding(
        f"eps=delta=0.1: one of {rivals} bad concepts survived {count} examples in {failures} of "
        f"{_TRIALS} trials; sampled equivalence queries pass a bad program with chance "
        f"{slip:.3f} at most",
        failures <= _DELTA * _TRIALS and slip <= _DELTA,
    )


def error_bounds() -> Finding:
    rng, count, concepts = Random(0), 400, concept_class("monomials", 3)
    finite = bounds.error_bound(0, count, _DELTA, concepts=len(concepts))
    by_vc = bounds.error_bound(0, count, _DELTA, vc_dimension=exact(concepts, "vcd"))
    gaps = []
    for _ in range(_TRIALS):
        target, points = rng.getrandbits(8), rng.choices(range(8), k=count)
        shares = [points.count(point) / count for point in range(8)]
        mismatches = [[p for p in range(8) if (t ^ target) >> p & 1] for t in concepts.tables]
        gaps.append(max(len(wrong) / 8 - sum(shares[p] for p in wrong) for wrong in mismatches))
    failures = sum(gap > min(finite, by_vc) for gap in gaps)
    return Finding(
        f"{count} examples allow a gap of {finite:.3f} (finite) or {by_vc:.3f} (VC); the largest "
        f"was {max(gaps):.3f}, and {failures} of {_TRIALS} trials broke a bound",
        failures <= _DELTA * _TRIALS,
    )


def structural_risk() -> Finding:
    rng, noise, inputs = Random(0), 0.1, input_names(6)
    target = DNF(inputs, (Cube(0b110000, 0b110000), Cube(0b001100, 0b001000)))
    truth = [target(point) for point in range(64)]
    rows = [(p, truth[p] != (rng.random() < noise)) for p in rng.choices(range(64), k=2000)]
    found = minimize_risk(Examples.of(inputs, rows))
    wrong = sum(found.program(point) != truth[point] for point in range(64)) / 64
    true_error = noise + wrong * (1 - 2 * noise)
    return Finding(
        f"from 10% noise it chose {found.program}: training error {found.training_error:.3f}, "
        f"true error {true_error:.3f}, bound {found.bound:.3f}",
        not wrong and true_error <= found.bound,
    )


def score_rankings() -> Finding:
    def ranking(values: Floats) -> list[int]:
        return list(np.argsort(values.round(9), kind="stable"))

    def distinct(members: Floats) -> int:
        members = scores.two_labels(members)
        p = members.mean(axis=0)
        single = [score(p) for score in (scores.least_confident, scores.margin, scores.entropy)]
        rankings = map(ranking, [*single, scores.vote_entropy(members), scores.kl(members)])
        return len(set(map(tuple, rankings)))

    soft = np.random.default_rng(0).random((7, 200))
    counts = distinct(soft.round()), distinct(soft)
    measured = "distinct rankings of 200 points: {} with hard votes, {} with probabilities"
    return Finding(measured.format(*counts), counts == (1, 3))
