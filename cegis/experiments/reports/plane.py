"""Lay out a run over fields in the plane of its first two numbers. `planes.svg` draws it.

The plane is cut into cells at the boxes' edges, the counterexamples and a regular grid, and each
cell takes the state of its middle. That is exact for boxes, and close for a diagonal.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from attrs import frozen

from cegis.core.answers import Answer, Counterexample
from cegis.core.questions import Problem, Round
from cegis.experiments.reports.trace import ProblemTrace
from cegis.logic.boxes import Box
from cegis.logic.fields import Signature
from cegis.logic.formula import FALSE, any_of
from cegis.logic.types import Number
from cegis.solvers.point_set import formula_of
from cegis.solvers.table import Table

T = TypeVar("T")
SIDE = 160  # pixels
_GRID = 48  # cells a side, at least
_THINNEST = 1.5  # pixels, so that a strip of one value in a million can be seen
_COLOURS = 7  # as many as the template defines


class Frame(NamedTuple):
    """One round. A shape is the `d` of an SVG path."""

    layers: list[tuple[str, str]]  # each with its class
    outlines: list[str]  # of the candidate's boxes
    point: tuple[float, float, str] | None  # the counterexample, with the class of its right value


def numbers_of(signature: Signature) -> list[int]:
    return [i for i, field in enumerate(signature) if isinstance(field.type, Number)][:2]


@frozen
class Plane:
    chapter: ProblemTrace
    blind: bool
    template, top, side = "planes.svg", 6, SIDE
    cost = 200  # cells of a map that are as much work for a browser as one plane
    height = top + SIDE + 18

    @property
    def _problem(self) -> Problem:
        return self.chapter.problem

    @property
    def _signature(self) -> Signature:
        return self._problem.signature

    @cached_property
    def _axes(self) -> list[int]:
        return numbers_of(self._signature)

    @property
    def ends(self) -> list[tuple[str, str]]:
        types = (self._signature.fields[axis].type for axis in self._axes)
        return [(type.text(0), type.text(type.count - 1)) for type in types]

    @property
    def left(self) -> int:
        return 7 * max(map(len, self.ends[1])) + 6

    @property
    def width(self) -> int:
        return self.left + SIDE + 6

    @property
    def axes(self) -> str:
        across, up = (self._signature.names[axis] for axis in self._axes)
        text = f"across: {across}; up: {up}"
        if len(self._signature) > 2:
            text += "; the other fields are as in the latest counterexample"
        return text

    @cached_property
    def _classes(self) -> dict[int, str]:
        """For each code that a candidate gives or a counterexample expects."""
        name, rounds = self._problem.outputs[0], self.chapter.rounds
        codes = {code for round in rounds for code in round.question.programs[name].cases}
        codes |= {code for code in map(self._expected, rounds) if code is not None}
        return {code: f"outcome{place % _COLOURS}" for place, code in enumerate(sorted(codes))}

    def legend(self, frames: list[Frame]) -> dict[str, str]:
        type, seen = self._problem.type_of(self._problem.outputs[0]), set[str]()
        seen.update(kind for frame in frames for kind, _ in frame.layers)
        outcomes: dict[str, str] = {}
        for code, kind in self._classes.items():
            outcomes[kind] = ", ".join(filter(None, (outcomes.get(kind), type.text(code))))
        certified = "certified, but withheld" if self.blind else "newly certified"
        states = {
            "hatched": certified,
            "veiled": "pale: only the candidate's guess",
            "free": "don't-care",
        }
        return outcomes | {k: v for k, v in states.items() if k in seen} | {"dot": "counterexample"}

    def frames(self) -> Iterator[Frame]:
        through, known = 0, FALSE
        care, name = formula_of(self._problem.care), self._problem.outputs[0]
        for number, round in enumerate(self.chapter.rounds):
            assert round.region is not None
            through = through if round.point is None else round.point
            program, bound = round.question.programs[name], round.region.bound
            boxes = [b for b, _ in getattr(program, "rules", ()) if self._meets(b, through)]
            points = [r.point for r in self.chapter.rounds[: number + 1] if r.point is not None]
            cuts = [self._cuts(a, boxes, [round.question.anchor, *points]) for a in self._axes]
            across, up = ([(low + high) // 2 for low, high in pairwise(each)] for each in cuts)
            middles = [[self._moved(through, x, y) for y in up] for x in across]
            table = Table(self._problem.inputs, rows=[p for column in middles for p in column])
            is_withheld = self.blind and round.answer.status != "verified"
            now = known if is_withheld else any_of([known, bound])
            sets = [(self._classes[code], where) for code, where in program.cases.items()]
            sets += [("veiled", ~now), ("hatched", bound & ~known), ("free", ~care)]
            layers = [(k, self._shape(table, table.bits(f), cuts, middles)) for k, f in sets]
            known = now
            yield Frame(
                [layer for layer in layers if layer[1]],
                [shape for box in boxes for shape in self._outlines(box)],
                self._marker(round),
            )

    def _expected(self, round: Round[Answer]) -> int | None:
        name, answer = self._problem.outputs[0], round.answer
        if not isinstance(answer, Counterexample):
            return None
        is_given = answer.expected.get(name) is not None or name in answer.nulls
        return self._problem.type_of(name).code(answer.expected[name]) if is_given else None

    def _marker(self, round: Round[Answer]) -> tuple[float, float, str] | None:
        if round.point is None:
            return None
        x, y = (self._pixel(a, self._signature.codes(round.point)[a] + 0.5) for a in self._axes)
        code = self._expected(round)
        return self.left + x, self.top + SIDE - y, "free" if code is None else self._classes[code]

    def _meets(self, box: Box, through: int) -> bool:
        pairs = enumerate(zip(box, self._signature.codes(through), strict=True))
        return all(t is None or i in self._axes or t.holds(code) for i, (t, code) in pairs)

    def _count(self, axis: int) -> int:
        return self._signature.fields[axis].type.count

    def _cuts(self, axis: int, boxes: list[Box], points: list[int]) -> list[int]:
        spans = [span for box in boxes for span in self._spans(box, axis)]
        spans += [(code, code) for code in (self._signature.codes(p)[axis] for p in points)]
        cuts = {self._count(axis) * step // _GRID for step in range(_GRID + 1)}
        return sorted(cuts | {end for low, high in spans for end in (low, high + 1)})

    def _spans(self, box: Box, axis: int) -> tuple[tuple[int, int], ...]:
        test = box[axis]
        return ((0, self._count(axis) - 1),) if test is None else test.spans

    def _moved(self, point: int, x: int, y: int) -> int:
        codes = self._signature.codes(point)
        codes[self._axes[0]], codes[self._axes[1]] = x, y
        return self._signature.join(codes)

    def _pixel(self, axis: int, code: float) -> float:
        return code / self._count(axis) * SIDE

    def _rectangle(self, across: tuple[int, int], up: tuple[int, int]) -> str:
        """The upper ends are left out."""
        (x0, x1), (y0, y1) = (
            [self._pixel(axis, code) for code in ends]
            for axis, ends in zip(self._axes, (across, up), strict=True)
        )
        wide, high = max(x1 - x0, _THINNEST), max(y1 - y0, _THINNEST)
        return (
            f"M{self.left + x0:.1f} {self.top + SIDE - y0:.1f}h{wide:.1f}v-{high:.1f}h-{wide:.1f}z"
        )

    def _outlines(self, box: Box) -> Iterator[str]:
        across, up = (self._spans(box, axis) for axis in self._axes)
        return (self._rectangle((a, b + 1), (c, d + 1)) for a, b in across for c, d in up)

    def _shape(
        self, table: Table, bits: int, cuts: list[list[int]], middles: list[list[int]]
    ) -> str:
        """Neighbouring cells are joined, first within a column and then across equal columns."""
        columns = [[bool(bits & table.single(point)) for point in column] for column in middles]
        return "".join(
            self._rectangle(across, up)
            for column, across in _runs(columns, cuts[0])
            for is_inside, up in _runs(column, cuts[1])
            if is_inside
        )


def _runs(cells: list[T], cuts: list[int]) -> Iterator[tuple[T, tuple[int, int]]]:
    for value, run in groupby(zip(cells, pairwise(cuts), strict=True), key=lambda pair: pair[0]):
        spans = [span for _, span in run]
        yield value, (spans[0][0], spans[-1][1])
