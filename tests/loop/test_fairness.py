"""Blind withholds the regions and nothing else; unused inputs cost nothing; no target leaks."""

import json
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cegis
from cegis.formats.language.programs import one_program
from cegis.formats.normal_forms import printed_normal_form
from cegis.logic.fields import bit_signature
from cegis.logic.points import Cube
from cegis.oracles.spec_oracle import SpecOracle


def names(size):
    return [f"x{index}" for index in range(size)]


def questions(spec, empty, **options):
    """The candidates of a run. With `empty`, each region is a formula that holds no point."""
    verifier, asked = cegis.Verifier(spec), []
    a, b = map(cegis.var, verifier.spec.inputs[:2])
    session = cegis.Session(oracle=SpecOracle(verifier.spec), minimize=False, **options)
    while (question := session.ask()) is not None:
        asked.append(str(*question.programs.values()))
        answer = verifier.check(question.programs)
        if empty and not answer:
            hollow = answer.region & (a & b) & (~a | ~b)
            answer = cegis.Counterexample(
                answer.inputs, answer.expected, answer.actual, region=hollow
            )
        session.tell(answer)
    return asked


@pytest.mark.parametrize("size", [12, 19, 40])
@pytest.mark.parametrize("options", [{}, {"program_class": "cnf"}, {"width": 5}])
def test_a_blind_run_is_an_aware_one_whose_regions_are_empty(size, options):
    spec = cegis.Verifier("x1 ^ x4 ^ x6 ^ x9 ^ x11", inputs=names(size)).spec
    with patch("cegis.synthesis.classes.two_level._PATIENCE", 8):
        assert questions(spec, True, **options) == questions(spec, False, blind=True, **options)


def test_blind_is_empty_regions_also_with_many_inputs_and_a_care_set():
    terms = (" & ".join(names(30)[start : start + 6]) for start in range(0, 30, 6))
    header = f"inputs {' '.join(names(30))}\noutputs y\nassume x0 | x9 & x20 | x29\n"
    spec = header + "require y <-> " + " | ".join(terms)
    assert questions(spec, True) == questions(spec, False, blind=True)


def test_a_blind_synthesizer_is_shown_no_region():
    class Spy(cegis.Synthesizer):
        def propose(self, history):
            assert all(r.region is None and r.answer.region is None for r in history.rounds)
            assert history.knowledge.count() == len(history.counterexamples)
            return history.program_class.fit(history.knowledge.examples, None)

    assert cegis.synthesize("a & b | c", synthesizer=Spy, blind=True)


@pytest.mark.parametrize(
    "target", ["x1 ^ x3 ^ x5 ^ x6 ^ x8 ^ x9", "x0 & !x7 | x2 & x11 | !x4 & x5"]
)
@pytest.mark.parametrize("rule", ["smallest", "hamming"])
@pytest.mark.parametrize("blind", [False, True])
def test_unused_inputs_at_most_double_the_queries(target, rule, blind):
    def queries(inputs):
        result = cegis.synthesize(target, inputs=inputs, rule=rule, blind=blind, minimize=False)
        assert result
        return result.queries

    own, unused = names(18), [f"u{index}" for index in range(182)]
    among = [x for index, name in enumerate(own) for x in (name, *unused[index::18])]
    assert max(map(queries, (own + unused[:1], unused[:22] + own, among))) <= 2 * queries(own)


@pytest.mark.parametrize(("rule", "blind"), [("smallest", False), ("hamming", True)])
def test_unused_inputs_inside_a_pattern_cost_at_most_a_query_for_each_used_one(rule, blind):
    own = names(12)
    target = " | ".join(map(" & ".join, combinations(own, 3)))
    among = [x for name in own[:7] for x in (name, f"u{name}", f"v{name}", f"w{name}")] + own[7:]
    plain, padded = (
        cegis.synthesize(target, inputs=inputs, rule=rule, blind=blind, minimize=False).queries
        for inputs in (own, among)
    )
    assert padded <= plain + len(own) + 2


def test_one_more_input_that_matters_is_no_cliff():
    def queries(size):
        target = " | ".join(map(" & ".join, combinations(names(size), 2)))
        return cegis.synthesize(target, minimize=False).queries

    assert queries(19) <= 3 * queries(18)


@pytest.mark.parametrize("size", [3, 30])
def test_the_target_cannot_be_read_off_the_care_set(tmp_path, size):
    """Two targets with one care set look the same until a query is answered."""

    def first_sight(labels):
        seen, log = [], tmp_path / "log.jsonl"
        rows = [
            f"{row:-<{size}} {label}" for row, label in zip(("00", "01", "11"), labels, strict=True)
        ]
        spec = cegis.parse_spec(f".i {size}\n.o 1\n.type fr\n" + "\n".join(rows), format="pla")

        class Spy(cegis.Synthesizer):
            def propose(self, history):
                seen.extend(public_formulas(history, set()))
                assert 0 in history.care and 2 << size - 2 not in history.care

        cegis.synthesize(spec, synthesizer=Spy, log=log)
        assert seen and all(formula is cegis.TRUE or formula.op == "var" for formula in seen)
        return json.loads(log.read_text().splitlines()[1])["care"]

    assert first_sight("010") == first_sight("110")


def public_formulas(value, visited):
    if isinstance(value, cegis.Formula):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from public_formulas(item, visited)
    elif type(value).__module__.startswith("cegis.") and value not in visited:
        visited.add(value)
        for name in dir(value):
            if not name.startswith("_") and name != "version_space":
                yield from public_formulas(getattr(value, name), visited)


INPUTS = ("a", "b & c", "if", "d | e", "(f)", "x then 1")
cubes = st.builds(lambda m, v: Cube(m, m & v), st.integers(0, 63), st.integers(0, 63))


@given(st.lists(cubes, max_size=3), st.integers(0, 15), st.sampled_from([INPUTS, tuple("abcdef")]))
def test_the_quick_reader_agrees_with_the_grammar(terms, bits, inputs):
    rules = tuple((term, bool(bits >> at & 1)) for at, term in enumerate(terms))
    programs = cegis.DNF(inputs, tuple(terms)), cegis.CNF(inputs, tuple(terms))
    for program in (*programs, cegis.DecisionList(inputs, rules, bits > 7)):
        quick = printed_normal_form(str(program), bit_signature(inputs))
        assert quick in (None, one_program(str(program), bit_signature(inputs), ""))
        assert quick or inputs is INPUTS or not all(term.mask for term in terms)


def test_a_long_term_beside_an_unused_input_takes_about_a_query_for_each_literal():
    own = names(18)
    options = {"blind": True, "minimize": False, "max_queries": 2 * len(own) + 2}
    assert cegis.synthesize(" & ".join(own), inputs=["u", *own], **options)


def test_a_pattern_that_would_grow_too_long_is_followed_one_input_at_a_time():
    target = f"count({', '.join(names(30)[22:])}) >= 4"  # of 70 terms, and on 18 inputs of 3,060
    assert cegis.synthesize(target, inputs=names(30), minimize=False, max_queries=15)
