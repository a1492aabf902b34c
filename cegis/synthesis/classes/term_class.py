"""What DNFs, CNFs and decision lists share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import combinations, product

from cegis.core.program_class import ProgramClass
from cegis.logic.points import Cube
from cegis.logic.programs import Program
from cegis.runtime.errors import InputError
from cegis.solvers.table import Table

_MAX_LISTED_INPUTS = 10  # above it, even single terms are too many to tell apart by their tables


class TermClass(ProgramClass, ABC):
    """Programs that are made of terms, and cost either their size or their literals."""

    width: int | None
    counts_literals: bool

    def cost(self, program: Program) -> int:
        return program.literals if self.counts_literals else program.size

    @property
    def max_cost(self) -> int | None:
        if self.max_size is None or not self.counts_literals:
            return self.max_size
        return self.max_size * len(self.inputs)

    @abstractmethod
    def extended(self, program: Program | None, term: Cube) -> list[Program]:
        """The programs with this term in front; for None, those without any term."""

    def members(self) -> Iterator[Program]:
        """One program for each function, by breadth-first search, so each is a smallest one."""
        size = len(self.inputs)
        if size > _MAX_LISTED_INPUTS:
            raise InputError(f"a class is listed over at most {_MAX_LISTED_INPUTS} inputs")
        terms = [
            Cube(sum(bits), sum(signs))
            for width in range(1 + (size if self.width is None else self.width))
            for bits in combinations([1 << position for position in range(size)], width)
            for signs in product(*((bit, 0) for bit in bits))
        ]
        table, seen = Table(self.inputs), set[int]()
        level, depth = iter(self.extended(None, terms[0])), 0
        while self.max_size is None or depth <= self.max_size:
            fresh = []
            for program in level:
                if (bits := table.bits(program.formula)) not in seen:
                    seen.add(bits)
                    fresh.append(program)
                    yield program
            if not fresh:
                return
            level = (new for old in fresh for term in terms for new in self.extended(old, term))
            depth += 1
