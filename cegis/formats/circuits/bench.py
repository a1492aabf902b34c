"""Read ISCAS `.bench` netlists."""

import re
from collections.abc import Callable, Sequence

from cegis.formats.circuits.netlist import Gate, Netlist, check_gates, latch_error
from cegis.formats.text import content_lines, shown
from cegis.logic.formula import FALSE, TRUE, Formula, all_of, any_of, cover, parity
from cegis.logic.points import Cube, ones_of
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError

_NAME = r"[^\s(),=]++"
_PORT = re.compile(rf"(INPUT|OUTPUT)\s*\(\s*({_NAME})\s*\)", re.IGNORECASE)
_GATE = re.compile(
    rf"({_NAME})\s*=\s*(\w++)\s*+(0[xX][0-9a-fA-F]++)?\s*+"
    rf"(?:\(\s*+({_NAME}(?:\s*+,\s*+{_NAME})*+)?\s*+\))?"
)
_Build = Callable[[Sequence[Formula]], Formula]
_GATES: dict[str, tuple[int | None, _Build]] = {  # the number of inputs, if it is fixed
    "AND": (None, all_of),
    "OR": (None, any_of),
    "XOR": (None, parity),
    "NAND": (None, lambda args: ~all_of(args)),
    "NOR": (None, lambda args: ~any_of(args)),
    "XNOR": (None, lambda args: ~parity(args)),
    "NOT": (1, lambda args: ~args[0]),
    "BUF": (1, lambda args: args[0]),
    "GND": (0, lambda _: FALSE),
    "VDD": (0, lambda _: TRUE),
}
_SYNONYMS = {"NXOR": "XNOR", "BUFF": "BUF", "INV": "NOT"}


def parse_bench(text: str, source: str) -> Spec:
    check_gates(text, "=", source)
    netlist = Netlist(source)
    for number, line in content_lines(text):
        if port := _PORT.fullmatch(line):
            add = netlist.add_input if port[1].upper() == "INPUT" else netlist.add_output
            add(port[2], number)
        elif gate := _GATE.fullmatch(line):
            netlist.add_gate(gate[1], _gate(gate, source, number))
        else:
            cause = f"expected INPUT(a), OUTPUT(y) or y = GATE(a, b), not {shown(line)}"
            raise InputError(cause, source, number)
    functions = netlist.functions()
    return Spec.of_functions(tuple(netlist.inputs), functions, warnings=tuple(netlist.warnings))


def _gate(match: re.Match[str], source: str, line: int) -> Gate:
    name, kind, table, listed = match.groups("")
    kind, fanins = _SYNONYMS.get(kind.upper(), kind.upper()), listed.replace(",", " ").split()
    if kind.startswith("DFF"):
        raise latch_error(name, source, line)
    if kind == "MUX":
        cause = "tools disagree on which input of a MUX selects; write it with AND, OR and NOT"
        raise InputError(cause, source, line)
    if kind == "LUT":
        if not table or int(table, 16).bit_length() > 1 << len(fanins) or len(fanins) > 16:
            cause = (
                "a LUT takes at most 16 inputs, and a table such as 0x8 with a bit for each case"
            )
            raise InputError(cause, source, line)
        rows = [Cube.of_point(row, len(fanins)) for row in ones_of(int(table, 16))]
        return Gate(line, fanins[::-1], lambda args: cover(args, rows))  # the first is the lowest
    if kind not in _GATES or table:
        raise InputError(f"unknown gate {shown(f'{kind} {table}'.strip())}", source, line)
    arity, build = _GATES[kind]
    fits = len(fanins) > 0 if arity is None else len(fanins) == arity
    if not fits:
        raise InputError(f"{kind} cannot have {len(fanins)} inputs", source, line)
    return Gate(line, fanins, build)
