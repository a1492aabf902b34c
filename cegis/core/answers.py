"""What an oracle can answer. Only `Verified` is true in an `if`."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NoReturn, Self, TypeVar, cast

from attrs import asdict, field, frozen

from cegis.logic.fields import Signature
from cegis.logic.formula import FALSE, Formula, support
from cegis.logic.names import quote
from cegis.logic.points import to_bits
from cegis.logic.programs import formula_text
from cegis.logic.types import value_text
from cegis.solvers.point_set import PointSet

V = TypeVar("V")
WIRE_VERSION = 1


class FrozenMap(dict[str, V]):
    """A dict, as `json.dumps` wants, that can be hashed and pickled, and cannot be changed."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("an answer cannot be changed; copy this with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)


def _freeze(items: Mapping[str, Any]) -> Mapping[str, Any]:
    return FrozenMap(items)


@frozen
class _Answer:
    # The care points where the answer proves the candidate right. A verifier fills it in.
    region: PointSet | None = field(default=None, eq=False, repr=False, kw_only=True)

    def __bool__(self) -> bool:
        return isinstance(self, Verified)

    def to_json(self) -> dict[str, Any]:
        """As `cegis verify --json` and `cegis serve` give it."""
        return {"version": WIRE_VERSION, **answer_to_json(cast("Answer", self))}


@frozen
class Verified(_Answer):
    """The candidate meets the spec at every input: proved."""

    status: ClassVar[Literal["verified"]] = "verified"


@frozen
class Counterexample(_Answer):
    """An input at which the candidate breaks the spec."""

    status: ClassVar[Literal["counterexample"]] = "counterexample"
    inputs: Mapping[str, Any] = field(converter=_freeze)
    # None where the spec fixes no single value.
    expected: Mapping[str, Any] = field(converter=_freeze)
    actual: Mapping[str, Any] = field(converter=_freeze)
    distance: float = 0  # from the anchor
    # What the spec asks here, where `expected` cannot say it. The variable `y(011)` stands for
    # the value of output y at 011.
    relation: Formula | None = field(default=None, eq=False, repr=False, kw_only=True)
    # Only for a typed problem, whose inputs and outputs are values.
    bits: str | None = field(default=None, repr=False, kw_only=True)
    # The outputs that are expected to be null itself.
    nulls: tuple[str, ...] = field(default=(), repr=False, kw_only=True)
    # Further examples: counterexamples, best first, then perhaps a point that the candidate passes.
    others: tuple["Counterexample", ...] = field(default=(), repr=False, kw_only=True)
    # Only if time ran out before this was proved the nearest: no such input is nearer than that.
    lower_bound: float | None = field(default=None, repr=False, kw_only=True)

    @classmethod
    def at(cls, signature: Signature, point: int, *outputs: Any, **details: Any) -> Self:
        """At a point that is given as an integer. The other arguments are the constructor's."""
        bits = None if signature.is_bits else to_bits(point, len(signature.bits))
        return cls(signature.values(point), *outputs, bits=bits, **details)

    @property
    def point(self) -> str:
        """The input as bits, first input leftmost."""
        if self.bits is not None:
            return self.bits
        return "".join("01"[value] for value in self.inputs.values())

    def __str__(self) -> str:
        shown = value_text if self.bits is not None else "{:d}".format

        def assigned(values: Mapping[str, Any]) -> str:
            return " ".join(f"{quote(name)}={shown(value)}" for name, value in values.items())

        faults = []
        for name, expected in self.expected.items():
            actual = self.actual[name]
            if (expected is not None or name in self.nulls) and expected != actual:
                faults.append(f"{quote(name)} should be {shown(expected)}, but is {shown(actual)}")
        if not faults and self.relation is FALSE:
            faults.append("the spec allows no output")
        elif not faults:
            faults.append(f"the spec forbids {assigned(self.actual)}")
        lines = [f"at {assigned(self.inputs)}", *faults]
        if self.lower_bound is not None:
            lines.append(f"not proved nearest: the nearest is at least {self.lower_bound:g} away")
        return "\n  ".join(lines)


@frozen
class NoneNearby(_Answer):
    """No mismatch among the points that the query admitted. Others were not examined."""

    status: ClassVar[Literal["none_nearby"]] = "none_nearby"


@frozen
class Unknown(_Answer):
    """A limit was reached first. Nothing follows."""

    status: ClassVar[Literal["unknown"]] = "unknown"
    reason: str


@frozen
class ProbablyCorrect(_Answer):
    """With confidence 1 - delta, the candidate errs on at most an epsilon share of inputs."""

    status: ClassVar[Literal["probably_correct"]] = "probably_correct"
    epsilon: float
    delta: float
    samples: int

    def __str__(self) -> str:
        return (
            f"right on {self.samples} fresh random inputs: with confidence {1 - self.delta:g}, "
            f"wrong on at most {self.epsilon:g} of all inputs"
        )


Answer = Verified | Counterexample | NoneNearby | Unknown | ProbablyCorrect


def answer_to_json(answer: Answer) -> dict[str, Any]:
    """Without the version, as it stands within a log's line or another answer."""
    if not isinstance(answer, Counterexample):
        details = asdict(answer, filter=lambda key, _: key.name != "region")
        return {"status": answer.status, **details}
    record: dict[str, Any] = {
        "status": answer.status,
        "point": answer.point,
        "distance": answer.distance,
    }
    if answer.bits is not None:
        record["values"] = dict(answer.inputs)
    record["outputs"] = [_output_to_json(answer, name) for name in answer.expected]
    if answer.lower_bound is not None:
        record["lower_bound"] = answer.lower_bound
    if answer.others:
        record["others"] = list(map(answer_to_json, answer.others))
    if answer.relation is not None:
        record["relation"] = formula_text(answer.relation)
        record["atoms"] = sorted(support(answer.relation))
    return record


def _output_to_json(answer: Counterexample, name: str) -> dict[str, Any]:
    record: dict[str, Any] = {"name": name}
    for key, value in (("expected", answer.expected[name]), ("actual", answer.actual[name])):
        is_bit = answer.bits is None and value is not None
        record[key] = int(value) if is_bit else value
    if name in answer.nulls:
        record["expects_null"] = True
    return record
