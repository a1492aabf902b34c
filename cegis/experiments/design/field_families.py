"""The built-in families over numbers. A size is a number of fields, each of `bits` bits."""

from random import Random

from attrs import field, frozen

from cegis.experiments.design.family import BuiltIn
from cegis.logic.boxes import Box, Test
from cegis.logic.fields import Field, Signature
from cegis.logic.programs import Program
from cegis.logic.rule_lists import RuleList
from cegis.logic.types import Enum, Number
from cegis.runtime.errors import InputError

_MAX_BITS = 64
_MAX_TESTS = 3  # of a rule: with more, hardly any point would match it


@frozen
class OverNumbers(BuiltIn):
    bits: int = field(default=8)

    @bits.validator
    def _check_bits(self, _field: object, bits: int) -> None:
        if bits > _MAX_BITS:
            raise InputError(f"bits must be from 1 to {_MAX_BITS}, not {bits}")

    def signature(self, inputs: tuple[str, ...]) -> Signature:
        return Signature(tuple(Field(name, Number(0, (1 << self.bits) - 1)) for name in inputs))

    def box(self, size: int, tests: int, rng: Random) -> Box:
        """A random interval on each of that many fields."""
        tested = rng.sample(range(size), tests)
        return tuple(self._interval(rng) if place in tested else None for place in range(size))

    def _interval(self, rng: Random) -> Test:
        low, high = sorted(rng.getrandbits(self.bits) for _ in range(2))
        return Test(((low, high),))


@frozen
class NumberThresholds(OverNumbers):
    word = "number_thresholds"

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        tested, top = rng.choice(inputs), (1 << self.bits) - 1
        test = Test(((rng.randint(1, top), top),))
        box = tuple(test if name == tested else None for name in inputs)
        return RuleList(self.signature(inputs), ((box, 1),), 0, form="dnf")


@frozen
class Boxes(OverNumbers):
    word = "boxes"
    terms: int = 1

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        boxes = [self.box(len(inputs), len(inputs), rng) for _ in range(self.terms)]
        return RuleList(self.signature(inputs), tuple((box, 1) for box in boxes), 0, form="dnf")


@frozen
class RuleLists(OverNumbers):
    word, program_class = "rule_lists", "dl"
    rules: int = 4

    def draw(self, inputs: tuple[str, ...], rng: Random) -> Program:
        size, outcomes = len(inputs), Enum(("deny", "review", "allow"))
        widths = [rng.randint(1, min(size, _MAX_TESTS)) for _ in range(self.rules)]
        # The last rule would do nothing if it gave the default.
        codes = [*(rng.randrange(3) for _ in widths[1:]), rng.randrange(1, 3)]
        rules = tuple((self.box(size, w, rng), c) for w, c in zip(widths, codes, strict=True))
        return RuleList(self.signature(inputs), rules, 0, outcomes)
