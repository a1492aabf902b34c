"""Lay out Karnaugh maps. The template `maps.svg` draws them."""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen

from cegis.experiments.reports.trace import ProblemTrace
from cegis.experiments.rounds import RoundSets, sets_of
from cegis.logic.points import to_bits

MAX_MAP_INPUTS = 8
_CHARACTER = 6.7  # pixels across, at the size of the labels


class Cell(NamedTuple):
    x: int
    y: int
    state: str  # a key of STATES
    text: str


STATES = {
    "counterexample": "counterexample",
    "certified": "newly certified",
    "again": "certified again",
    "withheld": "certified, but withheld",
    "known": "known before",
    "open": "unknown: the candidate's value",
    "free": "don't-care",
}


@frozen
class Grid:
    """The first half of the inputs picks the row and the rest the column, in Gray code."""

    chapter: ProblemTrace
    blind: bool
    template = "maps.svg"

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.chapter.problem.inputs

    @property
    def cost(self) -> int:
        """Cells of one map."""
        return 1 << len(self.inputs)

    @property
    def axes(self) -> str:
        rows = f"rows: {' '.join(self.row_inputs)}; " if self.row_inputs else ""
        return f"{rows}columns: {' '.join(self.column_inputs)}"

    @property
    def _column_bits(self) -> int:
        return (len(self.inputs) + 1) // 2

    @property
    def row_inputs(self) -> tuple[str, ...]:
        return self.inputs[: len(self.inputs) // 2]

    @property
    def column_inputs(self) -> tuple[str, ...]:
        return self.inputs[len(self.inputs) // 2 :]

    @property
    def rows(self) -> list[str]:
        return _gray_code(len(self.row_inputs))

    @property
    def columns(self) -> list[str]:
        return _gray_code(self._column_bits)

    @property
    def side(self) -> int:
        """Of a cell, in pixels."""
        return (34, 34, 34, 24, 17)[self._column_bits]

    @property
    def turns_labels(self) -> bool:
        return self._column_bits * _CHARACTER > self.side - 2

    @property
    def left(self) -> int:
        return round(len(self.row_inputs) * _CHARACTER) + 5

    @property
    def top(self) -> int:
        return round(self._column_bits * _CHARACTER) + 5 if self.turns_labels else 15

    @property
    def width(self) -> int:
        return self.left + self.side * len(self.columns) + 1

    @property
    def height(self) -> int:
        return self.top + self.side * len(self.rows) + 1

    def places(self) -> Iterator[tuple[int, int, int]]:
        """Each point, with the corner of its cell."""
        for down, row in enumerate(self.rows):
            for across, column in enumerate(self.columns):
                x, y = self.left + across * self.side, self.top + down * self.side
                yield int(row + column or "0", 2), x, y

    def frames(self) -> Iterator[list[Cell]]:
        """One map for each round."""
        problem, before = self.chapter.problem, 0
        care, places = sum(1 << point for point in problem.care), list(self.places())
        for step in sets_of(self.chapter.rounds, problem, self.blind):
            cells = []
            for point, x, y in places:
                state = _state(1 << point, step, care, before, problem.is_function)
                value = (step.guess if state == "open" else step.values).get(1, 0) >> point & 1
                text = "-" if state == "free" else str(value) if problem.is_function else ""
                cells.append(Cell(x, y, state, text or ("x" if state == "counterexample" else "")))
            before = step.known
            yield cells

    def legend(self, frames: list[list[Cell]]) -> dict[str, str]:
        """The states that occur."""
        seen, labels = {cell.state for cells in frames for cell in cells}, STATES
        if not self.chapter.problem.is_function:
            labels = STATES | {"open": "unchecked", "certified": "certified"}
        return {state: label for state, label in labels.items() if state in seen}


def _gray_code(bits: int) -> list[str]:
    return [to_bits(number ^ number >> 1, bits) for number in range(1 << bits)]


def _state(point: int, step: RoundSets, care: int, before: int, is_function: bool) -> str:
    if point & step.counterexample:
        return "counterexample"
    if not point & care:
        return "free"
    if point & before:
        return "again" if point & step.certified else "known"
    if point & step.certified:
        return "certified" if point & step.known or not is_function else "withheld"
    return "open"
