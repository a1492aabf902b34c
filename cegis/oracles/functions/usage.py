"""Signs in a function's code that a parameter without an annotation is no bool."""

import dis
import inspect
from collections.abc import Callable, Collection, Iterator
from types import CodeType
from typing import Any

_COMPARISONS = ("COMPARE_OP", "CONTAINS_OP")


def compared_with_others(function: Callable[..., object], names: Collection[str]) -> str | None:
    """One of these parameters that meets a constant which is no bit, as in `age >= 18`."""
    inner = _plain(function)
    if inner is None:
        return None
    for code in _codes(inner.__code__):
        steps = [s for s in dis.get_instructions(code) if s.opname not in ("SWAP", "COPY")]
        for one, other, operation in zip(steps, steps[1:], steps[2:], strict=False):
            if operation.opname not in _COMPARISONS and operation.argrepr not in ("%", "//", ">>"):
                continue
            for name, operand in ((one, other), (other, one)):
                is_parameter = name.opname.startswith(("LOAD_FAST", "LOAD_DEREF"))
                if is_parameter and name.argval in names and _is_no_bit(_loaded(operand, inner)):
                    return str(name.argval)
    return None


def is_used_beside_constants(function: Callable[..., object], name: str) -> bool:
    """Whether the code reads the parameter, and knows other constants or calls other code."""
    inner = _plain(function)
    if inner is None:
        return False
    steps = [step for code in _codes(inner.__code__) for step in dis.get_instructions(code)]
    is_read = any(step.opname.startswith("LOAD") and name in _names(step) for step in steps)
    loaded = [_loaded(step, inner) for step in steps]
    return is_read and any(_is_no_bit(value) or inspect.isfunction(value) for value in loaded)


def _plain(function: Callable[..., object]) -> Any:
    inner = inspect.unwrap(getattr(function, "func", function))
    inner = getattr(inner, "__func__", inner)
    return inner if inspect.isfunction(inner) else None


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _names(step: dis.Instruction) -> tuple[Any, ...]:
    """Newer versions of Python load two variables in one step."""
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _loaded(step: dis.Instruction, function: Any) -> Any:
    """The constant, or the value of the outer variable, that the step loads; or else False."""
    if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return step.argval
    if step.opname == "LOAD_GLOBAL":
        return function.__globals__.get(step.argval, False)
    if step.opname == "LOAD_DEREF":
        return inspect.getclosurevars(function).nonlocals.get(step.argval, False)
    return False


def _is_no_bit(value: Any) -> bool:
    if isinstance(value, tuple | list | set | frozenset | range):
        return any(map(_is_no_bit, value))
    return isinstance(value, str | int | float) and value not in (0, 1)
