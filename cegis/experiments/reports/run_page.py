"""One run, round by round: as text, as a page, or as a picture of its Karnaugh maps or planes."""

import math
import os
import textwrap
from itertools import islice
from pathlib import PurePath
from typing import Any

from attrs import evolve

from cegis.core.rules.rule import Rule
from cegis.experiments.reports.karnaugh import MAX_MAP_INPUTS, Grid
from cegis.experiments.reports.pages import render
from cegis.experiments.reports.plane import Plane, numbers_of
from cegis.experiments.reports.trace import ProblemTrace, Trace, read_trace
from cegis.logic.spec import find_output
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath, same_file, write_atomically

MAX_PAGE_CELLS = 60_000  # a browser is slow with more
MAX_PICTURE_ROUNDS = 60
_PICTURE_WIDTH, _GAP, _LINE, _CHARACTER = 900, 22, 14, 6.7
_CANDIDATE_LINES = 4


def report_run(
    log: StrPath, out: StrPath, *, rule: str | Rule | None = None, only: str | int | None = None
) -> None:
    """Write a page (.html) about the log of a synthesis, or a picture (.svg) of one output's maps.

    A log never loads code: pass `rule` if the run used one of your own.
    """
    write_trace(trace_of(log, rule, only), log, out)


def trace_of(log: StrPath, rule: str | Rule | None, only: str | int | None) -> Trace:
    trace = read_trace(log, rule)
    if only is None:
        return trace
    outputs = tuple(name for chapter in trace.chapters for name in chapter.problem.outputs)
    name = find_output(only, outputs, os.fspath(log))
    return evolve(trace, chapters=[c for c in trace.chapters if name in c.problem.outputs])


def write_trace(trace: Trace, log: StrPath, out: StrPath) -> None:
    kind = PurePath(out).suffix.lower()
    if kind not in (".html", ".htm", ".svg"):
        raise InputError("a report is written as .html or .svg", os.fspath(out))
    if same_file(log, out):
        raise InputError("the report would overwrite the log", os.fspath(out))
    write_atomically(out, _picture(trace, os.fspath(log)) if kind == ".svg" else _page(trace))


def why_not_drawn(trace: Trace, chapter: ProblemTrace) -> str | None:
    problem = chapter.problem
    if problem.signature.is_bits:
        if len(problem.inputs) > MAX_MAP_INPUTS:
            return f"a map has at most {MAX_MAP_INPUTS} inputs, and this has {len(problem.inputs)}"
    elif not (problem.is_function and len(numbers_of(problem.signature)) == 2):
        return "a plane shows a function of two numeric fields or more"
    if trace.rule is None:
        return f"a log never loads code, so give the rule {trace.rule_name} again (--rule)"
    return None


def _layout(trace: Trace, chapter: ProblemTrace) -> Any:
    """A Karnaugh map or a plane. Each has frames, a legend, a size and a template."""
    return (Grid if chapter.problem.signature.is_bits else Plane)(chapter, trace.blind)


def _page(trace: Trace) -> bytes:
    parts = []
    for chapter in trace.chapters:
        part: dict[str, Any] = {"chapter": chapter, "why": why_not_drawn(trace, chapter)}
        if part["why"] is None:
            grid = _layout(trace, chapter)
            most = max(1, MAX_PAGE_CELLS // len(trace.chapters) // grid.cost)
            frames = list(islice(grid.frames(), most))
            part |= {"grid": grid, "frames": frames, "legend": grid.legend(frames)}
        parts.append(part)
    return render("run.html", trace=trace, parts=parts)


def _picture(trace: Trace, source: str) -> bytes:
    chapter = _one_chapter(trace, source)
    grid = _layout(trace, chapter)
    maps = list(grid.frames())
    across = max(grid.width, 150)
    fitting = (_PICTURE_WIDTH + _GAP) // (across + _GAP)
    rows = math.ceil(len(maps) / fitting)
    columns = math.ceil(len(maps) / rows)  # as even as the rows can be
    letters = int(across / _CHARACTER)
    candidates = [_wrapped(step.candidate, letters) for step in chapter.steps]
    answers = [textwrap.wrap(s.answer, (across - grid.left + _GAP) // 7) for s in chapter.steps]
    places, y = [], 0
    for start in range(0, len(maps), columns):
        row = candidates[start : start + columns]
        above = 22 + _LINE * max(map(len, row))  # the round's number and its candidate
        places += [(column * (across + _GAP), y, above) for column in range(len(row))]
        y += above + grid.height + 26 + _LINE * max(map(len, answers[start : start + columns]))
    heading = chapter.title + trace.setting, grid.axes
    width = max(columns * (across + _GAP) - _GAP, *(7 * len(line) + 30 for line in heading))
    legend, x = [], 0
    for state, label in grid.legend(maps).items():
        room = 46 + round(6.6 * len(label))
        if x + room > width + _GAP:
            x, y = 0, y + 23
        legend.append((x, y, state, label))
        x += room
    rounds = zip(places, answers, maps, candidates, strict=True)
    drawn = {"trace": trace, "chapter": chapter, "grid": grid, "rounds": rounds, "legend": legend}
    return render("picture.svg", **drawn, width=width, height=y)


def _one_chapter(trace: Trace, source: str) -> ProblemTrace:
    chapter = trace.chapters[0]
    why = why_not_drawn(trace, chapter)
    if len(trace.chapters) > 1:
        why = f"it shows one output; pick one with --only, such as {chapter.problem.outputs[0]!r}"
    elif not 1 <= len(chapter.steps) <= MAX_PICTURE_ROUNDS:
        why = why or f"it holds 1 to {MAX_PICTURE_ROUNDS} rounds, not {len(chapter.steps)}"
    if why is not None:
        raise InputError(f"cannot draw the picture: {why}", source)
    return chapter


def _wrapped(candidate: list[str], letters: int) -> list[str]:
    """Lines break between terms where they can."""
    lines = []
    for text in candidate:
        bound = text.replace(" & ", "\xa0&\xa0").replace(" | ", " |\xa0")
        fits = all(len(word) <= letters for word in bound.split(" "))
        lines += textwrap.wrap(bound if fits else text, letters)
    if len(lines) > _CANDIDATE_LINES:
        lines[_CANDIDATE_LINES - 1 :] = ["…"]
    return [line.replace("\xa0", " ") for line in lines]


def trace_text(trace: Trace) -> str:
    lines = [f"{trace.source}: {trace.setting}"]
    for chapter in trace.chapters:
        care = "" if chapter.care_points is None else f"; {chapter.care_points} care points"
        lines += ["", f"{chapter.title} of {' '.join(chapter.inputs)}{care}"]
        rows = [("round", "answer", "certified", "known", "candidate")]
        for number, step in enumerate(chapter.steps, 1):
            certified, known = ("-" if n is None else str(n) for n in (step.certified, step.known))
            rows.append((str(number), step.answer, certified, known, "; ".join(step.candidate)))
        a, b, c, d = (max(len(row[column]) for row in rows) for column in range(4))
        lines += [f"{r[0]:>{a}}  {r[1]:<{b}}  {r[2]:>{c}}  {r[3]:>{d}}  {r[4]}" for r in rows]
        lines += chapter.ending
    return "\n".join(lines)
