"""How many of the decision functions in installed code can be read, and whether rightly.

python benchmarks/function_survey.py [PACKAGE ...]

A decision function is one at the top of a module that has parameters, a comparison, and a `return`.
Each is tried as it stands, and again with the `--inputs` that a refusal asks for. The reading is
then compared with calling the function on random inputs, for which its module is imported.
"""

import argparse
import ast
import enum
import importlib
import importlib.util
import re
import sysconfig
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import cegis
from cegis.formats.functions.outcomes import Compound

STANDARD = "calendar colorsys stat _pydatetime datetime curses.ascii unicodedata http.cookiejar"
STANDARD += " plistlib ipaddress tarfile zipfile imaplib quopri uuid difflib statistics _strptime"
PACKAGES = "rich click pygments packaging charset_normalizer markdown_it lark sympy.printing"
MAX_LINES = 80


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=[*STANDARD.split(), *PACKAGES.split()])
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    counts, causes, slowest = Counter[str](), Counter[str](), 0.0
    for module, path, name in candidates(args.packages):
        started = time.process_time()
        spec = read(f"{path}:{name}")
        slowest = max(slowest, time.process_time() - started)
        if isinstance(spec, cegis.InputError):
            verdict = "refused"
            causes[re.sub(r"(of|parameter|attribute) \S+", r"\1 X", spec.cause)[:48]] += 1
        else:
            verdict = compared(spec, getattr(importlib.import_module(module), name, None))
        counts[verdict] += 1
        if args.verbose or verdict == "MISREAD":
            print(f"{verdict}: {module}.{name}", spec.cause[:90] if verdict == "refused" else "")
    print(f"{counts.total()} functions: {dict(counts)}; the slowest took {slowest:.1f} s")
    for cause, count in causes.most_common(12):
        print(f"{count:5} {cause}")


def candidates(packages: list[str]) -> Iterator[tuple[str, Path, str]]:
    for package in packages:
        found = importlib.util.find_spec(package)
        if found is None:
            continue
        root = Path(found.origin or "")
        if not root.is_file():  # frozen
            root = Path(sysconfig.get_path("stdlib"), f"{package}.py")
        paths = sorted(root.parent.rglob("*.py")) if root.stem == "__init__" else [root]
        for path in (p for p in paths if p.suffix == ".py" and p.is_file()):
            parts = path.relative_to(root.parent).with_suffix("").parts
            if "tests" in parts or "__main__" in parts:
                continue
            inner = [part for part in parts if part != "__init__" and root.stem == "__init__"]
            for node in ast.parse(path.read_bytes()).body:
                if isinstance(node, ast.FunctionDef) and is_decision(node):
                    yield ".".join([package, *inner]), path, node.name


def is_decision(node: ast.FunctionDef) -> bool:
    kinds = set(map(type, ast.walk(node)))
    is_short = (node.end_lineno or 0) - node.lineno < MAX_LINES
    return is_short and bool(node.args.args) and {ast.Compare, ast.Return} <= kinds


def read(path: str) -> cegis.Spec | cegis.InputError:
    inputs: list[str] = []
    while True:
        try:
            return cegis.read_spec(path, inputs=" ".join(inputs) or None)
        except cegis.InputError as error:
            hint = re.search(r'needs bounds.*--inputs "(.*)"', error.cause)
            if hint is None or len(inputs) > 8:
                return error
            inputs.append(hint[1])


def compared(spec: cegis.Spec, function: Any) -> str:
    if function is None:  # deleted, where a twin in C takes its place
        return "read, cannot be called"
    reading, rng = spec.function, Random(0)
    for _ in range(100):
        point = reading.signature.random_point(rng)
        values = reading.signature.values(point)
        has_members = any(
            isinstance(item, enum.Enum) for d in reading.domains.values() for item in d.objects
        )
        if has_members or set(values) != set(reading.code.function.parameters):
            return "read, takes objects"
        holding = (o for o, f in reading.cases.items() if reading.translation.holds(f, point))
        outcome = next(holding).with_values(lambda t, p=point: reading.translation.value_at(p, t))
        try:
            result = function(*values.values())
        except Exception as error:
            result = f"raises {type(error).__name__}"
        is_compound = isinstance(outcome.content, Compound)
        if result != outcome.label and not (is_compound and is_like(outcome, result)):
            return "MISREAD"
    return "read, agrees"


def is_like(outcome: Any, result: Any) -> bool:
    if isinstance(result, tuple | list):
        parts = outcome.content.parts
        return len(parts) == len(result) and all(map(is_like, parts, result))
    return outcome.content == result or str(outcome) in (repr(result), str(result))


if __name__ == "__main__":
    main()
