"""What a synthesis found, and why it ended."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from attrs import field, frozen

from cegis.core.questions import Problem
from cegis.logic.points import to_bits
from cegis.logic.programs import Program

Status = Literal["solved", "probably_correct", "unrealizable", "unknown"]
_WORST_FIRST: tuple[Status, ...] = ("unrealizable", "unknown", "probably_correct", "solved")
RESULT_VERSION = 1


@frozen
class Example:
    """An input, and the value required there unless a relation or a conflict leaves none."""

    inputs: Mapping[str, Any]
    value: Any
    bits: str | None = field(default=None, repr=False, kw_only=True)  # of a typed problem
    is_null: bool = field(default=False, repr=False, kw_only=True)  # null itself is required

    @classmethod
    def at(cls, problem: Problem, point: int, code: int | None) -> "Example":
        value = None if code is None else problem.type_of(problem.outputs[0]).value(code)
        if problem.signature.is_bits:
            return cls(problem.signature.values(point), value)
        bits, is_null = to_bits(point, len(problem.inputs)), code is not None and value is None
        return cls(problem.signature.values(point), value, bits=bits, is_null=is_null)

    def to_json(self) -> dict[str, Any]:
        if self.bits is None:
            return {"point": self.point, "value": None if self.value is None else int(self.value)}
        record = {"point": self.point, "values": dict(self.inputs), "value": self.value}
        if self.is_null:
            record["expects_null"] = True
        return record

    @property
    def point(self) -> str:
        return self.bits or "".join("01"[bit] for bit in self.inputs.values())


@frozen(kw_only=True)
class OutputResult:
    """What was found for one output, and what is proved about it."""

    name: str
    status: Status
    program: Program | None = None
    minimal: bool = False  # proved
    lower_bound: int | None = None  # proved, on the cost that was minimised
    queries: int = 0
    reason: str | None = None  # why there is no program, or no proof of minimality
    witness: tuple[Example, ...] = ()  # if unrealizable: examples that nothing satisfies together
    # If a run on counterfactuals stopped: the program is only its best guess, and is proved right
    # on at least this share of the inputs.
    certified: float | None = None

    @property
    def size(self) -> int | None:
        return None if self.program is None else self.program.size

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        program = self.program
        record: dict[str, Any] = {
            "name": self.name,
            "status": self.status,
            "program": None if program is None else str(program),
            "smt2": program.smt2 if program is not None and program.has_smt2 else None,
            "size": self.size,
            "literals": None if program is None else program.literals,
            "minimal": self.minimal,
            "lower_bound": self.lower_bound,
            "queries": self.queries,
        }
        if self.certified is not None:
            record["certified"] = self.certified
        if self.reason is not None:
            record["reason"] = self.reason
        if self.status == "unrealizable":
            record["witness"] = [example.to_json() for example in self.witness]
        return record


@frozen(kw_only=True)
class SharedSize:
    """With `share`: the distinct terms over all outputs, and what is proved about the cost."""

    size: int
    minimal: bool
    lower_bound: int | None


@frozen(kw_only=True, repr=False)
class Result:
    """What a job found. Index it by output name. It is true only if every output is solved."""

    inputs: tuple[str, ...]
    outputs: tuple[OutputResult, ...]
    queries: int
    seconds: float
    shared: SharedSize | None = None
    examples: int = 0  # labelled points in the answers
    calls: int | None = None  # of a callable oracle
    warnings: tuple[str, ...] = ()
    held: Mapping[str, str] = field(factory=dict)  # a function's parameters that kept their default
    reading: Mapping[str, Any] | None = None  # of a table: each column's role and type

    @property
    def status(self) -> Status:
        """The worst of the outputs' statuses."""
        statuses = {output.status for output in self.outputs}
        return next((status for status in _WORST_FIRST if status in statuses), "solved")

    @property
    def programs(self) -> dict[str, Program]:
        """The programs that were found, by output."""
        return {o.name: o.program for o in self.outputs if o.program is not None}

    @property
    def caveats(self) -> list[str]:
        """What a reader of the programs alone must know about them."""
        found = []
        for output in self.outputs:
            if output.status == "probably_correct":
                found.append(
                    f"{output.name} was only sampled, and is not verified: {output.reason}"
                )
            if output.certified is not None:
                found.append(f"{output.name} is a guess that is {certified_text(output.certified)}")
        if self.held:
            values = ", ".join(f"{name}={value}" for name, value in self.held.items())
            found.append(f"this holds only with {values}, which was not varied")
        return found

    def __repr__(self) -> str:
        outputs = "; ".join(
            f"{o.name} = {o.program}" if o.program else f"{o.name} is {o.status}"
            for o in self.outputs
        )
        return f"<Result {self.status}, {self.queries} queries: {outputs}>"

    def __bool__(self) -> bool:
        return self.status == "solved"

    def __iter__(self) -> Iterator[str]:
        return (output.name for output in self.outputs)

    def __getitem__(self, name: str) -> OutputResult:
        return {output.name: output for output in self.outputs}[name]

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        record: dict[str, Any] = {
            "version": RESULT_VERSION,
            "status": self.status,
            "inputs": list(self.inputs),
            "queries": self.queries,
            "examples": self.examples,
            "seconds": round(self.seconds, 3),
        }
        if self.shared is not None:
            shared = self.shared
            record |= {"size": shared.size, "minimal": shared.minimal}
            record["lower_bound"] = shared.lower_bound
        if self.calls is not None:
            record["calls"] = self.calls
        if self.warnings:
            record["warnings"] = list(self.warnings)
        if self.held:
            record["held"] = dict(self.held)
        if self.reading is not None:
            record["reading"] = self.reading
        return record | {"outputs": [output.to_json() for output in self.outputs]}


def certified_text(share: float) -> str:
    """Rounded down, since it is a bound."""
    return f"certified on at least {min(math.floor(share * 1000), 999) / 10:g}% of the inputs"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `synthesize`. `result` holds whatever had been verified by then."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


@frozen
class Activity:
    """What a run is doing now, for a progress display."""

    phase: Literal["learning", "minimizing"]
    outputs: tuple[str, ...]
    finished: int  # outputs that are through this phase
    total: int
    queries: int
