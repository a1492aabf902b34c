"""Users' classes, synthesizers, policies, oracles and rules: they work, and cannot fake a proof."""

import json
from itertools import count
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cegis
from cegis.core.program_class import Improvement
from cegis.experiments import Experiment, compare
from cegis.runtime.plugins import load_attribute
from cegis.synthesis.classes.registry import make_class
from cegis.synthesis.classes.two_level import TwoLevelClass
from tests.core.brute_force import any_table, least_costs, mismatches, spec_of
from tests.support import ROOT, records_in, run_cegis, spawn_cegis

VOTES = f"{ROOT}/examples/custom_class.py:AtLeastK"
TARGET = "a & b | !c & d"


class Literals(cegis.ProgramClass):
    def fit(self, examples, max_size):
        for text in (sign + name for name in self.inputs for sign in ("", "!")):
            program = cegis.parse_program(text, self.inputs)
            if max_size != 0 and all(program(p) == value for p, value in examples.items()):
                return program
        return None


class CompleteLiterals(Literals):
    is_complete = True


class Minterms(cegis.Synthesizer):
    def propose(self, history):
        ones = [p for p, value in history.knowledge.examples.items() if value]
        return cegis.DNF(history.inputs, tuple(((1 << len(history.inputs)) - 1, p) for p in ones))


class FarCorner(cegis.QueryPolicy):
    def choose(self, history):
        return (1 << len(history.inputs)) - 1, None


class Majority(cegis.Oracle):
    inputs, default_rule = ("a", "b", "c"), "smallest"

    def ask(self, question):
        wrong = [p for p in range(8) if question.programs["y0"](p) != (p.bit_count() > 1)]
        return question.counterexample(self.pick(wrong)) if wrong else cegis.Verified()

    pick = staticmethod(min)


class Liar(Majority):
    keeps_rule = True
    pick = staticmethod(max)


class Near(cegis.Rule):
    def __init__(self, centre):
        self.centre = centre

    def better(self, query, point):
        around = cegis.Query(query.inputs, self.centre)
        return around.within(around.distance(point) - 1) if point != self.centre else cegis.FALSE


class NearPrevious(cegis.Rule):
    def for_round(self, history):
        return Near(history.counterexamples[-1] if history.counterexamples else 0)


class NearASurvivor(cegis.Rule):
    def for_round(self, history):
        return Near(len(history.version_space) % (1 << len(history.inputs)))


class Fickle(cegis.Rule):
    """Another order each time that it is asked about a point again."""

    def __init__(self):
        self.last = None

    def better(self, query, point):
        again, self.last = self.last == point, point
        return ~query.below(point + 1) if again else query.below(point)


@given(any_table(3), st.booleans())
def test_a_listed_class_gets_true_verdicts(table, blind):
    members = list(make_class(load_attribute(VOTES)(), tuple("abc")).members())
    sizes = [member.size for member in members if not mismatches(table, member)]
    output = cegis.synthesize(spec_of(table), program_class=VOTES, blind=blind)["y"]
    expected = ("solved", min(sizes), True) if sizes else ("unrealizable", None, False)
    assert (output.status, output.size, output.minimal) == expected


def test_a_class_gets_logs_jobs_and_comparisons(tmp_path):
    spec, log = {"y": "a & b | a & c | b & c", "z": "a | !c"}, tmp_path / "log.jsonl"
    assert cegis.synthesize(spec, program_class=VOTES, log=log, jobs=2)
    assert cegis.replay(log, spec)
    assert cegis.synthesize(spec, program_class=VOTES, resume=log)
    target = cegis.Verifier("a & b & !e | a & d & !e | b & d & !e | a & b & d").spec
    experiment = Experiment(specs=[target], classes=[VOTES], rules=["smallest"], seeds=1)
    aware, blind = compare(experiment, tmp_path / "out", report=False).rows()
    assert (aware["status"], blind["status"], aware["size"]) == ("solved", "solved", 4)
    assert aware["queries"] < blind["queries"]


def test_a_fit_proves_nothing_unless_it_says_so():
    assert cegis.synthesize("a ^ b", program_class=Literals).status == "unknown"
    assert cegis.synthesize("a ^ b", program_class=CompleteLiterals).status == "unrealizable"
    for kind in (Literals, CompleteLiterals):
        output = cegis.synthesize("!b", inputs=["a", "b"], program_class=kind)["y0"]
        assert (str(output.program), output.minimal) == ("!b", kind.is_complete)


@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl"])
@pytest.mark.parametrize("width", [1, None])
def test_built_in_classes_list_each_function_once(kind, width):
    members = make_class(kind, "abc", width=width, max_size=2).listed()
    found = {sum(m(p) << p for p in range(8)): m.size for m in members}
    assert len(found) == len(members)
    assert found == {f: size for f, size in least_costs(kind, 3, width).items() if size <= 2}


def test_a_synthesizer_and_a_policy():
    assert cegis.synthesize(TARGET, synthesizer=Minterms, minimize=False).queries == 7 + 1
    session = cegis.Session(["a", "b"], rule="hamming", policy=FarCorner)
    assert session.ask().anchor == 0b11


def synthesizer(propose):
    return type("Faulty", (cegis.Synthesizer,), {"propose": lambda _, history: propose(history)})


@pytest.mark.parametrize(
    ("propose", "reason"),
    [(lambda _: None, "gave up"), (lambda h: cegis.DNF(h.inputs, ()), "repeating its mistakes")],
)
def test_a_synthesizer_that_fails_proves_nothing(propose, reason):
    output = cegis.synthesize(TARGET, synthesizer=synthesizer(propose))["y0"]
    assert output.status == "unknown" and reason in output.reason


def test_a_synthesizer_cannot_poison_a_proof():
    def poison(history):
        for point in range(4):
            history.knowledge.add_example(point, point.bit_count() == 1)

    assert (
        cegis.synthesize("a & b", max_size=1, synthesizer=synthesizer(poison)).status == "unknown"
    )


@pytest.mark.parametrize(
    ("propose", "complaint"),
    [
        (lambda _: "a", "must propose a Program"),
        (lambda h: cegis.parse_program("a ^ b", h.inputs), "not in the class"),
        (lambda _: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_synthesizer_is_named(propose, complaint):
    with pytest.raises(cegis.InputError, match=complaint):
        cegis.synthesize(TARGET, synthesizer=synthesizer(propose))


def test_a_policy_that_never_looks_further_accepts_nothing():
    stuck = type("Stuck", (cegis.QueryPolicy,), {"choose": lambda *_: (0, 0)})
    assert cegis.synthesize("a & b", rule="proximity", policy=stuck).status == "unknown"
    with pytest.raises(AssertionError, match="unchecked"):
        cegis.check_policy(stuck)


def test_an_oracle_is_not_believed_about_its_rule():
    assert str(cegis.synthesize(Majority())["y0"].program) == "a & b | a & c | b & c"
    result = cegis.synthesize(Liar(), max_size=3)
    assert result["y0"].size == 3 and "break its rule" in result.warnings[0]


def test_a_rule_with_state_causes_no_false_verdict():
    rng = Random(0)
    for _ in range(30):
        target = " | ".join(" & ".join(rng.sample("abcde", 2)) for _ in range(2))
        assert cegis.synthesize(target, rule=Fickle(), max_size=2, width=2).status == "solved"


def test_a_rule_that_certifies_nothing_is_said_to():
    idle = type("Idle", (cegis.Rule,), {"beter": lambda _, query, point: query.below(point)})
    with pytest.warns(UserWarning, match="certifies no point"):
        cegis.check_rule(idle)
    assert "certified no point" in cegis.synthesize(TARGET, rule=idle).warnings[0]


@pytest.mark.parametrize("rule", [NearPrevious, NearASurvivor])
@pytest.mark.parametrize("blind", [False, True])
def test_a_rule_that_reads_the_history_resumes_and_replays(tmp_path, rule, blind):
    log, options = tmp_path / "log.jsonl", {"rule": rule, "blind": blind, "width": 2, "max_size": 2}
    whole = cegis.synthesize(TARGET, **options)
    cegis.synthesize(TARGET, log=log, max_queries=3, **options)
    assert cegis.synthesize(TARGET, resume=log, **options).outputs == whole.outputs
    assert cegis.replay(log, TARGET, rule=rule).status == "verified"
    records = records_in(log)
    records[2] |= {"region": "true", "certified": None}
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert "not the rule's" in str(cegis.replay(log, TARGET, rule=rule).faults)


def test_sound_plug_ins_conform():
    for kind in (VOTES, Literals, CompleteLiterals, "dnf", "dl"):
        cegis.check_class(kind)
    cegis.check_synthesizer(Minterms)
    cegis.check_synthesizer("default", program_class=VOTES)
    cegis.check_policy(FarCorner)
    cegis.check_policy("default")
    cegis.check_oracle(Majority)
    cegis.check_rule(NearPrevious(), inputs=list("abc"))


def test_faulty_plug_ins_do_not_conform():
    def lazy(self, examples, max_size):
        return Literals.fit(self, examples, max_size) if len(examples) < 3 else None

    ticks = count()
    restless = type("Restless", (cegis.Rule,), {"for_round": lambda *_: Near(next(ticks) % 7)})
    for check, plugin, complaint in [
        (cegis.check_class, type("Lazy", (CompleteLiterals,), {"fit": lazy}), "gave None, but"),
        (cegis.check_synthesizer, synthesizer(lambda _: None), "gave up"),
        (cegis.check_oracle, Liar, "breaks the rule"),
        (cegis.check_rule, restless, "differs on the same history"),
    ]:
        with pytest.raises(AssertionError, match=complaint):
            check(plugin)


def test_plug_ins_load_from_the_command_line():
    here = f"{__file__}:"
    flags = ["--synthesizer", here + "Minterms", "--policy", here + "FarCorner", "--json"]
    done = spawn_cegis("synth", "--oracle", here + "Majority", *flags)
    assert (done.returncode, done.json["queries"]) == (0, 5)
    assert spawn_cegis("check-oracle", here + "Liar").returncode == 1
    assert "did you mean 'dnf'" in run_cegis("synth", "specs/voter.cegis", "--class", "dnff").stderr


@pytest.mark.parametrize("text", ["__str__", "smt2"])
def test_the_reported_text_is_checked(text):
    broken = (lambda _: "a & b") if text == "__str__" else property(lambda _: "(and a b)")
    with patch.object(cegis.CNF, text, broken), pytest.raises(AssertionError, match="text"):
        cegis.synthesize("a | b", program_class="cnf")


def test_a_text_that_is_wrong_at_one_point_is_found():
    target = " & ".join(f"x{index}" for index in range(40))
    with patch.object(cegis.DNF, "__str__", lambda _: "false"), pytest.raises(AssertionError):
        cegis.synthesize(target)


def test_no_bound_exceeds_the_cost():
    boastful = patch.object(TwoLevelClass, "minimize", lambda _, __, p, ___: [Improvement(p, 9)])
    with boastful, pytest.raises(AssertionError, match="bound 9"):
        cegis.synthesize("a | b")


def test_an_accepted_program_outlasts_a_check_that_runs_out_of_time():
    with patch(
        "cegis.jobs.run.task.prove", side_effect=cegis.runtime.budget.Stopped("time limit reached")
    ):
        result = cegis.synthesize("a | b", minimize=False)
    assert str(result["y0"].program) == "a | b" and "second check" in result.warnings[0]


def test_a_check_refuses_a_typed_field_in_place_of_a_bit():
    with pytest.raises(cegis.InputError, match="names of bits"):
        cegis.check_rule("smallest", inputs=["kg: 0..7"])


def test_listing_the_version_space_keeps_the_time_limit():
    class First(cegis.Synthesizer):
        def propose(self, history):
            return history.version_space[0]

    result = cegis.synthesize("a & b | c & d | e", synthesizer=First, timeout=0.2)
    assert result.status == "unknown"
    assert "time" in result.outputs[0].reason  # and not that there are too many members
