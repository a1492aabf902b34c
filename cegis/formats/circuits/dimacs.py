"""Read DIMACS CNF, as a spec of one output that is 1 exactly on the models."""

import re
from collections.abc import Iterator

from cegis.formats.limits import MAX_GATES, check_limit, check_signals
from cegis.formats.naming import complete_names
from cegis.formats.text import natural, numbered_lines, shown
from cegis.logic.formula import Formula, all_of, any_of, variables
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError

# `c 2 Radio`, as feature-model tools write it. A `$` marks a helper variable.
_NAMING = re.compile(
    r"(?im)^[ \t]*+c[ \t]++(?:var[ \t]++)?([0-9]{1,9})\$?(?:[ \t]*+(?::|=|->)|[ \t])(.*)"
)
# A clause that is commented out, or a count.
_NO_NAME = re.compile(r"[-0-9\s]*|(?:variables?|vars|clauses?|literals)\b.*")


def parse_dimacs(text: str, source: str) -> Spec:
    lines = _lines(text)
    header, fields = next(lines, (1, []))
    if len(fields) != 4 or [field.lower() for field in fields[:2]] != ["p", "cnf"]:
        cause = f"expected a header `p cnf VARIABLES CLAUSES`, not {shown(' '.join(fields))}"
        raise InputError(cause, source, header)
    size, promised = (natural(field, "a count", source, header) for field in fields[2:])
    check_signals(size, 1, source, header)
    check_limit(promised, MAX_GATES, "clauses", source, header)
    warnings: list[str] = []
    names = _names(text, size, warnings)
    inputs = complete_names([names.get(number + 1) for number in range(size)], "x", warnings)
    literals: dict[str, Formula] = {}
    for number, arg in enumerate(variables(inputs), 1):
        literals[str(number)], literals[str(-number)] = arg, ~arg

    clauses: list[Formula] = []
    clause: list[Formula] = []
    line = header
    for line, fields in lines:
        for field in fields:
            if field in literals:
                clause.append(literals[field])
            elif field == "0":
                clauses.append(any_of(clause))
                clause = []
            else:
                cause = f"{shown(field)} is not a literal of the header's {size} variables"
                raise InputError(cause, source, line)
        if len(clauses) > promised:
            raise InputError(f"more clauses than the header's {promised}", source, line)
    if clause:
        clauses.append(any_of(clause))
        warnings.append(f"the last clause, on line {line}, does not end in 0; is the file whole?")
    if len(clauses) != promised:
        cause = f"the header promises {promised} clauses, but there are {len(clauses)}"
        raise InputError(cause, source, header)
    note = f"DIMACS variables 1 to {size} are the inputs x0 to x{size - 1}"
    if names:
        note = f"comments name {len(names)} of the {size} DIMACS variables"
    return Spec.of_functions(
        inputs, {"y0": all_of(clauses)}, notes=(note,) if size else (), warnings=tuple(warnings)
    )


def _names(text: str, size: int, warnings: list[str]) -> dict[int, str]:
    """By variable. Several words are a name only in a file that names most variables."""
    found = [(int(number), name.strip()) for number, name in _NAMING.findall(text)]
    found = [pair for pair in found if 1 <= pair[0] <= size and not _NO_NAME.fullmatch(pair[1])]
    plain = [pair for pair in found if len(pair[1].split()) == 1]
    numbers = {number for number, _ in found}
    names = dict(reversed(found)) if 1 in numbers and 2 * len(numbers) > size else {}
    names |= dict(reversed(plain))
    for number, name in plain:
        if name != names[number]:
            warnings.append(f"variable {number} is {shown(names[number])}, not also {shown(name)}")
            break
    return names


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in numbered_lines(text):
        if line.lstrip().startswith("%"):  # SATLIB's trailer
            return
        fields = line.split()
        if "c" in fields:
            del fields[fields.index("c") :]
        if fields and fields[0][0] not in "cC#":
            yield number, fields
