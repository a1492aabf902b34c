import json

import pytest

import cegis.learning
from cegis.jobs.logs.file import read_log
from cegis.learning import complexity, read_concepts
from cegis.runtime.errors import InputError
from tests.support import ROOT, run_cegis, run_python, spawn_cegis

CONCEPTS = "concept,00,01,10,11\nnone,0,0,0,0\na,0,0,1,1\nb,0,1,0,1\nboth,0,0,0,1\n"


def answer(*args, code=0):
    done = run_cegis(*args, "--json")
    assert done.returncode == code, done.stderr
    return done.json


def test_complexity_keeps_its_contract():
    flags = "-m 3 --param s=2 --param z=2 --model cegis_nearest --blind"
    found = answer("complexity", "mdnf", *flags.split())
    assert (found["version"], found["size"], found["value"]) == (1, 15, 4)
    cut = answer("complexity", "monomials", "-m", 4, "--model", "min", "--timeout", 0, code=3)
    assert cut["value"] is None
    assert cut["lower"] <= 2 <= cut["upper"]


def test_complexity_of_a_users_table_and_rule(tmp_path):
    table, strategy = tmp_path / "c.csv", tmp_path / "s.json"
    table.write_text(CONCEPTS)
    rule = "tests.learning.test_complexity:Largest"
    done = run_cegis("complexity", table, "--rule", rule, "--tree", "--strategy", strategy)
    assert f"cegis: {json.loads(strategy.read_text())['value']}\n" in done.stdout
    assert "it is both" in done.stdout


def test_learn_logs_as_the_stored_sample_does(tmp_path):
    found = answer("learn", "monomial_or_clause", "a & !b", "--log", tmp_path / "log")
    assert (found["hypothesis"], found["queries"]) == ("a & !b", {"contrast": 2})
    now, stored = read_log(tmp_path / "log"), read_log(ROOT / "tests/stored/learn-log-v1.jsonl")
    for (_, new), (_, old) in zip(now.events, stored.events, strict=True):
        assert (old | {"seconds": new["seconds"]}).items() <= new.items()


def test_a_noisy_table_is_approximated_only_on_request(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("a,b,y\n" + "0,0,0\n0,1,0\n1,0,1\n1,1,1\n" * 50 + "1,1,0\n")
    assert "conflict" in run_cegis("active", table).stderr
    found = answer("active", table, "--srm")
    assert (found["status"], found["program"]) == ("approximate", "a")
    assert found["training_error"] == 1 / 201


def test_active_writes_its_curve(tmp_path):
    spec, curve = tmp_path / "s.cegis", tmp_path / "curve.csv"
    spec.write_text("inputs a b c\noutputs y\nrequire y <-> a & b | c\n")
    found = answer("active", spec, "--contrast", "--curve", curve)
    assert curve.read_text().splitlines()[-1] == f"{found['queries']['contrast']},0"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["complexity", "monomials", "-m", 40, "--model", "min"], "too many"),
        (["complexity", "mdnf", "-m", 3, "--model", "min"], "needs the parameter s"),
        (["learn", "halving"], "needs --class"),
        (["reproduce", "thm77"], "did you mean"),
        (["active", str(ROOT / "specs/approval.cegis")], "an output that is 0 or 1"),
        (["learn", "threshold", "1.5"], "a threshold is a number from 0 to 1"),
    ],
)
def test_bad_input_is_one_message(args, message):
    done = spawn_cegis(*args)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr


def test_every_claim_holds():
    done = spawn_cegis("reproduce", "--json")
    found = done.json
    assert done.returncode == 0
    assert [row["name"] for row in found["results"] if not row["holds"]] == []
    corrected = {row["name"] for row in found["results"] if row["witness"]}
    assert corrected == {"prop6", "ex2-growth", "thm7", "cor8", "thm17", "thm19", "thm21"}


@pytest.mark.parametrize(
    "saved",
    [
        CONCEPTS.encode("utf-16"),
        ("\ufeffMy class\r\n\r\n" + CONCEPTS.replace(",", ";").replace("\n", "\r\n")).encode(),
        b"Concept,b11,b10,b01,b00\nnone,no,no,no,no\na,yes,yes,no,no\nb,1,0,1,0\nboth,1,0,0,0\n",
    ],
)
def test_a_table_of_concepts_as_people_save_it(tmp_path, saved):
    (tmp_path / "c.csv").write_bytes(saved)
    concepts = read_concepts(tmp_path / "c.csv")
    assert (concepts.tables, concepts.domain.names) == ((0, 12, 10, 8), ("00", "01", "10", "11"))
    assert complexity(concepts, "prox").value == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONCEPTS.replace("00,01", "0,1"), "leading zeros"),
        (CONCEPTS.replace("00,01,10,11", "0.0,1.0,10.0,11.0"), "leading zeros"),
        (CONCEPTS.replace("a,0,0,1,1", "a,0,2,1,1"), "c.csv:3: the label at point 01"),
        (CONCEPTS.replace("a,0,0,1,1", "a,0,,1,1"), "c.csv:3: the label at point 01"),
        (CONCEPTS.replace("both", "a"), "c.csv:5: two concepts"),
        (CONCEPTS.replace("concept", "id"), "must start with"),
        (CONCEPTS.replace("01", "O1"), "'O1' is not written like"),
        ("concept,2,2.0\na,0,1\n", "same point"),
    ],
)
def test_a_bad_table_of_concepts(tmp_path, text, message):
    (tmp_path / "c.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_concepts(tmp_path / "c.csv")


def test_the_namespace_is_whole_and_light():
    assert all(getattr(cegis.learning, name) for name in cegis.learning.__all__)
    script = "import sys; from cegis.learning import LEARNERS, complexity; print(*sys.modules)"
    loaded = run_python(script)
    assert not {"numpy", "z3", "pysat", "rich"} & set(loaded.stdout.split())
