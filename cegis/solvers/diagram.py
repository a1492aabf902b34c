"""Sets of points as binary decision diagrams (Bryant 1986), with the first input at the root.

A box, a prefix in binary order and a ball each take few nodes, at any width. A `Diagram` can stand
where a `Table` does: its sets have `&`, `|`, `^`, a truth value and `bit_count`, as integers do.
"""

import os
from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_, or_, xor
from typing import Any, Protocol, Self
from weakref import WeakKeyDictionary

from cegis.logic.formula import Formula, expand, walk
from cegis.logic.points import EVERYWHERE, Cube
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.solvers.engine import Engine

MAX_NODES = 1 << 23  # some 300 MB, taken only as it is used
MAX_INPUTS = 2500  # the library recurses along them, and a thread's stack may have only 512 KiB
_CACHE_ENTRIES = 1 << 18  # of operations; a larger cache costs each small run its start
_SLACK_NODES = 300_000
_MAX_SUM_NODES = 100_000  # a weighted sum doubles with each term, and one step cannot be stopped


class TooManyNodes(Stopped):
    def __init__(self, cause: str = "needs too many nodes") -> None:
        super().__init__(f"a decision diagram {cause}")


class Bits(Protocol):
    """A set of a `Space`: an int for a table, and `Nodes` for a diagram."""

    def __and__(self, other: Any, /) -> Self: ...
    def __or__(self, other: Any, /) -> Self: ...
    def __xor__(self, other: Any, /) -> Self: ...
    def bit_count(self) -> int: ...


class Space(Protocol):
    """What a `Table` and a `Diagram` have in common. `full ^ full` is the empty set."""

    budget: Budget
    full: Any

    def bits(self, *sets: Formula) -> Any: ...
    def single(self, point: int) -> Any: ...
    def lowest(self, bits: Any) -> int | None: ...
    def tidy(self) -> None: ...


class Nodes:
    __slots__ = ("root",)

    def __init__(self, root: Any) -> None:
        self.root = root

    def _with(self, other: "Nodes", operation: Callable[[Any, Any], Any]) -> "Nodes":
        try:
            return Nodes(operation(self.root, other.root))
        except MemoryError:
            self.root.manager.gc()
        try:
            return Nodes(operation(self.root, other.root))
        except MemoryError:
            raise TooManyNodes from None

    def __and__(self, other: "Nodes") -> "Nodes":
        return self._with(other, and_)

    def __or__(self, other: "Nodes") -> "Nodes":
        return self._with(other, or_)

    def __xor__(self, other: "Nodes") -> "Nodes":
        return self._with(other, xor)

    def __bool__(self) -> bool:
        return bool(self.root.satisfiable())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Nodes) and self.root == other.root

    def __hash__(self) -> int:
        return hash(self.root)

    @property
    def size(self) -> int:
        """In nodes, on which the time of an operation depends."""
        return int(self.root.node_count())

    def bit_count(self) -> int:
        return int(self.root.sat_count(self.root.manager.num_vars()))


class Diagram(Engine):
    def __init__(
        self, inputs: Sequence[str], budget: Budget = UNLIMITED, max_nodes: int = MAX_NODES
    ) -> None:
        super().__init__(inputs, budget)
        if self.size > MAX_INPUTS:
            raise TooManyNodes(f"takes at most {MAX_INPUTS:,} bits")
        # Each manager would otherwise reserve 1 GiB of address space for its thread.
        os.environ.setdefault("OXIDD_STACK_SIZE", str(16 << 20))
        from oxidd.bdd import BDDManager

        manager = BDDManager(max_nodes, _CACHE_ENTRIES, 1)
        self.full, self.empty = Nodes(manager.true()), Nodes(manager.false())
        self.columns = [Nodes(manager.var(index)) for index in manager.add_vars(self.size)]
        self._live = 0
        self._negated = [column ^ self.full for column in self.columns]
        self._column_of = dict(zip(self.inputs, self.columns, strict=True))
        self._sets: WeakKeyDictionary[Formula, Nodes] = WeakKeyDictionary()

    def bits(self, *sets: Formula) -> Nodes:
        """The intersection of the sets."""
        known = self._sets
        for node in walk(sets, known):
            self.budget.check()
            known[node] = self._apply(node, [known[arg] for arg in node.args])
        return reduce(and_, [known[formula] for formula in sets] or [self.full])

    def _apply(self, node: Formula, args: list[Nodes]) -> Nodes:
        match node.op:
            case "var":
                return self._column_of[node.data]
            case "const":
                return self.full if node.data else self.empty
            case "not":
                return args[0] ^ self.full
            case "cover":
                return self.bits(expand(node))
            case "at_most":
                return self._at_most(args, *node.data)
        # From the last input up, so that each step only adds to the top of the diagram.
        return reduce({"and": and_, "or": or_, "xor": xor}[node.op], reversed(args))

    def _at_most(self, args: list[Nodes], weights: Sequence[int], bound: int) -> Nodes:
        digits = [self.empty] * sum(weights).bit_length()
        for arg, weight in zip(reversed(args), reversed(weights), strict=True):
            self.budget.check()
            if weight > 1 and sum(digit.size for digit in digits) > _MAX_SUM_NODES:
                raise TooManyNodes
            carry = self.empty
            for place, digit in enumerate(digits):
                added = arg if weight >> place & 1 else self.empty
                digits[place] = digit ^ added ^ carry
                carry = digit & added | (digit ^ added) & carry
        above = self.empty
        for place, digit in enumerate(digits):
            above = digit & above if bound >> place & 1 else digit | above
        return above ^ self.full

    def cube(self, cube: Cube) -> Nodes:
        literals = (
            (self.columns if one else self._negated)[i] for i, one in cube.literals(self.size)
        )
        return reduce(and_, reversed(list(literals)), self.full)

    def single(self, point: int) -> Nodes:
        return self.cube(Cube.of_point(point, self.size))

    def lowest(self, bits: Nodes, wanted: int = 0) -> int | None:
        """The first point in binary order, after flipping the bits that `wanted` has."""
        if not bits:
            return None
        point, root, last = wanted, bits.root, self.size - 1
        while (halves := root.cofactors()) is not None:  # for 1, and for 0
            bit = 1 << (last - root.node_var())
            side = not wanted & bit
            if not halves[side].satisfiable():
                point, side = point ^ bit, not side
            root = halves[side]
        return point

    def tidy(self) -> None:
        """Dead nodes would stay until there is no room, and they slow every operation."""
        manager = self.full.root.manager
        if manager.num_inner_nodes() > 2 * self._live + _SLACK_NODES:
            manager.gc()
            self._live = manager.num_inner_nodes()

    def find(self, *sets: Formula, fixed: Cube = EVERYWHERE) -> int | None:
        return self.lowest(self.bits(*sets) & self.cube(fixed))
