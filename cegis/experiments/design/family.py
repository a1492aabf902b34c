"""A family is where a comparison's targets come from. A seed draws the same one for all."""

from collections.abc import Iterable
from random import Random
from typing import ClassVar

from attrs import asdict, frozen

from cegis import formats
from cegis.learning.concepts.domain import input_names
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldProgram
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import Plugin, call_plugin


class Family(Plugin):
    """Write `draw`, `members` or both. A member is a `Program` over the inputs, or its text."""

    program_class = "dnf"  # in which its targets are learned, unless the experiment names others

    def members(self, inputs: tuple[str, ...]) -> Iterable[Program | str]:
        """Every target that can be drawn. Synthesizers and rules get them as the version space."""
        return ()

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program | str:
        """One target. Take all chance from `rng`."""
        return rng.choice(list(self.members(inputs)))

    @property
    def title(self) -> str:
        """For tables and figures."""
        return self.name.rpartition(":")[2]


def lists_members(family: Family) -> bool:
    return type(family).members is not Family.members


@frozen
class BuiltIn(Family):
    """Its fields are its parameters. One that is None is drawn afresh for each target."""

    word: ClassVar[str]

    @property
    def name(self) -> str:
        listed = ",".join(f"{key}={value}" for key, value in asdict(self).items() if value)
        return f"{self.word}:{listed}" if listed else self.word

    @property
    def title(self) -> str:
        given = "".join(f", {key} {value}" for key, value in asdict(self).items() if value)
        return self.word.replace("_", " ").capitalize() + given


def target_of(family: Family, size: int, seed: int) -> Spec:
    inputs, label = input_names(size), f"{family.name} n={size}"
    target = call_plugin(family, "draw", inputs, Random(f"{label}/{seed}"))
    if isinstance(target, FieldProgram):
        return Spec.of_programs(target.signature, {"y0": target}, source=label)
    formula = as_program(target, family, inputs).formula
    return Spec.of_functions(inputs, {"y0": formula}, source=label)


def as_program(member: object, family: Family, inputs: tuple[str, ...]) -> Program:
    program = formats.parse_program(member, inputs) if isinstance(member, str) else member
    if not isinstance(program, Program) or program.inputs != inputs:
        raise InputError(f"{family.name} must give Programs over the inputs, not {member!r}")
    return program
