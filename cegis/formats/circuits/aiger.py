"""Read combinational AIGER, in its ASCII and binary forms."""

import re
from collections.abc import Sequence
from functools import partial
from io import BytesIO

from cegis.formats.circuits.netlist import Gate, Netlist, latch_error
from cegis.formats.limits import MAX_GATES, check_limit, check_signals
from cegis.formats.naming import complete_names
from cegis.formats.text import natural, shown
from cegis.logic.formula import FALSE, Formula, variables
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError

_SYMBOL = re.compile(r"([iob])([0-9]{1,9})[ \t]+(.+)")


def parse_aiger(content: str | bytes, source: str) -> Spec:
    """The binary form must come as bytes."""
    file = _AigerFile(
        content if isinstance(content, bytes) else content.encode(errors="replace"), source
    )
    file.read_header(binary=isinstance(content, bytes))
    return file.read_circuit()


class _AigerFile:
    def __init__(self, data: bytes, source: str) -> None:
        self.data, self.source = data, source
        self.stream = BytesIO(data)
        self.line = 0

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.source, self.line)

    def next_line(self) -> str | None:
        for raw in self.stream:
            self.line += 1
            if line := raw.decode(errors="replace").strip():
                return line
        return None

    def read_header(self, *, binary: bool) -> None:
        self.binary = binary
        magic, *fields = (self.next_line() or "?").split()
        if magic.lower() != ("aig" if binary else "aag") or not 5 <= len(fields) <= 9:
            raise self.error(
                "expected a header `aag M I L O A`, or a binary file that starts `aig`"
            )
        counts = [natural(field, "a count", self.source, self.line) for field in fields] + [0] * 4
        self.largest, self.inputs, latches, self.outputs, self.gates, self.bad = counts[:6]
        if latches:
            named = re.search(rb"l0 ([^\n]+)", self.data)
            name = named[1].decode(errors="replace") if named else "l0"
            raise latch_error(name, self.source, self.line)
        if any(counts[6:]):
            raise self.error("constraints, justice and fairness properties are not supported")
        if not self.outputs + self.bad:
            raise self.error("this circuit has no outputs")
        check_signals(self.inputs, self.outputs + self.bad, self.source, self.line)
        check_limit(self.gates, MAX_GATES, "gates", self.source, self.line)
        if binary and self.largest != self.inputs + self.gates:
            raise self.error("in a binary file, M must equal I + L + A")

    def literals(self, count: int, what: str) -> list[int]:
        line = self.next_line()
        if line is None:
            raise self.error(f"the file ends where the header promises {what}")
        if len(fields := line.split()) != count:
            raise self.error(f"expected {what}, not {shown(line)}")
        numbers = [natural(field, "a literal", self.source, self.line) for field in fields]
        if max(numbers) >> 1 > self.largest:
            raise self.error(f"literal {max(numbers)} is beyond the header's M of {self.largest}")
        return numbers

    def defined(self, literal: int) -> str:
        if literal & 1 or not literal:
            raise self.error(f"only an even literal above 0 can be defined, not {literal}")
        return str(literal)

    def delta(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            if not (byte := self.stream.read(1)):
                raise self.error("the file ends inside its gates")
            number |= (byte[0] & 127) << shift
            if byte[0] < 128:
                return number
        raise self.error("the gates are corrupt")

    def binary_gate(self, index: int) -> tuple[int, int]:
        own = 2 * (self.inputs + 1 + index)
        left = own - self.delta()
        right = left - self.delta()
        if not own > left >= right >= 0:
            raise self.error(f"gate {own} is corrupt")
        return left, right

    def add_ascii_gate(self, netlist: Netlist) -> None:
        own, left, right = self.literals(3, "an AND gate of three literals")
        gate = Gate(self.line, (str(left & ~1), str(right & ~1)), _ANDS[left & 1][right & 1])
        netlist.add_gate(self.defined(own), gate)

    def read_circuit(self) -> Spec:
        netlist = Netlist(self.source)  # a signal's name is its even literal
        for index in range(self.inputs):
            literal = 2 * index + 2 if self.binary else self.literals(1, "an input")[0]
            netlist.add_input(self.defined(literal), self.line)
        count = self.outputs + self.bad
        wanted = [(self.literals(1, "an output")[0], self.line) for _ in range(count)]
        ordered = []
        if self.binary:
            ordered = [self.binary_gate(index) for index in range(self.gates)]
        else:
            for _ in range(self.gates):
                self.add_ascii_gate(netlist)

        symbols = self.read_symbols()
        warnings: list[str] = []
        inputs = complete_names(symbols["i"], "x", warnings)
        outputs = complete_names(symbols["o"] + symbols["b"], "y", warnings)
        values = dict(zip(netlist.inputs, variables(inputs), strict=True), **{"0": FALSE})
        values = netlist.evaluate(values, netlist.gates)
        literals = {int(even): value for even, value in values.items()}
        literals |= {even + 1: ~value for even, value in literals.items()}
        for left, right in ordered:  # binary gates need no sorting, and number on from the inputs
            own, value = len(literals), literals[left] & literals[right]
            literals[own], literals[own + 1] = value, ~value
        functions = {}
        for name, (literal, line) in zip(outputs, wanted, strict=True):
            if literal not in literals:
                raise InputError(f"nothing defines literal {literal}", self.source, line)
            functions[name] = literals[literal]
        return Spec.of_functions(inputs, functions, warnings=tuple(warnings))

    def read_symbols(self) -> dict[str, list[str | None]]:
        sizes = {"i": self.inputs, "o": self.outputs, "b": self.bad}
        symbols: dict[str, list[str | None]] = {kind: [None] * n for kind, n in sizes.items()}
        # Some writers start their comment on the line of the `c`.
        while (line := self.next_line()) and not line.startswith("c"):
            match = _SYMBOL.fullmatch(line)
            if not match or int(match[2]) >= sizes[match[1]]:
                raise self.error(f"{shown(line)} is beyond what the header announces")
            symbols[match[1]][int(match[2])] = match[3]
        return symbols


def _and(not_left: bool, not_right: bool, args: Sequence[Formula]) -> Formula:
    return (~args[0] if not_left else args[0]) & (~args[1] if not_right else args[1])


_ANDS = [[partial(_and, left, right) for right in (False, True)] for left in (False, True)]
