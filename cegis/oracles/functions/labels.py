"""The values of a function: each is asked for once, within a time limit, and logged."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

from cegis.core.counter import Log, Record
from cegis.logic.points import to_bits, to_point
from cegis.logic.types import BOOL, Enum, Type, Value
from cegis.oracles.functions.annotations import plain_value
from cegis.oracles.functions.parameters import Parameters
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError, OracleError
from cegis.solvers.background import run_interruptibly

MAX_OUTCOMES = 64  # that are found by calling: more is a computation, not a decision
_DECLARE = 'annotate the result, or give output="y: {a, b, c}"'


class Labels:
    """Until `type` is known, codes number the values in the order in which they were returned."""

    def __init__(
        self, parameters: Parameters, type: Type | None, source: str, timeout: float | None
    ) -> None:
        self.codes: dict[int, int] = {}
        self.calls, self.type = 0, type
        self._parameters, self._source, self._timeout = parameters, source, timeout
        self._seen: dict[Value, int] = {}
        self._log: Log | None = None

    def settle_type(self) -> Type:
        """As the values that were returned so far, in their own order where they have one."""
        values = list(self._seen)
        if len({isinstance(v, str) for v in values}) == 1 and None not in values:
            values.sort()
        self.type = type = BOOL if set(values) <= {0, 1} else Enum(tuple(values))
        final = [type.code(value) for value in self._seen]
        self.codes = {point: final[code] for point, code in self.codes.items()}
        return type

    def share_log(self, earlier: Iterable[Record], log: Log | None) -> None:
        self._log, unlogged, type = log, dict(self.codes), self.type or BOOL
        for record in earlier:
            if record.get("event") == "labels":
                lists = [(0, record.get("zeros", ())), (1, record.get("ones", ()))]
                for value, listed in record.get("values", lists):
                    for point in (
                        to_point(bits, self._parameters.signature.bits) for bits in listed
                    ):
                        self.codes[point] = type.code(value)
                        unlogged.pop(point, None)
        self.calls = len(self.codes)
        self._record(list(unlogged))

    def label(
        self, points: Iterable[int], budget: Budget, guess: Callable[[int], int] | None = None
    ) -> int | None:
        """Label the points, stopping at the first whose code differs from the guess."""
        fresh: list[int] = []
        last_call, abandoned = time.monotonic(), threading.Event()

        def work() -> int | None:
            nonlocal last_call
            for point in points:
                last_call = time.monotonic()
                if point not in self.codes:
                    budget.check()
                    code = self._call(point)
                    if abandoned.is_set():
                        return None
                    self.codes[point] = code
                    fresh.append(point)
                if guess is not None and guess(point) != self.codes[point]:
                    return point
            return None

        def watch() -> bool:
            budget.check()
            if time.monotonic() - last_call > (self._timeout or math.inf):
                raise OracleError(f"{self._source} gave no answer within {self._timeout:g} s")
            return False

        try:
            if self._timeout is None:
                return work()
            return run_interruptibly(work, abandoned.set, Budget(cancelled=watch))
        finally:
            self._record(fresh)

    def place(self, point: int) -> str:
        return self._parameters.signature.for_outputs([]).text(point)

    def _call(self, point: int) -> int:
        self.calls += 1
        try:
            value = self._parameters.call(point)
            is_bit = self.type == BOOL and value in (0, 1)
        except (Exception, SystemExit) as error:
            raise OracleError(f"{self._source} raised {error!r} at {self.place(point)}") from error
        try:
            return int(bool(value)) if is_bit else self._code(plain_value(value))
        except InputError as error:
            where = f"{self._source} returned {value!r} at {self.place(point)}"
            raise OracleError(f"{where}; {error.cause}") from None

    def _code(self, value: Any) -> int:
        if self.type == BOOL:
            raise InputError(f"a label is true or false. For other values, {_DECLARE}")
        if self.type is not None:
            try:
                return self.type.code(value)
            except InputError:
                raise InputError(f"that is not among {self.type}: {_DECLARE}") from None
        if (
            not isinstance(value, str | int | float | None)
            or value in (math.inf, -math.inf)
            or value != value
        ):
            raise InputError("a result is a bool, a number, a string, an enum's member or None")
        if self._seen.setdefault(value, len(self._seen)) == MAX_OUTCOMES:
            raise InputError(f"that makes more than {MAX_OUTCOMES} different results: {_DECLARE}")
        return self._seen[value]

    def _record(self, points: list[int]) -> None:
        if self._log is None or self.type is None or not points:
            return
        by_code: dict[int, list[str]] = {}
        for point in points:
            bits = to_bits(point, len(self._parameters.signature.bits))
            by_code.setdefault(self.codes[point], []).append(bits)
        if self.type == BOOL:
            self._log({"event": "labels", "zeros": by_code.get(0, []), "ones": by_code.get(1, [])})
        else:
            values = [[self.type.value(code), listed] for code, listed in by_code.items()]
            self._log({"event": "labels", "values": values})
