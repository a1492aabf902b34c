"""Named gates in any order, as the circuit formats list them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from cegis.formats.limits import MAX_GATES, check_limit, check_signals
from cegis.formats.text import shown
from cegis.logic.formula import Formula, var
from cegis.runtime.errors import InputError


class Gate(NamedTuple):
    line: int
    fanins: Sequence[str]
    build: Callable[[Sequence[Formula]], Formula]


def latch_error(name: str, source: str, line: int) -> InputError:
    cause = f"latch {shown(name)}: only combinational circuits can be read"
    return InputError(cause, source, line)


def check_gates(text: str, sign: str, source: str) -> None:
    """Refuse too many gates before any is built. Each has `sign` on its line."""
    if text.lower().count(sign) > MAX_GATES:
        gates = sum(1 for _ in re.finditer(rf"(?mi)^[^#\n]*?{re.escape(sign)}", text))
        check_limit(gates, MAX_GATES, "gates", source)


class Netlist:
    def __init__(self, source: str) -> None:
        self.source = source
        self.inputs: dict[str, int] = {}  # with the line that declares each
        self.outputs: dict[str, int] = {}
        self.gates: dict[str, Gate] = {}
        self.warnings: list[str] = []

    def add_input(self, name: str, line: int) -> None:
        self._check_undriven(name, line)
        self.inputs[name] = line
        check_signals(len(self.inputs), len(self.outputs), self.source, line)

    def add_output(self, name: str, line: int) -> None:
        self.outputs.setdefault(name, line)
        check_signals(len(self.inputs), len(self.outputs), self.source, line)

    def add_gate(self, name: str, gate: Gate) -> None:
        self._check_undriven(name, gate.line)
        self.gates[name] = gate

    def _check_undriven(self, name: str, line: int) -> None:
        earlier = self.gates[name].line if name in self.gates else self.inputs.get(name)
        if earlier is not None:
            cause = f"signal {shown(name)} is already defined on line {earlier}"
            raise InputError(cause, self.source, line)

    def functions(self) -> dict[str, Formula]:
        """Each output as a formula of the inputs."""
        if not self.outputs:
            raise InputError("this circuit has no outputs", self.source)
        values = self.evaluate({name: var(name) for name in self.inputs}, self.outputs)
        for name, line in self.outputs.items():
            if name not in values:
                raise InputError(f"nothing drives output {shown(name)}", self.source, line)
        for name, gate in self.gates.items():
            unused = () if name in values else gate.fanins
            if loose := [x for x in unused if x not in self.gates and x not in self.inputs]:
                cause = f"nothing drives signal {shown(loose[0])} on line {gate.line}"
                self.warnings.append(f"{cause}; it reaches no output, so it is ignored")
                break
        return {name: values[name] for name in self.outputs}

    def evaluate(self, values: dict[str, Formula], roots: Iterable[str]) -> dict[str, Formula]:
        """Add, to the formulas of the inputs, those of the gates that the roots need."""
        for root in roots:
            if root in values or root not in self.gates:
                continue
            stack, path = [(root, iter(self.gates[root].fanins))], {root}
            while stack:
                name, fanins = stack[-1]
                gate = self.gates[name]
                fanin = next((fanin for fanin in fanins if fanin not in values), None)
                if fanin is None:
                    values[name] = gate.build([values[fanin] for fanin in gate.fanins])
                    stack.pop()
                elif fanin in path:
                    cause = f"combinational loop through signal {shown(fanin)}"
                    raise InputError(cause, self.source, gate.line)
                elif fanin not in self.gates:
                    cause = f"nothing drives signal {shown(fanin)}"
                    raise InputError(cause, self.source, gate.line)
                else:
                    path.add(fanin)
                    stack.append((fanin, iter(self.gates[fanin].fanins)))
        return values
