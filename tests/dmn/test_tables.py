from itertools import product
from types import SimpleNamespace

import pytest

import cegis
from cegis.formats import emit, parse_spec, read_spec
from tests.formats.helpers import read, refusal
from tests.support import SHARED, needs_shared


def dmn(policy, rules, *, output="", values="", expression="age", version="20191111"):
    rows = "\n".join(
        f"<rule><inputEntry><text><![CDATA[{test}]]></text></inputEntry>"
        f"<outputEntry><text>{outcome}</text></outputEntry></rule>"
        for test, outcome in rules
    )
    return (
        f'<definitions xmlns="https://www.omg.org/spec/DMN/{version}/MODEL/"><decision name="y">'
        f'<decisionTable hitPolicy="{policy}"><input><inputExpression typeRef="feel:number">'
        f"<text>{expression}</text></inputExpression>{values}</input><output>{output}</output>\n"
        f"{rows}</decisionTable></decision></definitions>"
    )


RULES = [("<10", '"a"'), ("[5..20)", '"b"')]
ORDER = '<outputValues><text>"b","a"</text></outputValues>'
DEFAULT = '<defaultOutputEntry><text>"c"</text></defaultOutputEntry>'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (dmn("FIRST", RULES), ["a", "a", "b", None]),
        (dmn("FIRST", RULES, output=DEFAULT, version="20151101"), [*"aabc"]),
        (dmn("PRIORITY", RULES, output=ORDER + DEFAULT), [*"abbc"]),
        (dmn("ANY", [("<10", "1.5"), ("1,7", "1.50"), ("not(<20)", "2")]), [1.5, 1.5, None, 2]),
        (dmn("UNIQUE", [("<10", "true"), (">=10", "false")]), [True, True, False, False]),
    ],
)
def test_hit_policies(text, expected):
    program = parse_spec(text, format="dmn").stated["y"]
    assert [program({"age": age}) for age in (1, 7, 15, 20)] == expected


def test_declared_values_leave_no_gap():
    values = "<inputValues><text>[0..20), null</text></inputValues>"
    spec = parse_spec(dmn("FIRST", RULES, values=values), format="dmn")
    assert "age=null" in spec.warnings[0]
    spec = parse_spec(dmn("FIRST", RULES, values=values.replace(", null", "")), format="dmn")
    assert not spec.warnings and cegis.simplify(spec)["y"].size == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dmn("UNIQUE", RULES), ":3: rules 1 and 2 conflict at age=5"),
        (dmn("UNIQUE", [("<10", '"a"'), ("-", '"b"')]), "conflict"),
        (dmn("LAST", RULES), "no hit policy 'LAST'"),
        (dmn("PRIORITY", RULES), "list of output values"),
        (dmn("FIRST", [("< limit", "1")]), ":2:1: cannot read '< limit'"),
        (dmn("FIRST", [("any", "1")]), "'any' is not supported"),
        (dmn("FIRST", [("5-2", "1")]), "'5-2' is not supported"),
        (dmn("FIRST", [("5", "age *")]), "this FEEL is not read"),
        (dmn("UNIQUE", [("<10", "1"), ("5", "1")]), "even where they agree"),
        ('<!DOCTYPE d [<!ENTITY e "x">]>' + dmn("FIRST", RULES), "no DOCTYPE"),
        ("<a>" * 1000, "nested too deeply"),
        (dmn("FIRST", RULES)[:-5], "bad XML"),
    ],
)
def test_refusals(text, message):
    assert message in refusal(text, "dmn")


def test_names_stay_text():
    spec = read('"a + <b>",y / "\\"]]>&\\"",p / any,q'.replace('"\\"]]>&\\""', '"""]]>&"""'), "csv")
    again = parse_spec(emit("dmn", spec, spec.stated), format="dmn")
    assert again.stated["y"]({"a + <b>": "]]>&"}) == "p"


def test_another_engine_gives_the_same_values():
    """It evaluates entries as Python, so the table keeps to tests that FEEL spells alike."""
    pytest.importorskip("SpiffWorkflow")
    from lxml import etree
    from SpiffWorkflow.bpmn.script_engine import PythonScriptEngine
    from SpiffWorkflow.dmn.engine.DMNEngine import DMNEngine
    from SpiffWorkflow.dmn.parser.DMNParser import DMNParser

    spec = read(
        "age,role,member,,y,rate / <18,any,any,,no,0 / >64.5,staff,any,,yes,0.5 / "
        "any,admin,yes,,yes,2 / any,any,any,,maybe,2",
        "csv",
    )
    root = etree.fromstring(emit("dmn", spec, spec.stated).encode())
    parser = DMNParser(None, root, {"dmn": root.nsmap[None]})
    parser.parse()
    engine = DMNEngine(parser.decision.decisionTables[0])
    workflow = SimpleNamespace(script_engine=PythonScriptEngine())
    for age, role, member in product([17.9, 18, 64.5, 65], ["staff", "admin", "x"], [False, True]):
        values = {"age": age, "role": role, "member": member}
        task = SimpleNamespace(data=values | {"true": True, "false": False}, workflow=workflow)
        assert engine.result(task) == {name: p(values) for name, p in spec.stated.items()}


@needs_shared
def test_public_tables():
    path = SHARED / "data/dmn/0004-lending.dmn"
    assert {"Strategy", "Routing"} < set(read_spec(path).outputs)
    (risk,) = read_spec(path, decision="Pre-bureauRiskCategoryTable").stated.values()
    assert risk({"ExistingCustomer": False, "ApplicationRiskScore": 119.5}) == "MEDIUM"
    spec = read_spec(SHARED / "data/dmn/0010-multi-output-U.dmn")
    values = {"Age": 18, "RiskCategory": "Medium", "isAffordable": True}
    assert [program(values) for program in spec.stated.values()] == ["Approved", "Standard"]
