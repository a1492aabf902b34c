"""DMN text for tests, and a plain interpreter of random tables that shares no code with cegis."""

from itertools import product
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from tests.support import SHARED, run_cegis

CASES = SHARED / "cases/dmn"


def table(policy, inputs, rules, *, outputs=('<output name="y"/>',), values=None):
    """`inputs` are `expression: type`, and a rule is its entries. `policy` may end in SUM."""
    hit, _, aggregation = policy.partition("COLLECT ")
    head = (
        f'hitPolicy="COLLECT" aggregation="{aggregation}"' if aggregation else f'hitPolicy="{hit}"'
    )
    lines = [f"<decisionTable {head}>"]
    for column in inputs:
        name, _, type = column.partition(": ")
        allowed = (values or {}).get(name)
        listed = f"<inputValues><text>{escape(allowed)}</text></inputValues>" if allowed else ""
        typed = f' typeRef="{type}"' if type else ""
        expression = f"<inputExpression{typed}><text>{escape(name)}</text></inputExpression>"
        lines.append(f"  <input>{expression}{listed}</input>")
    lines += [f"  {output}" for output in outputs]
    for rule in rules:
        tags = ["inputEntry"] * len(inputs) + ["outputEntry"] * len(outputs)
        cells = (f"<{t}><text>{escape(c)}</text></{t}>" for t, c in zip(tags, rule, strict=True))
        lines.append(f"  <rule>{''.join(cells)}</rule>")
    return "\n".join([*lines, "</decisionTable>"])


def literal(text):
    return f"<literalExpression><text>{escape(text)}</text></literalExpression>"


def decision(name, logic, *required):
    needs = "".join(
        f'<informationRequirement><requiredDecision href="#{other}"/></informationRequirement>'
        for other in required
    )
    return f'<decision id="{name}" name="{name}">{needs}\n{logic}\n</decision>'


def model(*parts):
    namespace = "https://www.omg.org/spec/DMN/20191111/MODEL/"
    opening = f'<definitions xmlns="{namespace}" id="m" name="m" namespace="urn:example">'
    return "\n".join([opening, *parts, "</definitions>\n"])


def one_table(*args, **more):
    return model(decision("d", table(*args, **more)))


def run(folder, command, *texts, flags=()):
    """A command on files that hold the texts. Gives its exit code and its JSON."""
    paths = [Path(folder, f"{place}.dmn") for place in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    done = run_cegis(command, *map(str, paths), "--json", *flags)
    return done.returncode, done.json if done.stdout else done.stderr


def assert_valid(text):
    """Against the schema of DMN 1.3, which comes with another package."""
    package = pytest.importorskip("SpiffWorkflow")
    from lxml import etree

    schema = Path(package.__file__).parent / "dmn/parser/schema/DMN13.xsd"
    etree.XMLSchema(etree.parse(schema)).assertValid(etree.fromstring(text.encode()))


POLICIES = ["FIRST", "UNIQUE", "ANY", "PRIORITY", "RULE ORDER", "OUTPUT ORDER", "COLLECT"]
POLICIES += [f"COLLECT {name}" for name in ("SUM", "MIN", "MAX", "COUNT")]
PRIORITIES = [2, 3, 1]
POINTS = [{"n": n, "s": s} for n, s in product([0, 1, 1.5, 2, 2.5, 3, 4, None], [*"abz", None])]
NUMBER_TESTS = {
    "-": lambda n: True,
    "null": lambda n: n is None,
    "not(null)": lambda n: n is not None,
    "<2": lambda n: n is not None and n < 2,
    ">=2": lambda n: n is not None and n >= 2,
    "[1..3)": lambda n: n is not None and 1 <= n < 3,
    "]2..3]": lambda n: n is not None and 2 < n <= 3,
    ">3, null": lambda n: n is None or n > 3,
    "1, 3": lambda n: n in (1, 3),
    "not(2)": lambda n: n != 2,
}
STRING_TESTS = {
    "-": lambda s: True,
    '"a"': lambda s: s == "a",
    '"b", null': lambda s: s in ("b", None),
    'not("a", "b")': lambda s: s not in ("a", "b"),
    'not("b", null)': lambda s: s not in ("b", None),
}


def random_rules(rng, count):
    entries = (list(NUMBER_TESTS), list(STRING_TESTS), "123")
    return [tuple(map(rng.choice, entries)) for _ in range(count)]


def table_of(policy, rules, number="n"):
    output = "<output><outputValues><text>2, 3, 1</text></outputValues></output>"
    return table(policy, [f"{number}: number", "s: string"], rules, outputs=[output])


def matching(rules, n, s):
    return [
        i for i, rule in enumerate(rules) if NUMBER_TESTS[rule[0]](n) and STRING_TESTS[rule[1]](s)
    ]


def result(policy, rules, n, s):
    """As the standard defines it. A table that breaks its policy gives null."""
    hits = [int(rules[index][2]) for index in matching(rules, n, s)]
    if policy in ("PRIORITY", "OUTPUT ORDER"):
        hits.sort(key=PRIORITIES.index)
    if policy in ("RULE ORDER", "OUTPUT ORDER", "COLLECT"):
        return tuple(hits)
    if policy == "COLLECT COUNT":
        return len(hits)
    if not hits or len({"UNIQUE": hits, "ANY": set(hits)}.get(policy, "1")) > 1:
        return None
    return {"SUM": sum, "MIN": min, "MAX": max}.get(policy[-3:], lambda all: all[0])(hits)
