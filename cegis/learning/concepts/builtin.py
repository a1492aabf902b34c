"""The built-in concept classes."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations, combinations_with_replacement, product

from cegis.learning.concepts.concept_class import MAX_CONCEPTS, ConceptClass
from cegis.learning.concepts.domain import Domain, TooLarge
from cegis.logic.bitsets import cube_bits, cube_columns
from cegis.logic.points import Cube
from cegis.runtime.errors import InputError, check_name

Listing = tuple[Domain, Iterable[int]]


def concept_class(name: str, /, m: int | None = None, **parameters: int) -> ConceptClass:
    """A built-in class over `m` variables or dimensions, such as `("mdnf", 3, s=2, z=2)`."""
    check_name("class", name, CLASSES)
    accepted = inspect.signature(_CLASSES[name]).parameters
    given = parameters if m is None else {"m": m, **parameters}
    for key, value in given.items():
        if key not in accepted:
            raise InputError(f"{name} has no parameter {key!r}; it takes {', '.join(accepted)}")
        if key in ("zero", "empty") and value not in (0, 1):
            raise InputError(f"{key} must be 0 or 1, not {value!r}")
        least = 0 if key in ("zero", "empty", "k") else 1
        if not isinstance(value, int) or value < least:
            raise InputError(f"{key} must be a whole number from {least}, not {value!r}")
    for key, parameter in accepted.items():
        if key not in given and parameter.default is parameter.empty:
            raise InputError(f"{name} needs the parameter {key}")
    return ConceptClass.of_tables(*_CLASSES[name](**given))


def _complement(table: int, m: int) -> int:
    return table ^ ((1 << (1 << m)) - 1)


def _terms(m: int, widths: Iterable[int], *, monotone: bool) -> Iterator[int]:
    for width in widths:
        for bits in combinations([1 << bit for bit in reversed(range(m))], width):
            for values in product(*[(bit,) if monotone else (bit, 0) for bit in bits]):
                yield cube_bits(Cube(sum(bits), sum(values)), m)


def _monotone_monomials(m: int) -> Listing:
    return Domain.cube(m), _terms(m, range(m + 1), monotone=True)


def _example4(m: int) -> Listing:
    domain = Domain.cube(m + 1)
    extra = cube_columns(m + 1)[-1]
    return domain, (cube_bits(Cube(s << 1, s << 1), m + 1) ^ extra for s in range(1 << m))


def _monomials(m: int, zero: int = 0) -> Listing:
    return Domain.cube(m), chain(_terms(m, range(m + 1), monotone=False), [0] * zero)


def _with_complements(listing: Listing, m: int) -> Listing:
    return listing[0], (t for table in listing[1] for t in (table, _complement(table, m)))


def _parities(m: int) -> Listing:
    domain, tables = Domain.cube(m), [0]
    for column in reversed(cube_columns(m)):
        tables += [table ^ column for table in tables]
    return domain, tables


def _singletons(m: int) -> Listing:
    domain = Domain.cube(m)
    return domain, (1 << point for point in range(len(domain)))


def _example7(m: int = 1) -> Listing:
    if m != 1:
        raise InputError("example7 lies on a line, so m must be 1")
    return Domain.grid(3), (0b101, 0b100, 0b110, 0b010)


def _decision_lists(m: int, k: int | None = None) -> Listing:
    domain, columns = Domain.cube(m), cube_columns(m)

    def tables() -> Iterator[int]:
        # Lists grow at the front. A state is (table, variables used, first bit, changes of bit).
        level = {(0, 0, 0, 0), (_complement(0, m), 0, 1, 0)}
        yield from sorted(state[0] for state in level)
        while level:
            shorter, level = sorted(level), set()
            for (rest, used, first, changes), index, bit in product(shorter, range(m), (0, 1)):
                count = 0 if k is None else changes + (bit != first)
                if not used >> index & 1 and count <= (k or 0):
                    for fires in (columns[index], _complement(columns[index], m)):
                        table = rest | fires if bit else rest & ~fires
                        if table != rest:
                            level.add((table, used | 1 << index, bit, count))
                            yield table

    return domain, tables()


def _unions(m: int, s: int, z: int, zero: int, *, monotone: bool) -> Listing:
    domain = Domain.cube(m)

    def tables() -> Iterator[int]:
        terms: list[int] = []
        for term in _terms(m, range(1, min(z, m) + 1), monotone=monotone):
            terms.append(term)
            yield term
        seen, level = set(terms), terms
        for _ in range(min(s, len(domain)) - 1):
            shorter, level = level, []
            for table in (union | term for union in shorter for term in terms):
                if table not in seen:
                    seen.add(table)
                    level.append(table)
                    yield table

    return domain, chain(tables(), [0] * zero)


def _thresholds(n: int, m: int = 1, empty: int = 0) -> Listing:
    if m != 1:
        raise InputError("thresholds lie on a line, so m must be 1")
    return Domain.grid(n), ((1 << count) - 1 for count in range(1 - empty, n + 1))


def _rectangles(g: int, m: int = 2, empty: int = 0) -> Listing:
    domain = Domain.grid(g, m)
    if (g * (g + 1) // 2) ** m > MAX_CONCEPTS:
        raise TooLarge(f"the class has more than {MAX_CONCEPTS:,} concepts, the limit")
    tables = [1]
    for axis in range(m):
        tables = [
            sum(table << at * g**axis for at in range(low, high + 1))
            for low, high in combinations_with_replacement(range(g), 2)
            for table in tables
        ]
    return domain, tables + [0] * empty


_CLASSES: dict[str, Callable[..., Listing]] = {
    "monotone_monomials": _monotone_monomials,
    "monomials": _monomials,
    "monomials_or_clauses": lambda m: _with_complements(_monomials(m), m),
    "parities": _parities,
    "affine_parities": lambda m: _with_complements(_parities(m), m),
    "singletons": _singletons,
    "decision_lists": _decision_lists,
    "mdnf": lambda m, s, z, zero=0: _unions(m, s, z, zero, monotone=True),
    "dnf": lambda m, s, z, zero=0: _unions(m, s, z, zero, monotone=False),
    "thresholds": _thresholds,
    "rectangles": _rectangles,
    "example4": _example4,
    "example7": _example7,
}
CLASSES = tuple(_CLASSES)
