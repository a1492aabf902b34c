"""Distances between points, as weighted counts of formulas that hold."""

from functools import lru_cache
from typing import NamedTuple

from cegis.logic import words
from cegis.logic.bitsets import evaluate
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, Formula, any_of, at_most
from cegis.logic.points import to_values
from cegis.logic.types import BOOL, Bus, Float
from cegis.runtime.errors import InputError
from cegis.solvers.engine import flipped_inputs


class Metric(NamedTuple):
    """The distance of a point is the weight of the `parts` that hold there, over `unit`."""

    inputs: tuple[str, ...]
    parts: tuple[Formula, ...]
    weights: tuple[int, ...]
    unit: int = 1

    def within(self, steps: int) -> Formula:
        """A part that is too heavy by itself is left out of the sum, which keeps that short."""
        if max(self.weights, default=1) == 1:
            return at_most(steps, self.parts, self.weights)
        light = [weight if weight <= steps else 0 for weight in self.weights]
        weighed = zip(self.parts, self.weights, strict=True)
        heavy = [part for part, weight in weighed if weight > steps]
        return ~any_of(heavy) & at_most(steps, self.parts, light)

    def steps(self, point: int) -> int:
        values = evaluate(self.parts, to_values(point, self.inputs))
        return sum(weight for weight, holds in zip(self.weights, values, strict=True) if holds)


@lru_cache(maxsize=16)  # so that an engine meets the same formulas again
def field_metric(
    signature: Signature, anchor: int, weights: tuple[int, ...], absolute: bool
) -> Metric:
    """A field that differs counts 1, and a bus its bits. If `absolute`, a number counts how far."""
    decimals = max(map(_decimals, signature), default=0) if absolute else 0
    unit = 10**decimals
    parts: list[tuple[Formula, int]] = []
    for field, code, weight in zip(signature, signature.codes(anchor), weights, strict=True):
        flips = flipped_inputs(field.variables, code)
        if isinstance(field.type, Bus) or field.type == BOOL:
            parts += [(flip, weight * unit) for flip in flips]
        elif absolute and isinstance(field.type, Float):
            raise InputError(f"here l1 needs a range for `{field}`; declare one, as in 0.0..99.9")
        elif absolute and field.type.is_ordered:
            step = weight * unit // 10 ** _decimals(field)
            parts += [(bit, step << place) for place, bit in enumerate(_gap(field, code))]
        else:
            parts.append((any_of(flips), weight * unit))
    formulas = tuple(formula for formula, _ in parts)
    return Metric(signature.bits, formulas, tuple(weight for _, weight in parts), unit)


def _decimals(field: Field) -> int:
    return getattr(field.type, "scale", 0)


def _gap(field: Field, code: int) -> tuple[Formula, ...]:
    """The bits of the field's distance from the code, the lowest first."""
    width = field.type.width
    gap = words.Integer((*field.variables[::-1], FALSE), 0, (1 << width) - 1)
    if code:
        difference = words.OPERATIONS["-"](gap, words.integer(code))
        gap = words.OPERATIONS["abs"](difference)
    return tuple(gap.bits[:width])
