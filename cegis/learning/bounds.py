"""PAC sample sizes and error bounds. Each holds with probability 1 - delta over random examples."""

import math

from cegis.runtime.errors import InputError

PROGRAM_CLASSES = ("dnf", "cnf", "dl")


def sample_size(
    epsilon: float, delta: float, *, concepts: int | None = None, vc_dimension: int | None = None
) -> int:
    """Examples after which any consistent member of the class errs on at most an epsilon share.

    Give the number of `concepts` or the `vc_dimension` (Blumer et al., 1989).
    """
    _check(concepts, vc_dimension, epsilon=epsilon, delta=delta)
    if concepts is not None:
        return math.ceil((math.log(concepts) - math.log(delta)) / epsilon)
    by_dimension = 8 * (vc_dimension or 0) * math.log2(13 / epsilon)
    return math.ceil(max(4 * math.log2(2 / delta), by_dimension) / epsilon)


def error_bound(
    training_error: float,
    examples: int,
    delta: float,
    *,
    concepts: int | None = None,
    vc_dimension: int | None = None,
) -> float:
    """An upper bound on the true error of every member of the class. From 1 up it says nothing."""
    _check(concepts, vc_dimension, delta=delta)
    if examples < 1 or not 0 <= training_error <= 1:
        raise InputError("a bound needs at least one example, and a training error from 0 to 1")
    if concepts is not None:
        return training_error + math.sqrt((math.log(2 * concepts) - math.log(delta)) / 2 / examples)
    dimension = min(vc_dimension or 0, examples)
    growth = dimension * (math.log(2 * examples / dimension) + 1) if dimension else 0
    return training_error + math.sqrt((growth + math.log(4 / delta)) / examples)


def count_programs(program_class: str, inputs: int, size: int, width: int | None = None) -> int:
    """At least as many as the functions with at most `size` terms, clauses or rules."""
    terms = 3**inputs
    if width is not None and width < inputs:
        terms = sum(math.comb(inputs, literals) << literals for literals in range(width + 1))
    if program_class == "dl":  # a shorter list is padded with rules that repeat its default
        return int(2 * (2 * terms) ** size)
    return sum(math.comb(terms, count) for count in range(size + 1))


def check_class(program_class: str, width: int | None, max_size: int | None) -> None:
    if program_class not in PROGRAM_CLASSES:
        raise InputError(f"the class must be dnf, cnf or dl, not {program_class!r}")
    if min(width or 0, max_size or 0) < 0:
        raise InputError("a width or a size must be 0 or more")


def _check(concepts: int | None, vc_dimension: int | None, **shares: float) -> None:
    if (concepts is None) == (vc_dimension is None):
        raise InputError("give either the number of concepts or the VC dimension")
    if (concepts is not None and concepts < 1) or (vc_dimension or 0) < 0:
        raise InputError("a class has at least one concept, and a VC dimension of 0 or more")
    for name, share in shares.items():
        if not 0 < share < 1:
            raise InputError(f"{name} must lie between 0 and 1, not {share}")
