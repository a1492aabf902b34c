"""What the minimiser is given, and what it answers."""

from attrs import frozen

from cegis.logic.formula import Formula
from cegis.logic.points import Cube


@frozen
class Target:
    """An accepted DNF. Within `care`, the function is 1 on these terms and 0 off them."""

    care: Formula
    terms: tuple[Cube, ...]


@frozen
class Covers:
    terms: tuple[tuple[Cube, ...], ...]  # by target
    lower_bound: int  # proved, on the primary cost
    minimal: bool  # the primary cost is proved least
