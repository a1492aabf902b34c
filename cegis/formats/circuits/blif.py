"""Read flat, combinational BLIF."""

from collections.abc import Iterator, Sequence

from attrs import Factory, define

from cegis.formats.circuits.netlist import Gate, Netlist, check_gates, latch_error
from cegis.formats.rows import cube_of, skip_directive
from cegis.formats.text import content_lines, shown
from cegis.logic.formula import FALSE, Formula, all_of, call, cover, expand, iff, implies, variables
from cegis.logic.points import Cube
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError

_NOT_LOGIC = frozenset(  # timing and annotations
    {".area", ".delay", ".wire", ".wire_load_slope", ".input_arrival", ".output_required"}
    | {".input_drive", ".output_load", ".max_input_load", ".attr", ".param", ".cname"}
    | {".cycle", ".clock_event"}
)
_FEW_ROWS = 2  # a table this small becomes plain gates


@define
class _Table:
    """The rows under one `.names` line."""

    size: int
    cubes: list[Cube] = Factory(list)
    ending: str | None = None

    def add(self, fields: list[str], source: str, line: int) -> None:
        *given, ending = fields
        row = "".join(given)
        if len(row) != self.size or row.strip("01-") or ending not in ("0", "1"):
            cause = (
                f"expected {self.size} of 0, 1 and -, then 0 or 1; not {shown(' '.join(fields))}"
            )
            raise InputError(cause, source, line)
        if self.ending not in (None, ending):
            raise InputError("the rows of a table must all end in 1 or all in 0", source, line)
        self.ending = ending
        self.cubes.append(cube_of(row))

    def build(self, args: Sequence[Formula]) -> Formula:
        listed = cover(args, self.cubes)
        if listed.op == "cover" and len(self.cubes) <= _FEW_ROWS:
            listed = expand(listed)
        return ~listed if self.ending == "0" else listed


def parse_blif(text: str, source: str) -> Spec:
    check_gates(text, ".names", source)
    lines = _logical_lines(text)
    main, free = Netlist(source), Netlist(source)
    if _read_network(lines, main) == ".exdc":
        _read_network(lines, free)
    notes = _infer_ports(main)
    functions = main.functions()
    for name, line in free.outputs.items():
        if name not in functions:
            raise InputError(f".exdc names {shown(name)}, which is no output", source, line)
    args = variables(main.inputs)
    dont_care = free.evaluate(dict(zip(main.inputs, args, strict=True)), free.gates)
    constraint = all_of(
        implies(~(dont_care[name] if name in free.gates else FALSE), iff(call(name, args), body))
        for name, body in functions.items()
    )
    warnings = (*main.warnings, *free.warnings)
    return Spec(tuple(main.inputs), tuple(functions), constraint, notes=notes, warnings=warnings)


def _logical_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    fields: list[str] = []
    first = 0
    for number, line in content_lines(text):
        first = first if fields else number
        fields += line.removesuffix("\\").split()
        if fields and not line.endswith("\\"):
            yield first, fields
            fields = []
    if fields:
        yield first, fields


def _read_network(lines: Iterator[tuple[int, list[str]]], netlist: Netlist) -> str | None:
    """Read up to the directive that ends the network, and return that."""
    source, table = netlist.source, None
    for line, fields in lines:
        word, args = fields[0].lower(), fields[1:]
        if not word.startswith("."):
            if table is None:
                cause = f"expected a directive such as .names, not {shown(' '.join(fields))}"
                raise InputError(cause, source, line)
            table.add(fields, source, line)
            continue
        table = None
        if word in (".end", ".exdc") or (word == ".model" and netlist.gates):
            return word
        if word in (".inputs", ".outputs"):
            for name in args:
                (netlist.add_input if word == ".inputs" else netlist.add_output)(name, line)
        elif word == ".names":
            if not args:
                raise InputError(".names needs a signal to define", source, line)
            table = _Table(len(args) - 1)
            netlist.add_gate(args[-1], Gate(line, args[:-1], table.build))
        elif word in (".conn", ".barbuf") and len(args) == 2:
            netlist.add_gate(args[1], Gate(line, args[:1], all_of))
        elif word in (".latch", ".mlatch"):
            raise latch_error("".join(args[1:2]), source, line)
        elif word in (".subckt", ".gate", ".search", ".blackbox", ".start_kiss"):
            cause = f"{word} is not supported; flatten the design to .names tables first"
            raise InputError(cause, source, line)
        elif word != ".model" and word not in _NOT_LOGIC and not word.startswith(".default_"):
            skip_directive(word, line, netlist.warnings)
    return None


def _infer_ports(netlist: Netlist) -> tuple[str, ...]:
    """BLIF lets a model leave out its .inputs or .outputs line."""
    notes = []
    read = {fanin: gate.line for gate in netlist.gates.values() for fanin in gate.fanins}
    if not netlist.inputs and (undriven := [name for name in read if name not in netlist.gates]):
        for name in undriven:
            netlist.add_input(name, read[name])
        notes.append("there is no .inputs line, so the signals that nothing drives are the inputs")
    if not netlist.outputs:
        for name, gate in netlist.gates.items():
            if name not in read:
                netlist.add_output(name, gate.line)
        notes.append("there is no .outputs line, so the signals that nothing reads are the outputs")
    return tuple(notes)
