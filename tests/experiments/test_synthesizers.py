"""The reference synthesizers, against brute force."""

import math
from collections import Counter
from itertools import product

import pytest

import cegis

INPUTS = ["a", "b", "c"]
POINTS = range(8)


def rounds(target, **settings):
    """Each candidate, with the examples that came before it."""
    verifier = cegis.Verifier(cegis.parse_program(target, INPUTS), rule="random")
    settings = {"rule": "random", "minimize": False} | settings
    session, examples = cegis.Session(inputs=INPUTS, outputs=["y0"], **settings), {}
    while (question := session.ask()) is not None:
        yield (program := question.programs["y0"]), dict(examples)
        if (point := session.tell(verifier.check(question.programs)).point) is not None:
            examples[point] = not program(point)
    assert session.result.status == "solved"


def fewest_terms():
    """Of each function of three inputs, as the set of its ones."""
    terms = [
        frozenset(p for p in POINTS if all(x in (None, p >> i & 1) for i, x in enumerate(cube)))
        for cube in product((None, 0, 1), repeat=3)
    ]
    found = {frozenset(): 0}
    for size in range(1, 5):
        found = {old | term: size for old in found for term in terms} | found
    return found


def fitting(functions, examples):
    return [f for f in functions if all((p in f) == value for p, value in examples.items())]


@pytest.mark.parametrize("name", ["consistent", "occam", "halving"])
def test_it_passes_the_conformance_check(name, monkeypatch):
    monkeypatch.setattr("cegis.jobs.conformance.plugins._TARGETS", 2)
    cegis.check_synthesizer(name, inputs=INPUTS[:2])


@pytest.mark.parametrize("is_listed", [True, False])
def test_occam_proposes_a_smallest_fit(is_listed, monkeypatch):
    monkeypatch.setattr("cegis.synthesis.synthesizers.reference._is_small", lambda _: is_listed)
    sizes = fewest_terms()
    for program, examples in rounds("a ^ b ^ c", synthesizer="occam"):
        assert program.size == min(sizes[f] for f in fitting(sizes, examples))


def test_halving_proposes_the_majority_and_keeps_its_bound():
    class TwoTerms(cegis.ProgramClass):
        """Lists the functions of two terms, and can fit any."""

        def members(self):
            return (self.fit({p: p in f for p in POINTS}, None) for f in functions)

        def fit(self, examples, max_size):
            return cegis.DNF(self.inputs, [(7, p) for p, value in examples.items() if value])

    functions = [f for f, size in fewest_terms().items() if size <= 2]
    asked = list(rounds("a & b | !a & c", synthesizer="halving", program_class=TwoTerms))
    assert 2 < len(asked) <= math.log2(len(functions)) + 1
    for program, examples in asked:
        standing = fitting(functions, examples)
        for point in POINTS:
            assert 2 * sum((point in f) == program(point) for f in standing) >= len(standing)


def test_consistent_is_uniform_over_a_listed_class():
    def first(seed):
        settings = {"synthesizer": "consistent", "max_size": 1, "seed": seed}
        return str(cegis.Session(inputs=["a"], outputs=["y"], **settings).ask().programs["y"])

    drawn = Counter(map(first, range(200)))
    assert drawn.keys() == {"false", "true", "a", "!a"} and min(drawn.values()) > 30


@pytest.mark.parametrize("name", ["consistent", "occam"])
def test_a_class_too_large_to_list_is_searched(name):
    target = "a & b | c & !d & e"
    assert cegis.synthesize(target, synthesizer=name)["y0"].size == 2
    assert cegis.synthesize(target, synthesizer=name, width=2).status == "unrealizable"


def test_halving_says_how_to_make_a_class_small():
    with pytest.raises(cegis.InputError, match="--max-size"):
        cegis.synthesize("a & b | c & d", synthesizer="halving")
