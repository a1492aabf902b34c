"""Flags and experiment files."""

import pytest

from cegis import InputError
from cegis.experiments import Experiment
from cegis.experiments.design.plan import Plan
from tests.experiments.helpers import read_rows
from tests.support import ROOT, run_cegis, run_python

TEXT = 'families = ["parities"]\nsizes = [6]\nrules = "smallest"\nseeds = 2\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_people_save_it(tmp_path, encoding):
    (tmp_path / "e.toml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    expected = Experiment(families=["parities"], sizes=[6], rules=["smallest"], seeds=2)
    assert Experiment.read(tmp_path / "e.toml") == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("seed = 3", "did you mean 'seeds'"),
        ("seeds = 0", "whole numbers from 1"),
        ("seeds = true", "whole numbers from 1"),
        ('timeout = "soon"', "seconds above 0"),
        ("timeout = nan", "seconds above 0"),
        ("sizes = [4, 5000]", "to 1,000"),
        ('families = ["parity"]', "did you mean 'parities'"),
        ('families = ["dnf:k=2"]', "takes terms and width"),
        ('classes = ["bdd"]', "choose from dnf"),
        ("modes = [[1]]", "choose from aware"),
        ('learners = "oracle"', "choose from"),
        ("specs = [1]", "must be paths"),
        ("rules = {a = 1}", "names of rules"),
        ("weights = 3", "table of whole numbers"),
        ("version = 2", "reads version 1"),
        ("synthesizers = [1]", "names of synthesizers"),
        ("table = {tiped = true}", "options of tables"),
        ("fidelity = [2]", "from 0 to 1"),
        ("baseline = 3", "a name, such as"),
        ("seeds = = 2", "not TOML"),
    ],
)
def test_a_wrong_setting_is_named_with_its_line(tmp_path, line, cause):
    (tmp_path / "e.toml").write_text(f"# first\n{line}\n")
    with pytest.raises(InputError, match=cause) as caught:
        Experiment.read(tmp_path / "e.toml")
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "e.toml"), 2)


def test_paths_start_from_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = Plan.of(Experiment.read(ROOT / "examples/policies.toml"))
    assert plan.instances[0].name == str(ROOT / "specs/alarm.cegis")


def test_a_folder_gives_each_spec_once_in_its_own_class():
    problems = Plan.of(Experiment(specs=[ROOT / "specs", ROOT / "specs/interlock.cegis"])).instances
    assert [p.program_class for p in problems if "interlock" in p.name] == ["cnf"]
    assert ("grant0", "grant1", "grant2") in [problem.outputs for problem in problems]


def test_flags_override_the_file(tmp_path):
    (tmp_path / "e.TOML").write_text(TEXT)
    flags = ["--family", "dnf:terms=2,width=2,thresholds", "--sizes", "6..7", "--class", "dl,cnf"]
    done = run_cegis("compare", "e.TOML", *flags, "--modes=aware", "--no-report", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = read_rows(tmp_path / "comparison")
    assert [(r["family"], r["class"], r["inputs"], r["seed"], r["rule"]) for r in rows] == [
        (family, kind, size, seed, "smallest")
        for family in ("dnf:terms=2,width=2", "thresholds")
        for kind in ("dl", "cnf")
        for size in "67"
        for seed in "01"
    ]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "nothing to compare on"),
        (["missing.pla"], "missing.pla: cannot read"),
        (["."], "holds no spec file"),
        (["--family", "dnf", "--rules", "smalest"], "did you mean 'smallest'"),
        (["--family", "dnf", "--rules", "weighted", "--weights", "a=2"], "input of no problem"),
        (["--family", "dnf:width=9", "--sizes", "3"], "needs 9 inputs or more"),
        (["--family", "dnf", "--synthesizers", "halfing"], "did you mean 'halving'"),
        (["--family", "dnf", "--baseline", "smalest"], "did you mean 'smallest'"),
        (["--family", "dnf", "--sizes", "8..4"], "--sizes takes"),
        (["--family", "dnf", "--seeds", "999999999"], "the limit is"),
    ],
)
def test_bad_input_is_one_message_and_leaves_no_folder(tmp_path, args, cause):
    done = run_cegis("compare", *args, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_flags_of_tables_reach_tables_alone(tmp_path):
    (tmp_path / "t.csv").write_text("ok,age,note\nno,10,a\nno,17,b\nyes,18,c\nyes,40,d\n")
    flags = "--target ok --ignore note --rules smallest --modes aware --seeds 1 --no-report"
    done = run_cegis("compare", "t.csv", ROOT / "specs/alarm.cegis", *flags.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = read_rows(tmp_path / "comparison")
    assert [(row["output"], row["inputs"]) for row in rows] == [("ok", "1"), ("alarm", "4")]


def test_importing_loads_nothing_heavy():
    heavy = "{'matplotlib', 'distributed', 'numpy', 'z3', 'jinja2'} & sys.modules.keys()"
    code = (
        f"import sys, cegis.cli.compare; from cegis.experiments import Experiment; print({heavy})"
    )
    assert run_python(code).stdout == "set()\n"
