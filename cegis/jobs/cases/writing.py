"""Cases as a CSV table, and as a pytest file."""

import math
import os
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from cegis.formats.tables.outcomes import has
from cegis.formats.writers import keywords
from cegis.formats.writers.cells import quoted, value_text
from cegis.formats.writers.common import banner, spellings
from cegis.formats.writers.table import csv_text
from cegis.jobs.cases.result import CasesResult
from cegis.logic.fields import Field
from cegis.logic.types import Enum, Value
from cegis.runtime.errors import InputError

_DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_PLAIN_HEADER = re.compile(r"\w[^\"\r\n]*")


def csv_of(result: CasesResult) -> str:
    """No cell starts as a spreadsheet's formula does. An output that is left free is `-`."""
    # A function's NaN and None have fields of their own, which are not among the values.
    given = {name for case in result.cases for name in case.values}
    inputs = [field for field in result.signature if field.name in given or not result.cases]
    names = [field.name for field in (*inputs, *result.outputs)]
    lines = [[name if _PLAIN_HEADER.fullmatch(name) else quoted(name) for name in names]]
    for case in result.cases:
        cells = [_cell(field, case.values) for field in inputs]
        lines.append(cells + [_cell(field, case.expected) for field in result.outputs])
    if any(case.rule for case in result.cases):
        lines[0].append("deciding rule" if "rule" in names else "rule")
        for cells, case in zip(lines[1:], result.cases, strict=True):
            cells.append(str(case.rule or ""))
    return csv_text(lines)


def _cell(field: Field, values: Mapping[str, Value]) -> str:
    if field.name not in values:
        return "-"
    value = values[field.name]
    if isinstance(value, float) and not math.isfinite(value):
        return quoted(str(value))
    type = field.type if value is not None and has(field.type, value) else Enum((value,))
    return value_text(type, type.code(value))


def pytest_of(result: CasesResult, function: str, folder: str | os.PathLike[str] = ".") -> str:
    """Tests of `module:name` or `FILE.py:name`, for a file that will stand in `folder`."""
    for output in result.unevaluated:
        cause = f"the spec computes some outcomes of {output!r}, so a test has no value to expect"
        raise InputError(f"{cause}; write CSV or JSON, or leave it out with --only")
    place, _, name = function.rpartition(":")
    path = Path(place)
    module = path.stem if path.suffix == ".py" else place
    if not (name.isidentifier() and (path.suffix == ".py" or re.fullmatch(_DOTTED, module))):
        raise InputError(f"--function takes module:name or FILE.py:name, not {function!r}")
    finding = []
    if path.suffix == ".py":
        relative = Path(os.path.relpath(path.parent, folder)).as_posix()
        finding = [f"sys.path.insert(0, str(Path(__file__).parent / {relative!a}))"]
    parameters = spellings(
        (name for case in result.cases for name in case.values), _DOTTED, keywords.PYTHON
    )
    rows = []
    for number, case in enumerate(result.cases, 1):
        inputs = {parameters[name]: value for name, value in case.values.items()}
        label = f"{number}: {case.origin.name}" if case.origin.name else str(number)
        rows.append(
            f"    pytest.param({_literal(inputs)}, {_literal(case.expected)}, id={label!a}),"
        )
    own = [
        *finding,
        f"FUNCTION = getattr(import_module({module!a}), {name!a})",
        f"OUTPUTS = {[field.name for field in result.outputs]!a}",
        "CASES = [",
        *rows,
        "]",
    ]
    template = files(__package__).joinpath("pytest_file.txt").read_text()
    if not finding:
        template = template.replace("import sys\n", "").replace("from pathlib import Path\n", "")
    return banner("#") + "\n" + template.replace("# CASES", "\n".join(own))


def _literal(value: Value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!a}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!a})"
    return ascii(value)
