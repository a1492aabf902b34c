"""The built-in families over bits, and how any family is named."""

from collections.abc import Iterator
from random import Random

from attrs import fields_dict, frozen

from cegis import learning
from cegis.experiments.design.family import BuiltIn, Family
from cegis.experiments.design.field_families import Boxes, NumberThresholds, RuleLists
from cegis.formats.text import shown
from cegis.logic.formula import below, parity, variables
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, DecisionList, Expression, Program
from cegis.runtime.errors import InputError, check_name
from cegis.runtime.plugins import load_plugin
from cegis.solvers.isop import Isop
from cegis.solvers.table import Table

MAX_PARAMETER = 1000
FamilyLike = str | Family | type[Family]


@frozen
class Listed(BuiltIn):
    """A family over bits, whose members are those of one of the theory's concept classes."""

    def tables(self, size: int) -> tuple[int, ...]:
        """The members' truth tables. Raises `TooLarge` rather than list too many."""
        return learning.concept_class(self.word, size).tables

    def members(self, inputs: tuple[str, ...]) -> Iterator[Program]:
        """Each as an irredundant DNF, or as the CNF that is its dual."""
        table, is_dual = Table(inputs), self.program_class == "cnf"
        covers = Isop(table)
        for ones in self.tables(len(inputs)):
            covered = ones ^ table.full if is_dual else ones
            cubes = covers.cover(covered, covered, table.length) or ()
            yield CNF(inputs, cubes) if is_dual else DNF(inputs, cubes)


def _bits(inputs: tuple[str, ...]) -> list[int]:
    return [1 << position for position in range(len(inputs))]


@frozen
class DecisionLists(Listed):
    word = "decision_lists"

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        signs, labels = rng.getrandbits(len(inputs)), rng.getrandbits(len(inputs))
        order = rng.sample(_bits(inputs), len(inputs))
        rules = [(Cube(bit, bit & signs), bool(bit & labels)) for bit in order]
        return DecisionList(inputs, tuple(rules), not rules[-1][1])


@frozen
class Dnfs(Listed):
    word = "dnf"
    is_monotone = False
    terms: int = 3
    width: int = 3

    @property
    def title(self) -> str:
        title = f"{self.terms}-term DNFs, width {self.width}"
        return f"Monotone {title}" if self.is_monotone else title

    def tables(self, size: int) -> tuple[int, ...]:
        name = "mdnf" if self.is_monotone else "dnf"
        return learning.concept_class(name, size, s=self.terms, z=self.width).tables

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        size = len(inputs)
        masks = [sum(rng.sample(_bits(inputs), min(self.width, size))) for _ in range(self.terms)]
        if self.is_monotone:
            return DNF(inputs, [Cube(mask, mask) for mask in masks])
        return DNF(inputs, [Cube(mask, mask & rng.getrandbits(size)) for mask in masks])


@frozen
class MonotoneDnfs(Dnfs):
    word = "monotone_dnf"
    is_monotone = True


@frozen
class Monomials(Listed):
    word = "monomials"
    width: int | None = None

    def tables(self, size: int) -> tuple[int, ...]:
        return learning.concept_class("dnf", size, s=1, z=self.width or size).tables

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        return DNF(inputs, [self._cube(inputs, rng)])

    def _cube(self, inputs: tuple[str, ...], rng: Random) -> Cube:
        mask = sum(rng.sample(_bits(inputs), self.width or rng.randint(1, len(inputs))))
        return Cube(mask, mask & rng.getrandbits(len(inputs)))


@frozen
class Clauses(Monomials):
    word, program_class = "clauses", "cnf"

    def tables(self, size: int) -> tuple[int, ...]:
        everywhere = (1 << (1 << size)) - 1
        return tuple(ones ^ everywhere for ones in super().tables(size))

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        return CNF(inputs, [self._cube(inputs, rng)])


@frozen
class Parities(Listed):
    word = "parities"

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        chosen, pairs = rng.randrange(1, 1 << len(inputs)), enumerate(variables(inputs))
        return Expression(inputs, parity(x for place, x in pairs if chosen >> place & 1))


@frozen
class Thresholds(Listed):
    word = "thresholds"

    def tables(self, size: int) -> tuple[int, ...]:
        return learning.concept_class(self.word, n=1 << size).tables

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        return Expression(inputs, below(variables(inputs), rng.randrange(1, 1 << len(inputs))))


FAMILIES: dict[str, type[BuiltIn]] = {
    kind.word: kind
    for kind in (
        DecisionLists,
        Dnfs,
        MonotoneDnfs,
        Monomials,
        Clauses,
        Parities,
        Thresholds,
        NumberThresholds,
        Boxes,
        RuleLists,
    )
}


def is_own(given: FamilyLike) -> bool:
    """An object, `module:attribute` or `file.py:attribute`: getting it may run the user's code."""
    if not isinstance(given, str):
        return True
    name, _, rest = given.partition(":")
    return bool(rest) and "=" not in rest and name.strip().lower() not in FAMILIES


def get_family(given: FamilyLike, least_size: int = MAX_PARAMETER) -> Family:
    """A built-in one is `NAME` or `NAME:KEY=VALUE,KEY=VALUE`."""
    if isinstance(given, str) and not is_own(given):
        return _built_in(given, least_size)
    family = load_plugin(given, Family, "family")
    if (type(family).draw, type(family).members) == (Family.draw, Family.members):
        raise InputError(f"the family {family.name} needs a method draw() or members()")
    return family


def _built_in(text: str, least_size: int) -> Family:
    name, _, listed = (part.strip() for part in text.lower().partition(":"))
    check_name("family", name, tuple(FAMILIES), ", or give module:attribute")
    keys, parameters = fields_dict(FAMILIES[name]), {}
    if listed:
        for item in listed.split(","):
            key, _, value = (part.strip() for part in item.partition("="))
            if key not in keys:
                raise InputError(
                    f"the family {name} takes {' and '.join(keys) or 'no parameters'}, "
                    f"not {shown(key)}; the sizes set its number of inputs"
                )
            if not (value.isdecimal() and len(value) < 9 and 1 <= int(value) <= MAX_PARAMETER):
                raise InputError(f"{key} must be from 1 to {MAX_PARAMETER}, not {shown(value)}")
            parameters[key] = int(value)
    if (width := parameters.get("width", 0)) > least_size:
        raise InputError(
            f"{name}:width={width} needs {width} inputs or more; the sizes include {least_size}"
        )
    return FAMILIES[name](**parameters)
