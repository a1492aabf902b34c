"""Branch on formulas, and merge the branches again."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from cegis.formats.functions.atoms import Atoms
from cegis.formats.functions.values import (
    UNBOUND,
    Frame,
    Place,
    Scope,
    Thrown,
    Unsupported,
    Value,
    lifted,
    merged,
    refusal,
)
from cegis.formats.limits import MAX_FUNCTION_STEPS
from cegis.logic.formula import FALSE, TRUE, Formula, all_of, any_of
from cegis.runtime.errors import InputError

Action = Callable[[], Any]  # gives a `Value`, or one option
_MISSING = lifted(UNBOUND)


class Ended(Exception):
    """No input gets past this point."""


class Exit(NamedTuple):
    """The inputs that leave a block in one way."""

    path: Formula
    variables: Mapping[str, Value]
    result: Any = None  # the value returned, the class raised, or why the code is refused
    places: tuple[Place, ...] = ()  # the statement, and then the calls that led to it

    def as_refusal(self) -> InputError:
        return refusal(self.result, self.places[0])


class _Arm(NamedTuple):
    guard: Formula  # tells it from the other arms
    end: Exit | None
    is_whole: bool  # whether all inputs that went in came out


class Paths:
    """`path` holds the inputs that reach the code which is being read."""

    def __init__(self, scope: Scope) -> None:
        self.atoms, self.frame = Atoms(), Frame(scope)
        self.path, self.line = TRUE, 1
        self.raised: list[Exit] = []
        self.refused: list[Exit] = []
        self._steps = 0

    @property
    def place(self) -> Place:
        return self.frame.scope.place(self.line)

    @property
    def failures(self) -> int:
        """While this stays the same, no input has been lost to an exception or a refusal."""
        return len(self.raised) + len(self.refused)

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_FUNCTION_STEPS:
            cause = (
                "with its loops unrolled and its calls inlined, the function takes more than "
                f"{MAX_FUNCTION_STEPS:,} steps, which is the limit"
            )
            raise self.place.error(cause)

    def here(self, result: Any = None) -> Exit:
        return Exit(self.path, self.frame.variables, result, (self.place,))

    def attempt(self, action: Action) -> Exit | None:
        """Where and with what value the action ends, if some input gets through it."""
        line = self.line
        try:
            value = lifted(action())
            return Exit(self.path, self.frame.variables, value)
        except Thrown as thrown:
            self.raised.append(self.here(thrown.args[0]))
        except Unsupported as error:
            place = error.place or self.place
            self.refused.append(Exit(self.path, self.frame.variables, str(error), (place,)))
        except Ended:
            pass
        finally:
            self.line = line
        return None

    def throw_if(self, condition: Formula, exception: type[BaseException]) -> None:
        if (path := self.path & condition) is not FALSE:
            self.raised.append(self.here(exception)._replace(path=path))
            self.narrow(~condition)

    def narrow(self, condition: Formula) -> None:
        self.path &= condition
        if self.path is FALSE:
            raise Ended

    def apply(self, operation: Callable[..., Any], *values: Value) -> Value:
        """The operation on each combination of the values' options."""
        count = math.prod(len(value.options) for value in values)
        if count == 1:
            return lifted(operation(*(value.options[0][1] for value in values)))
        self.spend(count)
        start, variables, arms = self.path, self.frame.variables, []
        for options in product(*(value.options for value in values)):
            guard = all_of(where for where, _ in options)
            action = partial(operation, *(item for _, item in options))
            arms.append(self._arm(guard, start & guard, variables, action))
        return self._merge(start, arms)

    def first(self, choices: Iterable[tuple[Callable[[], Formula], Action]]) -> Value:
        """An `if` with its `elif`s. The last test must always hold."""
        start, untaken, arms = self.path, TRUE, []
        for test, action in choices:
            before = self.path
            tested = self.attempt(test)
            if tested is None or tested.path is not before:
                arms.append(_Arm(FALSE, None, False))
            if tested is None:
                break
            condition = tested.result.options[0][1]
            entry = tested.path & condition
            arms.append(self._arm(untaken & condition, entry, tested.variables, action))
            self.path, self.frame.variables = tested.path & ~condition, tested.variables
            untaken &= ~condition
            if self.path is FALSE:
                break
        return self._merge(start, arms)

    def either(self, condition: Formula, then: Action, otherwise: Action) -> Value:
        return self.first([(lambda: condition, then), (lambda: TRUE, otherwise)])

    def join(self, exits: Sequence[Exit | None]) -> None:
        """Go on with the inputs of all these exits."""
        ends = [(end.path, end) for end in exits if end is not None]
        if not ends:
            raise Ended
        self.path = any_of(path for path, _ in ends)
        self.frame.variables = self._merged_variables(ends)

    def _arm(
        self, guard: Formula, entry: Formula, variables: Mapping[str, Value], action: Action
    ) -> _Arm:
        if entry is FALSE:
            return _Arm(guard, None, True)
        self.path, self.frame.variables = entry, variables
        end = self.attempt(action)
        return _Arm(guard, end, end is not None and end.path is entry)

    def _merge(self, start: Formula, arms: Sequence[_Arm]) -> Value:
        ends = [(arm.guard, arm.end) for arm in arms if arm.end is not None]
        if not ends:
            raise Ended
        is_whole = all(arm.is_whole for arm in arms)
        self.path = start if is_whole else any_of(end.path for _, end in ends)
        self.frame.variables = self._merged_variables(ends)
        return merged((guard, end.result) for guard, end in ends)

    def _merged_variables(self, ends: Sequence[tuple[Formula, Exit]]) -> Mapping[str, Value]:
        first = ends[0][1].variables
        if all(end.variables is first for _, end in ends):
            return first
        names = dict.fromkeys(name for _, end in ends for name in end.variables)
        self.spend(len(names) * len(ends) // 20)
        return {
            name: merged((guard, end.variables.get(name, _MISSING)) for guard, end in ends)
            for name in names
        }
