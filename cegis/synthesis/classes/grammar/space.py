"""The points on which derivations are evaluated. A function is an integer, a bit a point."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from cegis.logic import bitsets
from cegis.logic.points import lowest_one, ones_of
from cegis.synthesis.classes.grammar.numeric import hole_name
from cegis.synthesis.classes.grammar.productions import Node, Production, Productions

Operator = Callable[..., int]
Goal = tuple[int, int]  # the points that must be 1, and those that must be 0


class Space:
    """Holds a column for some or all inputs. Productions that need any other input are left out."""

    def __init__(self, productions: Productions, columns: Mapping[int, int], length: int) -> None:
        self.productions, self.columns, self.length = productions, columns, length
        self.full = (1 << length) - 1
        self.mask = sum(1 << index for index in columns)
        self.step = 1 + length // 6000  # the effort of one operation on a function
        self.usable = [
            [each for each in own if not each.inputs & ~self.mask] for own in productions.of
        ]
        # In a whole cube, for each input: how far its 1s lie from its 0s, and where it is 0.
        self.axes: dict[int, tuple[int, int]] = {}
        self.functions: dict[Production, Operator] = {}

    @classmethod
    def cube(cls, productions: Productions, inputs: Sequence[int]) -> "Space":
        columns = dict(zip(inputs, bitsets.cube_columns(len(inputs)), strict=True))
        space = cls(productions, columns, 1 << len(inputs))
        for position, index in enumerate(reversed(inputs)):
            space.axes[index] = 1 << position, space.full ^ columns[index]
        return space

    def part(self, indices: Sequence[int]) -> "Space":
        """The space of a few of these points."""
        columns = {index: gather(column, indices) for index, column in self.columns.items()}
        return Space(self.productions, columns, len(indices))

    def function(self, production: Production) -> Operator:
        """From the children's functions to the production's."""
        if production not in self.functions:
            self.functions[production] = self._compile(production)
        return self.functions[production]

    def node(self, production: Production, children: Sequence[Node]) -> Node:
        size, mask = production.cost, production.inputs
        for child, weight in zip(children, production.weights, strict=True):
            size, mask = size + weight * child.size, mask | child.inputs
        bits = self.function(production)(*[child.bits for child in children])
        return Node(bits, size, mask, production, tuple(children))

    def rebuilt(self, root: Node) -> Node:
        """A derivation from another space, evaluated in this one."""
        new: dict[int, Node] = {}
        stack = [root]
        while stack:
            if pending := [child for child in stack[-1].children if id(child) not in new]:
                stack += pending
            else:
                node = stack.pop()
                new[id(node)] = self.node(
                    node.production, [new[id(child)] for child in node.children]
                )
        return new[id(root)]

    def residual(
        self, production: Production, others: Sequence[int], place: int, goal: Goal
    ) -> Goal | None:
        """What is left for the child at `place`, given the functions of the other children."""
        function, (ones, zeros) = self.function(production), goal
        care, before, after = ones | zeros, others[:place], others[place:]
        must_be_one = function(*before, 0, *after) & care ^ ones
        must_be_zero = function(*before, self.full, *after) & care ^ ones
        return None if must_be_one & must_be_zero else (must_be_one, must_be_zero)

    def lightest(self, points: int) -> int:
        """The place of a point with the fewest 1s. Such points, being close, tell the most."""
        for plane in reversed(self._weights):
            points = points & ~plane or points
        return lowest_one(points)

    @cached_property
    def _weights(self) -> list[int]:
        return bitsets.sum_planes(list(self.columns.values()), [1] * len(self.columns))

    def essential(self, ones: int, zeros: int, known: int = 0) -> int:
        """`known`, and the inputs that alone tell some 1 from some 0."""
        for index, (shift, low) in self.axes.items():
            if not known >> index & 1 and (ones >> shift & zeros | zeros >> shift & ones) & low:
                known |= 1 << index
        return known

    def spread(self, points: int, mask: int) -> int:
        """All points that differ from one of these only in the inputs of `mask`."""
        while mask:
            shift, low = self.axes[mask.bit_length() - 1]
            mask ^= 1 << mask.bit_length() - 1
            points = (points | points >> shift) & low
            points |= points << shift
        return points

    def where(self, mask: int, value: bool) -> int:
        """The points at which all the inputs of `mask` have that value."""
        points = self.full
        for index in ones_of(mask):
            points &= self.columns[index] if value else self.axes[index][1]
        return points

    def _compile(self, production: Production) -> Operator:
        full = self.full
        common: dict[tuple[int, int | None], Operator] = {
            (1, 0b10): lambda a: a,
            (1, 0b01): lambda a: a ^ full,
            (2, 0b1000): operator.and_,
            (2, 0b1110): operator.or_,
            (2, 0b0110): operator.xor,
            (2, 0b1001): lambda a, b: a ^ b ^ full,
            (2, 0b0111): lambda a, b: a & b ^ full,
            (2, 0b0001): lambda a, b: (a | b) ^ full,
            (3, 0b11011000): lambda a, b, c: a & (b ^ c) ^ c,
        }
        if (len(production.holes), production.table) in common:
            return common[len(production.holes), production.table]
        if production.table is not None:
            return _tabulated(_monomials(production.table, len(production.holes)), full)
        assert production.formula is not None
        roots = [production.formula]
        fixed = {self.productions.inputs[i]: self.columns[i] for i in ones_of(production.inputs)}
        names = [hole_name(index) for index in range(len(production.holes))]
        return lambda *args: bitsets.evaluate(
            roots, fixed | dict(zip(names, args, strict=True)), full
        )[0]


def gather(points: int, indices: Iterable[int]) -> int:
    """Bit i of the result is bit indices[i] of `points`."""
    return sum((points >> index & 1) << place for place, index in enumerate(indices))


def _monomials(table: int, arity: int) -> list[list[int]]:
    """The algebraic normal form: the children of each product in an exclusive or."""
    for position, column in enumerate(reversed(bitsets.cube_columns(arity))):
        table ^= table << (1 << position) & column
    return [list(ones_of(monomial)) for monomial in ones_of(table)]


def _tabulated(monomials: Sequence[Sequence[int]], full: int) -> Operator:
    def function(*args: int) -> int:
        total = 0
        for monomial in monomials:
            term = full
            for child in monomial:
                term &= args[child]
            total ^= term
        return total

    return function
