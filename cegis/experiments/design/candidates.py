"""The functions that a target could be, where they are few enough to list."""

import pickle
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from attrs import field, frozen

from cegis import learning
from cegis.experiments.design.families import Listed
from cegis.experiments.design.family import Family, as_program
from cegis.learning.bounds import PROGRAM_CLASSES
from cegis.learning.concepts.concept_class import MAX_CONCEPTS, ConceptClass
from cegis.logic.programs import Program
from cegis.solvers.table import Table

MAX_LISTED_INPUTS = 10
_MAX_UNBOUNDED_INPUTS = 3  # four inputs have 65,536 functions


@frozen
class Candidates:
    """A family, or else a bounded program class. Cheap to make and to send; listing works."""

    inputs: tuple[str, ...]
    packed_family: bytes = field(default=b"", repr=False)
    program_class: str = "dnf"
    width: int | None = None
    max_size: int | None = None

    def listed(self) -> ConceptClass | None:
        return _listed(self) if 1 <= len(self.inputs) <= MAX_LISTED_INPUTS else None

    def members(self) -> list[Program] | None:
        """A family's programs, or None if they are too many."""
        return _members(self)


@lru_cache(maxsize=2)
def _members(candidates: Candidates) -> list[Program] | None:
    inputs = candidates.inputs
    family: Family = pickle.loads(candidates.packed_family)
    if isinstance(family, Listed) and candidates.listed() is None:
        return None
    found = list(islice(family.members(inputs), MAX_CONCEPTS + 1))
    return [as_program(m, family, inputs) for m in found] if len(found) <= MAX_CONCEPTS else None


@lru_cache(maxsize=8)
def _listed(candidates: Candidates) -> ConceptClass | None:
    with suppress(learning.TooLarge):
        tables_of = _family_tables if candidates.packed_family else _class_tables
        if tables := tables_of(candidates):
            return ConceptClass.of_tables(learning.Domain.cube(candidates.inputs), tables)
    return None


def _family_tables(candidates: Candidates) -> tuple[int, ...]:
    if isinstance(family := pickle.loads(candidates.packed_family), Listed):
        return family.tables(len(candidates.inputs))
    table = Table(candidates.inputs)
    return tuple(table.bits(member.formula) for member in candidates.members() or ())


def _class_tables(candidates: Candidates) -> tuple[int, ...]:
    kind, width, most = candidates.program_class, candidates.width, candidates.max_size
    size = len(candidates.inputs)
    everywhere = (1 << (1 << size)) - 1
    if width is None and most is None and kind in PROGRAM_CLASSES:
        return tuple(range(everywhere + 1)) if size <= _MAX_UNBOUNDED_INPUTS else ()
    if kind not in ("dnf", "cnf") or 0 in (width, most):
        return ()
    unions = learning.concept_class("dnf", size, s=most or 1 << size, z=width or size, zero=1)
    tables = (*unions.tables, everywhere)
    return tables if kind == "dnf" else tuple(table ^ everywhere for table in tables)
