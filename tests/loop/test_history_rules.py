"""The rules that read the history, each against its definition worked out point by point."""

import json

import pytest

import cegis
from cegis.core.rules.registry import BUILTIN_RULES, HISTORY_RULES, get_rule

INPUTS, TARGET = list("abcd"), "a & !c | b & d"
SMALL = {"inputs": INPUTS, "width": 2, "max_size": 2, "minimize": False}


def apart(x, y):
    return (x ^ y).bit_count()


def rank(name, point, earlier, members, target, anchor):
    """Lower is preferred."""
    refuted = sum(member(point) != target(point) for member in members)
    return {
        "nearest_previous": apart(point, [0, *earlier][-1]),
        "farthest": -min((apart(point, old) for old in earlier), default=0),
        "history_bounded": point >= max(earlier, default=0),
        "most_eliminating": -refuted,
        "least_eliminating": refuted,
        "version_space": sum(member(point) != member(anchor) for member in members),
    }[name]


@pytest.mark.parametrize("ties", ["smallest", "random"])
@pytest.mark.parametrize("name", HISTORY_RULES)
def test_each_answer_is_a_best_mismatch(name, ties):
    target, seen = cegis.parse_program(TARGET, INPUTS), []

    class Watched(cegis.QueryPolicy):
        def choose(self, history):
            seen.append((list(history.counterexamples), history.version_space))
            return 5, None

    verifier = cegis.Verifier(target)
    session = cegis.Session(
        outputs=["y0"], rule=name, ties=ties, policy=Watched, blind=True, **SMALL
    )
    while (question := session.ask()) is not None:
        answer = verifier.check(question.programs, rule=question.rule, anchor=question.anchor)
        point, candidate = session.tell(answer).point, question.programs["y0"]
        wrong = [p for p in range(16) if candidate(p) != target(p)]
        ranks = {p: rank(name, p, *seen[-1], target, 5) for p in wrong}
        best = [p for p in wrong if ranks[p] == min(ranks.values())]
        is_free = ties == "random" or name == "history_bounded"
        assert point in (best if is_free else best[:1]) if wrong else point is None
    assert session.result.status == "solved" and len(seen) > 3


@pytest.mark.parametrize("name", HISTORY_RULES)
def test_it_conforms_resumes_and_replays(name, tmp_path):
    cegis.check_rule(name, inputs="abc")
    target, log = cegis.parse_program(TARGET, INPUTS), tmp_path / "run.jsonl"
    whole = cegis.synthesize(target, rule=name, **SMALL)
    assert not cegis.synthesize(target, rule=name, log=log, max_queries=2, **SMALL)
    resumed = cegis.synthesize(target, rule=name, resume=log, **SMALL)
    assert (resumed.queries, resumed.programs) == (whole.queries, whole.programs)
    assert cegis.replay(log, target).queries == whole.queries and cegis.replay(log, target)

    header, *rest = log.read_text().splitlines()
    forged = json.loads(header)
    forged["settings"]["rule"] = "farthest" if name != "farthest" else "nearest_previous"
    log.write_text("\n".join([json.dumps(forged), *rest, ""]))
    assert cegis.replay(log, target).status == "faulty"


def test_they_are_not_among_the_plain_rules_but_a_typo_suggests_them():
    assert not set(HISTORY_RULES) & set(BUILTIN_RULES)
    with pytest.raises(cegis.InputError, match="did you mean 'farthest'"):
        get_rule("furthest")


@pytest.mark.parametrize("name", ["nearest_previous", "farthest", "history_bounded"])
def test_those_without_a_version_space_work_beyond_a_table(name):
    inputs = [f"x{i}" for i in range(20)]
    assert cegis.synthesize("x3 | !x17", inputs=inputs, rule=name, minimize=False)


def test_too_many_inputs_for_a_version_space_are_refused():
    with pytest.raises(cegis.InputError, match="at most 12 inputs"):
        cegis.synthesize("x3", inputs=[f"x{i}" for i in range(13)], rule="most_eliminating")
