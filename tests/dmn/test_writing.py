"""Writing DMN: in place, and from other formats."""

import shutil
from pathlib import Path

import pytest

import cegis
from cegis.formats import emit, parse_spec, read_spec
from tests.dmn.models import assert_valid, one_table
from tests.support import run_cegis

STORED = Path(__file__).parent.parent / "stored/dmn-1"
DEAD = """
      <s:rule id="dead"><s:inputEntry><s:text>3</s:text></s:inputEntry>
        <s:outputEntry><s:text>9</s:text></s:outputEntry></s:rule>"""
VENDOR = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<s:definitions xmlns:s="https://www.omg.org/spec/DMN/20191111/MODEL/" xmlns:v="urn:vendor"
    id="d" name="d" namespace="x">
  <s:decision id="dish" name="Dish Decision" v:historyTimeToLive='180'>
    <s:description>Caf\xe9 &amp; bar</s:description>
    <s:decisionTable id="t" hitPolicy="FIRST">
      <s:input><s:inputExpression typeRef="integer"><s:text>party.guests</s:text>
        </s:inputExpression></s:input>
      <s:output name="n" typeRef="integer"/>
      <s:rule id="few"><s:description>few</s:description>
        <s:inputEntry id="e"><s:text><![CDATA[<8]]></s:text></s:inputEntry>
        <s:outputEntry><s:text>1</s:text></s:outputEntry></s:rule>
      <!-- a comment -->{DEAD}
      <s:rule id="many"><s:inputEntry><s:text/></s:inputEntry>
        <s:outputEntry><s:text>2</s:text></s:outputEntry></s:rule>
    </s:decisionTable>
  </s:decision>
  <s:decision id="other" name="other">
    <s:literalExpression><s:text>some x in [1] satisfies x = 1</s:text></s:literalExpression>
  </s:decision>
</s:definitions>
"""


def saved(text):
    return text.replace("\n", "\r\n").encode("latin-1")


@pytest.mark.parametrize("command", ["simplify m.dmn -o m.dmn", "lint m.dmn --fix"])
def test_every_other_byte_stays(command, tmp_path):
    (tmp_path / "m.dmn").write_bytes(saved(VENDOR))
    assert run_cegis(*command.split(), cwd=tmp_path).returncode == 0
    assert (tmp_path / "m.dmn").read_bytes() == saved(VENDOR.replace(DEAD, ""))


def test_a_repair_changes_one_entry(tmp_path):
    (tmp_path / "right.dmn").write_bytes(saved(VENDOR.replace("<8", "<10")))
    (tmp_path / "wrong.dmn").write_bytes(saved(VENDOR))
    found = cegis.repair(tmp_path / "right.dmn", tmp_path / "wrong.dmn", decision="dish")
    assert found.data == saved(VENDOR.replace("<![CDATA[<8]]>", "&lt;10"))


@pytest.mark.parametrize(
    ("column", "entry", "outcome", "inside", "outside", "expected"),
    [
        ("x", "0", '"r"', 0, 1, "r"),
        ("x", '"2024-01-01"', "0.1", "2024-01-01", "2024-01-02", 0.1),
        ("x", "<0", 'date("2024-01-01")', -1, 0, "2024-01-01"),
        ("x: string", '""', '""', "", "a", ""),
        ("x: string", '"null"', '"true"', "null", None, "true"),
        ("x: string", r'"O\'Brien \u00e9"', "true", "O'Brien \xe9", "O", True),
        ("x", "? > 1 and ? != 5", "1", 2, 5, 1),
        ("x", '>= duration("P1Y")', '@"PT1H"', "P12M", "P11M", "PT1H"),
        (
            "x: date",
            '< date and time("2024-01-01T00:00:00")',
            "1",
            "2023-12-31T23:59:59",
            "2024-01-01T00:00:00",
            1,
        ),
    ],
)
def test_literals_keep_their_types(column, entry, outcome, inside, outside, expected):
    text = one_table("FIRST", [column], [(entry, outcome), ("-", '"n/a"')])
    spec = parse_spec(text, format="dmn")
    program = cegis.simplify(spec).programs["y"]
    assert (program({"x": inside}), program({"x": outside})) == (expected, "n/a")
    assert emit("dmn", spec, {"y": program}) == text


def test_rules_are_merged_under_the_tables_own_policy():
    rules = [("<10", "-", "1"), ("[10..20)", "-", "1"), (">=20", "<65", "2")]
    spec = parse_spec(one_table("UNIQUE", ["age", "age"], rules), format="dmn")
    shorter = one_table("UNIQUE", ["age", "age"], [("<20", "-", "1"), rules[2]])
    assert emit("dmn", spec, cegis.simplify(spec).programs) == shorter


def test_a_table_on_which_engines_differ_is_left_alone():
    text = one_table("FIRST", ["x"], [("not(<18)", "1"), ("null", "2"), ("-", "3")])
    spec = parse_spec(text, format="dmn")
    assert "not in every engine" in spec.notes[-1]
    assert emit("dmn", spec, cegis.simplify(spec).programs) == text


def test_a_table_from_csv_suits_engines(tmp_path):
    rows = "date,applicant.age,source,opens,y\n<2024-01-01,>=18,10.0.0.1,<08:30,a\n"
    (tmp_path / "t.csv").write_text(rows + "any,any,any,any,b\n")
    run_cegis("simplify", "t.csv", "-o", "t.dmn", cwd=tmp_path)
    text = (tmp_path / "t.dmn").read_text()
    assert_valid(text)
    assert 'name="_date"' in text and 'name="applicant"' in text and 'name="age"' in text
    assert ' label="y" />' in text
    assert run_cegis("verify", "t.csv", "t.dmn", cwd=tmp_path).stdout == "verified\n"


def test_null_survives_in_csv_and_in_python(tmp_path):
    rules = [("null", "-", '"a"'), ("<5", "not(true)", '"b"'), (">9", "null", '"c"')]
    (path := tmp_path / "m.dmn").write_text(one_table("FIRST", ["x", "flag"], rules))
    spec = read_spec(path)
    programs = cegis.simplify(spec).programs
    (tmp_path / "m.csv").write_text(emit("csv", spec, programs))
    assert cegis.Verifier(spec).check(tmp_path / "m.csv")
    exec(emit("python", spec, programs), code := {})
    points = [(None, True), (4, None), (4, True), (10, None), (10, False)]
    assert [code["y"](*point) for point in points] == ["a", "b", None, "c", None]


def test_a_spec_of_bits_and_a_table_of_booleans_can_be_compared():
    bits = parse_spec("inputs p q\noutputs y\nrequire y <-> p & q")
    written = parse_spec(emit("dmn", bits, cegis.simplify(bits).programs), format="dmn")
    assert cegis.Verifier(bits).check(written) and cegis.Verifier(written).check(bits)
    rules = [("true", "true", "true"), ("true", "false", "false"), ("false", "-", "false")]
    gaps = parse_spec(one_table("UNIQUE", ["p", "q"], rules), format="dmn")
    assert cegis.Verifier(bits).check(gaps)
    assert None in cegis.Verifier(gaps).check(bits).inputs.values()


def test_an_expression_is_not_written_as_a_string_of_code():
    spec = parse_spec(one_table("FIRST", ["x"], [(">1", "x * 2")]), format="dmn")
    with pytest.raises(cegis.InputError, match="computed in FEEL"):
        emit("python", spec, spec.stated)


def test_what_the_release_stored_still_opens(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert run_cegis("replay", "run.jsonl", "fees.dmn", cwd=tmp_path).returncode == 0
    assert run_cegis("synth", "fees.dmn", "--resume", "run.jsonl", cwd=tmp_path).returncode == 0
    for name in ("result.json", "simplified.cegis", "simplified.dmn"):
        answer = cegis.Verifier(STORED / "fees.dmn").check(STORED / name)
        assert answer.inputs["age"] is None  # and so they agree wherever nothing is null
