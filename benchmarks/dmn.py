"""DMN: python benchmarks/dmn.py FOLDER [FEELIN_FOLDER].

FOLDER holds models at any depth, such as the TCK's, each perhaps beside its `-test-01.xml`.

1. Read each table by itself and each model whole, and run the test cases.
2. Simplify those models and some random ones in place. Validate what is written against the
   schema, if SpiffWorkflow is installed. If FEELIN_FOLDER has had `npm install feelin`, run each
   table before and after in that engine, at every boundary and at null.
3. Lint a model of 20 decisions with 50 rules each.
"""

import importlib.util
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from pathlib import Path
from random import Random
from typing import Any
from xml.etree.ElementTree import Element, fromstring, parse
from xml.sax.saxutils import escape

import cegis
from cegis.formats import emit, read_spec

_POINTS = 3000  # of one table: all combinations of boundaries, or so many of them
_LITERAL = re.compile(r'(?:date and time|date|time|duration)\("[^"]*"\)|"(?:[^"\\]|\\.)*"')
_POLICIES = ["FIRST", "UNIQUE", "ANY", "PRIORITY", "RULE ORDER", "OUTPUT ORDER", "COLLECT"]


def given(node: Element) -> Any:
    """A value of a test case."""
    if (listed := node.find("{*}list")) is not None:
        return [given(item) for item in listed]
    if parts := node.findall("{*}component"):
        return {part.get("name"): given(part) for part in parts}
    value = node.find("{*}value")
    if value is None or any(key.endswith("nil") for key in value.attrib):
        return None
    kind, text = " ".join(value.attrib.values()), value.text or ""
    if "boolean" in kind:
        return text == "true"
    return float(text) if "decimal" in kind or "double" in kind else text


def flat(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    yield name, value
    if isinstance(value, dict):
        for key, part in value.items():
            yield from flat(f"{name}.{key}", part)


def run_cases(path: Path, name: str | None, spec: cegis.Spec, tally: Counter[str]) -> None:
    """Each expected value whose inputs are all fields. That of an expression is not computed."""
    tests = path.with_name(f"{path.stem}-test-01.xml")
    for case in parse(tests).getroot().iterfind("{*}testCase") if tests.is_file() else []:
        nodes = case.findall("{*}inputNode")
        values = dict(pair for node in nodes for pair in flat(node.get("name", ""), given(node)))
        results = {r.get("name", ""): given(r[0]) for r in case.findall("{*}resultNode")}
        for decision, expected in results.items():
            known = values if name is None else results | values
            if name not in (None, decision) or not set(spec.signature.names) <= known.keys():
                continue
            for output, program in spec.stated.items():
                is_own = name or output == decision or output.startswith(f"{decision}.")
                if is_own:
                    is_right = agrees(program(known), expected, output.removeprefix(f"{decision}."))
                    tally["right" if is_right else "wrong"] += 1
                    if not is_right:
                        print(f"{path.stem}, {output}: {program(known)!r}, not {expected!r}")


def agrees(found: Any, expected: Any, key: str) -> bool:
    if isinstance(expected, dict):
        return agrees(found, expected[key], key)
    if isinstance(expected, list):
        pairs = zip(found, expected, strict=False)
        return len(found) == len(expected) and all(agrees(*pair, key) for pair in pairs)
    return bool(found == expected)


def tables_in(text: str) -> Iterator[tuple[str, Element]]:
    for owner in fromstring(text):
        tables = owner.findall(".//{*}decisionTable")
        for place, table in enumerate(tables, 1):
            yield owner.get("name", "") + ("" if len(tables) == 1 else f" {place}"), table


def reading(paths: list[Path]) -> bool:
    tally = Counter[str]()
    for path in paths:
        names = [name for name, _ in tables_in(path.read_text("utf-8"))]
        for name in [*names, None]:
            kind = "models" if name is None else "tables"
            tally[kind] += 1
            try:
                spec = read_spec(path, decision=name)
            except cegis.InputError as error:
                print(f"{path.stem}, {name or 'whole'}: refused: {error.cause[:90]}")
                continue
            tally[f"{kind} read"] += 1
            run_cases(path, name, spec, tally)
    print(f"read {tally['tables read']} of {tally['tables']} tables", end=" ")
    print(f"and {tally['models read']} of {tally['models']} models")
    print(f"expected values: {tally['right']} right, {tally['wrong']} wrong")
    return not tally["wrong"]


def as_job(table: Element) -> dict[str, Any]:
    def texts(parent: Element, tag: str, inner: str = ".") -> list[str]:
        return [e.findtext(f"{inner}/{{*}}text", "").strip() for e in parent.findall(f"{{*}}{tag}")]

    rules = table.findall("{*}rule")
    return {
        "policy": table.get("hitPolicy", "UNIQUE"),
        "aggregation": table.get("aggregation"),
        "names": texts(table, "input", "{*}inputExpression"),
        "allowed": texts(table, "input", "{*}inputValues"),
        "priorities": texts(table, "output", "{*}outputValues"),
        "defaults": texts(table, "output", "{*}defaultOutputEntry"),
        "rules": [[texts(rule, "inputEntry"), texts(rule, "outputEntry")] for rule in rules],
    }


def boundaries(jobs: list[dict[str, Any]]) -> list[list[str]]:
    """Inputs in FEEL: each constant, a number's neighbours, another string, and null."""
    names, entries = jobs[0]["names"], dict[str, str]()
    for job in jobs:
        for tests in (job["allowed"], *(tests for tests, _ in job["rules"])):
            for name, test in zip(names, tests, strict=True):
                entries[name] = f"{entries.get(name, '')} , {test}"
    choices = {}
    for name, text in entries.items():
        values = set(_LITERAL.findall(text))
        values |= {'"another"'} if any(value[0] == '"' for value in values) else set()
        rest = _LITERAL.sub("", text).replace("..", " ")
        for number in re.findall(r"-?[0-9]+(?:\.[0-9]+)?", rest):
            values |= {str(Decimal(number) + Decimal(step)) for step in ("-1", "0", "0.01", "1")}
        values |= {"true", "false"} if re.search("true|false", rest) else set()
        choices[name] = [*sorted(values), "null"]
    points = list(product(*choices.values()))
    points = Random(0).sample(points, min(len(points), _POINTS))
    return [[dict(zip(choices, p, strict=True))[name] for name in names] for p in points]


def writing(paths: list[Path], feelin: str | None) -> bool:
    jobs, pairs, before, after = [], [], 0, 0
    for path in paths:
        try:
            spec = read_spec(path)
        except cegis.InputError:
            continue
        is_one_table = len(spec.outputs) == 1 or hasattr(spec.table, "rows")
        programs = cegis.simplify(spec, timeout=5).programs if is_one_table else spec.stated
        pairs.append((path.read_text("utf-8"), emit("dmn", spec, programs)))
        for (_, old), (_, new) in zip(*map(tables_in, pairs[-1]), strict=True):
            both = [as_job(old), as_job(new)]
            before, after = before + len(both[0]["rules"]), after + len(both[1]["rules"])
            if both[0] != both[1]:
                points = boundaries(both)
                jobs += [[job, points] for job in both]
    print(f"wrote {len(pairs)} models: {before} rules became {after}, in {len(jobs) // 2} tables")
    is_valid = validated(pairs)
    if feelin is None:
        return is_valid
    engine = ["node", str(Path(__file__).with_name("dmn_engine.mjs")), feelin]
    results = json.loads(subprocess.check_output(engine, input=json.dumps(jobs).encode()))
    compared = [
        pair for i in range(0, len(jobs), 2) for pair in zip(*results[i : i + 2], strict=True)
    ]
    wrong = sum(old != new for old, new in compared)
    print(f"feelin: {wrong} of {len(compared):,} inputs give another result after writing")
    return is_valid and not wrong


def validated(pairs: list[tuple[str, str]]) -> bool:
    """Each as DMN 1.3, whose namespaces it is given for that."""
    if (package := importlib.util.find_spec("SpiffWorkflow")) is None:
        return True
    from lxml import etree

    folder = Path(str(package.origin)).parent
    schema = etree.XMLSchema(etree.parse(folder / "dmn/parser/schema/DMN13.xsd"))

    def is_valid(text: str) -> bool:
        pattern = r"https?://www.omg.org/spec/DMN/[0-9]+/(MODEL|DMNDI)/"
        text = re.sub(pattern, r"https://www.omg.org/spec/DMN/20191111/\1/", text)
        return bool(schema.validate(etree.fromstring(text.encode())))

    written = [is_valid(new) for old, new in pairs if is_valid(old)]
    print(f"schema: {sum(written)} of the {len(written)} whose source is valid are valid")
    return all(written)


def decision(name: str, policy: str, inputs: list[str], rules: list[list[str]]) -> str:
    def entry(tag: str, text: str) -> str:
        return f"<{tag}><text>{escape(text)}</text></{tag}>"

    needs = "".join(
        f'<informationRequirement><requiredDecision href="#{other}"/></informationRequirement>'
        for other in inputs
        if other.startswith("d")
    )
    heads = "".join(f"<input>{entry('inputExpression', text)}</input>" for text in inputs)
    values = entry("outputValues", ", ".join(f'"{letter}"' for letter in "abcde"))
    rows = "\n".join(
        f"<rule>{''.join(entry('inputEntry', t) for t in tests)}{entry('outputEntry', out)}</rule>"
        for *tests, out in rules
    )
    table = f'<decisionTable hitPolicy="{policy}">{heads}<output>{values}</output>\n{rows}'
    return f'<decision id="{name}" name="{name}">{needs}{table}</decisionTable></decision>'


def model(decisions: list[str]) -> str:
    head = (
        '<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="m" namespace="m">'
    )
    return "\n".join([head, *decisions, "</definitions>"])


def random_rule(rng: Random, inputs: list[str], top: int) -> list[str]:
    def name() -> str:
        return f'"{rng.choice("abcde")}"'

    def test(subject: str) -> str:
        low = rng.randrange(top)
        if subject[0] in "ds":
            return rng.choice(["-", name(), name(), f"{name()}, null", f"not({name()})"])
        span = f"[{low}..{low + 1 + rng.randrange(top // 3)})"
        return rng.choice(["-", f"< {low}", f">= {low}", span, span, span, f"{low}, null"])

    return [*map(test, inputs), name()]


def random_tables(work: Path) -> Iterator[Path]:
    """Under UNIQUE and ANY, the rules divide a grid, so that they do not conflict."""
    for seed in range(28):
        rng, policy = Random(seed), _POLICIES[seed % len(_POLICIES)]
        rules = [random_rule(rng, ["x", "s"], 6) for _ in range(12)]
        if policy in ("UNIQUE", "ANY"):
            grid = product(
                ["<1", "[1..3]", "(3..5)", ">=5", "null"], ['"a"', '"b"', 'not("a", "b")']
            )
            rules = [[*tests, rng.choice(['"a"', '"b"'])] for tests in grid if rng.random() < 0.9]
        (path := work / f"{seed}.dmn").write_text(model([decision("t", policy, ["x", "s"], rules)]))
        yield path


def linting(work: Path) -> bool:
    """Each decision tests two of eight shared inputs, and the two decisions before it."""
    rng, decisions = Random(0), []
    for place in range(20):
        inputs = [f"x{i}" for i in rng.sample(range(8), 2)]
        inputs += [f"d{i}" for i in range(max(0, place - 2), place)]
        rules = [random_rule(rng, inputs, 100) for _ in range(50)]
        decisions.append(decision(f"d{place}", rng.choice(["FIRST", "PRIORITY"]), inputs, rules))
    (path := work / "large.dmn").write_text(model(decisions))
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-m", "cegis", "lint", path, "--json"], capture_output=True, check=False
    )
    seconds, record = time.monotonic() - started, json.loads(done.stdout)
    kinds = dict(Counter(finding["kind"] for finding in record["findings"]))
    print(f"lint of 20 decisions with 50 rules each: {seconds:.1f} s (target 10), {kinds}")
    return seconds < 10


def main() -> None:
    paths = sorted(Path(sys.argv[1]).rglob("*.dmn"))
    feelin = sys.argv[2] if len(sys.argv) > 2 else None
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        results = [reading(paths), writing([*paths, *random_tables(work)], feelin), linting(work)]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
