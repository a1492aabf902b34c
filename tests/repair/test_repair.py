"""What a repair keeps, its holes, its tables, and its place in the loop."""

import pytest
import z3

import cegis
from cegis import repair
from tests.support import run_cegis

FIELDS = "inputs age: 0..120 income: 0..200000 member role: {admin, staff, guest}\n"
LOAN = FIELDS + "outputs ok\nrequire ok == (age >= 18 & income > 30000 | member)\n"
TABLE = """\
role,age,amount,decision
admin,-,-,approve
staff,>=18,<10000,approve
staff,>=18,>=10000,review
staff,<18,-,deny
guest,-,-,deny
"""


def requiring(condition):
    return f"{FIELDS}outputs ok\nrequire ok == ({condition})\n"


@pytest.mark.parametrize(
    ("old", "new", "edits"),
    [
        ("(age>=21)  and member # adults", "(age>=18)  and member # adults", 1),
        ("!member & age > 3", "member & age > 3", 1),
        ("21 <= age", "18 <= age", 1),
        ("age > 18 && member", "age >= 18 && member", 1),
        ("age > 18 AND member", "age > 18 AND NOT member", 1),
        ("age > 18 or member", "age > 18 and member", 1),
        ("age > 9 & member & role == staff", "age > 9 & role == staff", 1),
        ("age > 9 & member | role == staff", "age > 9 & (member | role == staff)", 2),
        ("age in {3, 9, 50}", "age in {3, 7, 50}", 1),
        ("age + income > 400", "age + income > 51234", 1),
        ("age < income", "age < income - 3", 1),
        ("age >= ?? & income > ??", "age >= 18 & income > 30000", 2),
        ("age in ??..?? & role in {admin, ??}", "age in 7..65 & role in {admin, guest}", 2),
        ("member & ??", "member & (age < 30 | role == staff)", 1),
        ("age >= ?? & member", "age >= 18 & !member", 2),
        ("if age > 9 then 0 elif member then 1 else 0", "if member then 1 else 0", 1),
    ],
)
def test_the_rest_stays_as_it_was_written(old, new, edits):
    result = repair(requiring(new.partition("#")[0]), old)
    assert result.edits <= edits and result["ok"].minimal
    assert cegis.Verifier(requiring(new.partition("#")[0])).check(result.text)
    assert result.text == new or "|" in new  # which has other repairs as short


def test_a_definition_that_outputs_share_is_edited_once():
    spec = FIELDS + "outputs x y\nrequire x == (age >= 18 & member)\nrequire y == (age < 18)"
    result = repair(spec, "define adult = age >= 21\nx = adult & member\ny = !adult\n")
    assert result.text == "define adult = age >= 18\nx = adult & member\ny = !adult\n"
    assert (result.edits, result["x"].edits, result["y"].edits) == (1, 1, 1)


def test_an_example_moves_a_threshold_no_further_than_it_must():
    spec = "inputs age: 0..120 income: 0..200000\noutputs ok\nexample age={} income=50000 -> ok={}"
    result = repair(spec.format(16, "true"), "age >= 18 & income > 30000")
    assert result.text == "age >= 16 & income > 30000"
    required, other = result["ok"].changes
    assert required.inputs["age"] == 16 and required.is_required and not other.is_required
    assert repair(spec.format(18, "false"), "age >= 18").text == "age > 18"


def test_a_requirement_that_allows_several_values():
    spec = "inputs n: 0..9999\noutputs d: {a, b, c}\nrequire n in 100..4321 -> d != a"
    assert repair(spec, "if n >= 100 then a else b").text == "if n >= 4322 then a else b"


def test_the_smt2_of_a_nested_program_is_over_its_fields():
    right = "if age >= 18 & (member | age in {70, 90}) then a else b"
    spec = f"inputs age: 0..120 member\noutputs d: {{a, b}}\nrequire d == ({right})"
    term = repair(spec, right.replace("18", "9")).to_json()["outputs"][0]["smt2"]
    wanted = '(ite (and (>= age 18) (or member (= age 70) (= age 90))) "a" "b")'
    solver = z3.Solver()
    solver.from_string(
        f"(declare-const age Int)(declare-const member Bool)(assert (distinct {term} {wanted}))"
    )
    assert solver.check() == z3.unsat


def test_a_contradiction_is_unrealizable():
    result = repair("inputs a b\noutputs y\nrequire a -> y\nrequire b -> !y", "a")
    assert result.status == "unrealizable" and result["y"].witness[0].point == "11"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (">=18,<10000", ">=21,<10000"),
        (">=18,<10000", ">=18,??"),
        ("review", "deny"),
        ("admin,-,-,approve", "admin,-,-,??"),
        ("guest,-,-,deny\n", ""),
        ("admin,-,-,approve\n", "admin,-,<5,deny\nadmin,-,-,approve\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_untouched_rows_keep_their_bytes(tmp_path, right, wrong, encoding):
    def saved(text):
        return ("Limits\n" + text.replace(",", "; ")).replace("\n", "\r\n").encode(encoding)

    (spec := tmp_path / "spec.csv").write_text(TABLE)
    (old := tmp_path / "old.csv").write_bytes(saved(TABLE.replace(right, wrong)))
    result = repair(spec, old)
    assert result.edits == 1 and result["decision"].minimal
    assert sorted(result.data.decode(encoding).split("\n")) == sorted(
        saved(TABLE).decode(encoding).split("\n")
    )
    assert result.data[:2] == saved(TABLE)[:2] and (not wrong or result.data == saved(TABLE))


def test_a_gap_is_closed_where_the_spec_has_no_null(tmp_path):
    (old := tmp_path / "old.md").write_text("| n | d |\n|---|---|\n| <5 | a |\n| >6 | b |\n")
    result = repair("inputs n: 0..9\noutputs d: {a, b}\nrequire d == (if n < 7 then a else b)", old)
    assert result.text == "| n | d |\n|---|---|\n| <7 | a |\n| >6 | b |\n"


def test_rules_that_must_agree_still_do(tmp_path):
    (old := tmp_path / "old.csv").write_text("a,b,,y,z\n1,-,,1,0\n-,1,,0,1\n0,0,,0,0\n")
    result = repair("inputs a b\noutputs y z\nrequire y == a\nrequire z == (b & !a)", old)
    old.write_bytes(result.data)
    assert result.edits == 1 and cegis.Verifier(old).check({"y": "a", "z": "b & !a"})


def tables(tmp_path, spec, old, suffix="csv"):
    paths = tmp_path / f"spec.{suffix}", tmp_path / "old.csv"
    for path, text in zip(paths, (spec, old), strict=True):
        path.write_text(text)
    return paths


@pytest.mark.parametrize("grows", [True, False])
def test_rules_under_a_hit_policy_stay_numbered(tmp_path, grows):
    long = "F,age,role,fare\n1,any,staff,free\n2,<18,guest,half\n3,any,any,full\n"
    short = "F,age,role,fare\n1,<18,guest,half\n2,any,any,full\n"
    spec, old = tables(tmp_path, *((long, short) if grows else (short, long)))
    result = repair(spec, old)
    old.write_bytes(result.data)
    assert result.edits == 1 and cegis.diff(spec, old).status == "same"


def test_a_truth_table_is_not_right_where_it_says_nothing(tmp_path):
    (old := tmp_path / "old.csv").write_text("a,b,y\n1,1,1\n0,-,0\n")
    result = repair({"y": "a & b"}, old)
    old.write_bytes(result.data)
    assert result.edits == 1 and cegis.Verifier({"y": "a & b"}).check(old)


@pytest.mark.parametrize(
    ("spec", "old", "options", "cause"),
    [
        ("n,y\n<18,a\nany,b\n", "n,y\n<18,a\n>60,-\nany,b\n", {}, "leaves 'y' open"),
        ("n,y\n<18,a\nany,b\n", "n,y\n<9,a\n<18,-\nany,b\n", {}, r"write \?\? for"),
        ("n,m\n>8,a\n", "n,m\n>8,a\n<2,b\n", {"listed": "yes"}, "each input and outcome"),
        (
            "n,y\n>8,a\n<2,a\nany,b\n",
            "n,y\n>8,a\n<2,b\nany,b\n",
            {"target": ["y=a"]},
            "would be read as another",
        ),
    ],
)
def test_a_table_that_cannot_say_its_repair_is_refused(tmp_path, spec, old, options, cause):
    with pytest.raises(cegis.InputError, match=cause):
        repair(*tables(tmp_path, spec, old), **options)


def test_the_options_of_tables_reach_a_spec_of_any_extension(tmp_path):
    text = "fare,age\nhalf,<18\nfull,any\n"
    paths = tables(tmp_path, text.replace(",", "\t"), text.replace("18", "16"), "tab")
    assert repair(*paths, target=["fare"]).text == text


def test_the_command_declares_the_inputs_of_a_function(tmp_path):
    (code := tmp_path / "f.py").write_text("def ok(n):\n    return 2 * n > 35\n")
    run = run_cegis("repair", f"{code}:ok", "--program", "n >= 21", "--inputs", "n: 0..120")
    assert "+n >= 18" in run.stdout


def test_a_log_replays_and_resumes(tmp_path):
    old, log = "age >= 21 & income > 100 | !member", tmp_path / "run.jsonl"
    whole = repair(LOAN, old, blind=True)
    part = repair(LOAN, old, blind=True, max_queries=2, log=log)
    assert part.status == "unknown" and part.text == old and part["ok"].edits is None
    rest = repair(LOAN, old, blind=True, resume=log)
    assert (rest.text, rest.queries) == (whole.text, whole.queries) and cegis.replay(log, LOAN)


def test_a_log_of_other_candidates_still_serves(tmp_path):
    cegis.synthesize(LOAN, log=(log := tmp_path / "run.jsonl"))
    result = repair(LOAN, "age >= 21 & income > 30000 | member", resume=log)
    assert result.text == "age >= 18 & income > 30000 | member"


def test_holes_among_numbers_of_no_declared_type(tmp_path):
    (spec := tmp_path / "spec.csv").write_text("age,ok\n>=18.5,yes\n-,no\n")
    assert repair(spec, "age >= ??").text == "age >= 18.5"


def test_an_interrupt_keeps_what_was_verified():
    def interrupt(activity):
        if activity.phase == "minimizing":
            raise KeyboardInterrupt

    with pytest.raises(cegis.Interrupted) as stop:
        repair(LOAN, "age >= 21 & income > 30000 | member", on_activity=interrupt)
    assert stop.value.result.text == "age >= 18 & income > 30000 | member"


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("age >= ", "syntax error"),
        ("age + ?? > 3", "a hole stands for"),
        ("define k = ??\nage > k", "has a hole"),
        ("define k = !k\nk", "before its definition"),
        ("no = member", "no output 'no'"),
        ("(" * 200 + "member" + ")" * 200, "nesting"),
    ],
)
def test_bad_programs(program, cause):
    with pytest.raises(cegis.InputError, match=cause):
        repair(LOAN, program)


def test_the_command_mends_a_file_in_place(tmp_path):
    (spec := tmp_path / "loan.cegis").write_text(LOAN)
    (old := tmp_path / "ok.cegis").write_bytes(b"# mine\r\nok = age>=21 & income > 30000|member")
    record = run_cegis("repair", spec, old, "-o", old, "--json").json
    assert old.read_bytes() == b"# mine\r\nok = age>=18 & income > 30000|member"
    assert record["outputs"][0]["edits"] == 1 and record["outputs"][0]["minimal"]
    assert "+ok = age>=18" in record["diff"]
