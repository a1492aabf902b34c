"""A finite class of concepts. A set of concepts, like a set of points, is an integer's bits."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from attrs import frozen

from cegis.learning.concepts.domain import Domain, TooLarge
from cegis.logic.bitsets import row_columns
from cegis.logic.points import ones_of, to_bits
from cegis.logic.programs import Program
from cegis.runtime.errors import InputError, close_match
from cegis.solvers.table import Table

MAX_CONCEPTS = 20_000  # a set of concepts is one integer, and each reply of a game holds one


@frozen(repr=False)
class ConceptClass:
    """Distinct truth tables over a domain: bit i of a table is the label of point i."""

    domain: Domain
    tables: tuple[int, ...]
    names: tuple[str, ...]

    @classmethod
    def of_tables(
        cls, domain: Domain, tables: Iterable[int], names: Mapping[int, str] | None = None
    ) -> "ConceptClass":
        """Duplicates are merged. A concept without a name is called by its labels."""
        distinct: dict[int, None] = {}
        for table in tables:
            distinct[table] = None
            if len(distinct) > MAX_CONCEPTS:
                raise TooLarge(f"the class has more than {MAX_CONCEPTS:,} concepts, the limit")
        if not distinct:
            raise InputError("a class needs at least one concept")
        called = [(names or {}).get(t) or to_bits(t, len(domain))[::-1] for t in distinct]
        return cls(domain, tuple(distinct), tuple(called))

    @classmethod
    def of_labels(cls, concepts: Sequence[str], domain: Domain | None = None) -> "ConceptClass":
        """Each string gives one concept's labels. By default the points are 0, 1, ... on a line."""
        domain = domain or Domain.grid(len(concepts[0]) if concepts else 1)
        for labels in concepts:
            if not labels or len(labels) != len(domain) or labels.strip("01"):
                raise InputError(f"a concept must be {len(domain)} bits; got {labels!r}")
        return cls.of_tables(domain, (int(labels[::-1], 2) for labels in concepts))

    @classmethod
    def of_programs(cls, programs: Sequence[Program]) -> "ConceptClass":
        """The functions that some programs over the same inputs compute."""
        if len({program.inputs for program in programs}) != 1:
            raise InputError("a class needs one or more programs, all over the same inputs")
        domain, table = Domain.cube(programs[0].inputs), Table(programs[0].inputs)
        names = {table.bits(program.formula): str(program) for program in programs}
        return cls.of_tables(domain, names, names)

    def __len__(self) -> int:
        return len(self.tables)

    def __repr__(self) -> str:
        return f"<ConceptClass: {len(self)} concepts on {len(self.domain)} points>"

    @property
    def everything(self) -> int:
        """The set of all the concepts."""
        return (1 << len(self)) - 1

    @cached_property
    def labelling(self) -> tuple[tuple[int, int], ...]:
        """For each point, the concepts that label it 0 and those that label it 1."""
        columns = reversed(row_columns(self.tables, len(self.domain)))
        return tuple((self.everything ^ ones, ones) for ones in columns)

    def label(self, concept: int, point: int) -> bool:
        """What the concept says of the point. Both are given by index."""
        return bool(self.tables[concept] >> point & 1)

    def find(self, name: str) -> int:
        """A concept's index, from its name or its labels."""
        if name in self.names:
            return self.names.index(name)
        is_table = len(name) == len(self.domain) and not name.strip("01")
        if is_table and int(name[::-1], 2) in self.tables:
            return self.tables.index(int(name[::-1], 2))
        raise InputError(f"the class has no concept {name!r}{close_match(name, self.names)}")

    def are_close(self, concepts: int, epsilon: float) -> bool:
        """Whether any two of these concepts differ on at most an epsilon share of the points."""
        if not epsilon:
            return concepts & (concepts - 1) == 0
        allowed = int(epsilon * len(self.domain) + 1e-9)
        tables = [self.tables[index] for index in ones_of(concepts)]
        return all((a ^ b).bit_count() <= allowed for i, a in enumerate(tables) for b in tables[:i])
