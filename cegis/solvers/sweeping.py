"""SAT sweeping: merge the gates of a circuit that compute the same function.

A solver gets lost in two circuits that are equal but built differently, though each inner
signal of one may have a twin in the other. Simulation sorts the gates into classes that look
alike. From the inputs on, each gate is then either proved equal to the first of its class and
replaced by it, which keeps the next proof small, or told apart by a point that splits classes.

Only a proof merges two gates, so every literal keeps its function whatever the limits here.
See Mishchenko, Chatterjee, Brayton and Een, "Improvements to combinational equivalence
checking", ICCAD 2006.
"""

from collections.abc import Sequence
from random import Random

from cegis.logic.formula import Formula, walk
from cegis.runtime.budget import Budget
from cegis.solvers.aig import Aig
from cegis.solvers.gates import TOP
from cegis.solvers.sat import Sat, Undecided

_MAX_FANIN = 128  # a wider gate is no circuit's: it joins the clauses of a CNF, or all outputs
_PATTERNS = 1024  # of each of five kinds; longer integers slow the first simulation, for little
_MAX_PATTERNS_TIMES_NODES = 50_000_000  # which keeps that simulation under 100 MB
_MAX_FLIPS = 256  # neighbours of one point: up to here, a simulation's cost hardly grows
_CONFLICTS = 1000  # for one pair; twins whose inputs are merged need a handful
_CALLS = 200  # between restarts of the solver, which trades loading again against dead gates
_GATES_PER_CONFLICT = 64  # simulating so many takes about as long as one conflict
_CREDIT = 100  # conflicts that a merge earns, so that a sweep which pays goes on


class SweptSets:
    """The circuits within some formulas, swept.

    Sums, covers of the inputs and very wide gates are left out, with all that reads them: they
    have no inner signals to match, and the solver encodes them better.
    """

    def __init__(
        self, sets: Sequence[Formula], inputs: tuple[Formula, ...], effort: int, budget: Budget
    ) -> None:
        circuit = Aig(len(inputs), budget)
        known = dict(zip(inputs, circuit.inputs, strict=True))
        for node in walk(sets, known):
            is_flat = node.op == "at_most" or (node.op == "cover" and node.args == inputs)
            is_flat |= len(node.args) > _MAX_FANIN
            args = [known[arg] for arg in node.args if arg in known]
            if not is_flat and len(args) == len(node.args):
                known[node] = circuit.gate(node, args)
        self._merged, new, self.merges = sweep(circuit, effort)
        self._literals = {node: new[literal] for node, literal in known.items()}

    def encode(self, sat: Sat, args: Sequence[int]) -> dict[Formula, int]:
        known = dict(zip(self._merged.inputs, args, strict=True))
        known |= {-node: -arg for node, arg in known.items()}
        return {node: self._merged.encode(x, sat, known) for node, x in self._literals.items()}


def sweep(circuit: Aig, effort: int) -> tuple[Aig, dict[int, int], int]:
    """The circuit with its twins merged, the new literal for each old one, and how many merged.

    Once about `effort` conflicts have gone on pairs that did not merge, the rest is copied.
    """
    merged = Aig(len(circuit.inputs), circuit.budget)
    new = {sign * node: sign * node for node in (TOP, *circuit.inputs) for sign in (1, -1)}
    classes, prover, merges = _Classes(circuit), _Prover(merged), 0
    for gate, (left, right) in circuit.fanins.items():
        literal = merged.both(new[left], new[right])
        while effort > 0 and (twin := classes.twin(gate)) and new[twin] != literal:
            try:
                point = prover.difference(literal, new[twin])
            except Undecided:
                effort -= _CONFLICTS
                break
            if point is None:
                effort, merges = effort + _CREDIT, merges + 1
                merged.replace(literal, new[twin])
                literal = new[twin]
            else:
                effort -= len(circuit.fanins) // _GATES_PER_CONFLICT
                classes.split_near(point, gate)
        new[gate], new[-gate] = literal, -literal
    return merged, new, merges


class _Classes:
    """Literals that no pattern has told apart, earliest first."""

    def __init__(self, circuit: Aig) -> None:
        self._circuit, self._rng = circuit, Random(0)
        nodes = (TOP, *circuit.inputs, *circuit.fanins)
        count = min(_PATTERNS, 1 + _MAX_PATTERNS_TIMES_NODES // len(nodes))
        columns = [self._random_column(count) for _ in circuit.inputs]
        values = circuit.simulate(columns, (1 << 5 * count) - 1)
        self._classes = [[node if values[node] & 1 else -node for node in nodes]]
        self._first = dict.fromkeys(self._classes[0], TOP)
        self._split(values, 0)

    def twin(self, gate: int) -> int | None:
        """An earlier literal that may be equal to the gate."""
        first = self._first.get(gate) or -self._first.get(-gate, 0)
        return None if first in (0, gate) else first

    def _random_column(self, count: int) -> int:
        """Fair bits, then mostly 0s and mostly 1s, which wide ANDs and ORs need."""
        a, b, c, d, e, f = (self._rng.getrandbits(count) for _ in range(6))
        column = 0
        for part in (a, b & c, d | e, a & c & d & f, a | b | e | f):
            column = column << count | part
        return column

    def split_near(self, point: dict[int, bool], gate: int) -> None:
        """Simulate the point and its neighbours, which often tell other gates apart too."""
        rng, flips = self._rng, {node: 2 << i % _MAX_FLIPS for i, node in enumerate(point)}
        width = min(len(point), _MAX_FLIPS) + 1
        full = (1 << width) - 1
        columns = [
            full * point[node] ^ flips[node] if node in point else rng.getrandbits(width)
            for node in self._circuit.inputs
        ]
        self._split(self._circuit.simulate(columns, full), gate)

    def _split(self, values: list[int], gate: int) -> None:
        """Classes that end before the gate are done with, and are dropped."""
        kept = []
        for members in self._classes:
            if abs(members[-1]) < gate:
                continue
            if len(members) == 2 and values[members[0]] == values[members[1]]:
                kept.append(members)
                continue
            parts: dict[int, list[int]] = {}
            for literal in members:
                parts.setdefault(values[literal], []).append(literal)
            for part in parts.values():
                if len(parts) > 1:
                    self._first.update(dict.fromkeys(part, part[0]))
                if len(part) > 1:
                    kept.append(part)
        self._classes = kept


class _Prover:
    """A solver that holds only the gates of recent questions, since all others slow it down."""

    def __init__(self, circuit: Aig) -> None:
        self._circuit = circuit
        self._restart()

    def _restart(self) -> None:
        self._sat, self._known, self._calls = Sat(self._circuit.budget), dict[int, int](), 0

    def difference(self, one: int, other: int) -> dict[int, bool] | None:
        """Values of inputs that tell the two apart, or None. May raise `Undecided`."""
        if self._calls == _CALLS:
            self._restart()
        self._calls += 1
        sat, known = self._sat, self._known
        a, b = (self._circuit.encode(literal, sat, known) for literal in (one, other))
        for case in ((a, -b), (-a, b)):
            if sat.solve(case, _CONFLICTS):
                model = sat.model()
                return {x: model[known[x] - 1] > 0 for x in self._circuit.inputs if x in known}
            sat.add([-literal for literal in case])
        return None
