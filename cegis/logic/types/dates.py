"""Days of the calendar, and times of day."""

from contextlib import suppress
from datetime import date, time

from attrs import frozen

from cegis.logic.types.base import Type, Value
from cegis.runtime.errors import InputError

_DAY_SECONDS = 24 * 3600
_ROUND_SECONDS = (3600, 1800, 900, 300, 60)


@frozen
class Date(Type):
    """A day, whose value is text such as "2024-07-01"."""

    count = date.max.toordinal()
    is_ordered = True

    def value(self, code: int) -> str:
        return date.fromordinal(code + 1).isoformat()

    def code(self, value: Value) -> int:
        with suppress(ValueError):
            return date.fromisoformat(str(value)).toordinal() - 1
        raise InputError(f"{value} is not a date such as 2024-07-01")

    def text(self, code: int) -> str:
        return f'"{self.value(code)}"'

    def roundness(self, code: int) -> int:
        day = date.fromordinal(code + 1)
        return (day.day == 1) * (1 + (day.month == 1))

    def roundest(self, low: int, high: int) -> int:
        last = date.fromordinal(high + 1)
        starts = (last.replace(month=1, day=1), last.replace(day=1))
        return next((code for day in starts if (code := day.toordinal() - 1) >= low), high)

    def __str__(self) -> str:
        return "date"


@frozen
class Time(Type):
    """A time of day, whose value is text such as "08:30". It counts minutes, or else seconds."""

    step: int = 60  # seconds
    is_ordered = True

    @property
    def count(self) -> int:
        return _DAY_SECONDS // self.step

    def value(self, code: int) -> str:
        minutes, second = divmod(code * self.step, 60)
        moment = time(minutes // 60, minutes % 60, second)
        return moment.isoformat("seconds" if self.step == 1 else "minutes")

    def code(self, value: Value) -> int:
        first, after = self.bisect(value)
        if first == after:
            raise InputError(f"{value} is not among the times 00:00..{self.value(self.count - 1)}")
        return first

    def bisect(self, constant: Value) -> tuple[int, int]:
        hour, colon, rest = str(constant).partition(":")
        if hour == "24" and rest in ("00", "00:00"):
            return self.count, self.count
        with suppress(ValueError):
            moment = time.fromisoformat(f"{hour:0>2}:{rest}")
            if colon and moment.tzinfo is None and not moment.microsecond:
                seconds = 3600 * moment.hour + 60 * moment.minute + moment.second
                return -(-seconds // self.step), seconds // self.step + 1
        raise InputError(f"{constant} is not a time of day such as 08:30")

    def roundness(self, code: int) -> int:
        return sum(code * self.step % seconds == 0 for seconds in _ROUND_SECONDS)

    def roundest(self, low: int, high: int) -> int:
        for seconds in _ROUND_SECONDS:
            code = high - high % (seconds // self.step)
            if code >= low:
                return code
        return low

    def __str__(self) -> str:
        return "time" if self.step == 60 else "time_with_seconds"
