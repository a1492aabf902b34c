"""The figures of a comparison: one line for each group of instances and contender."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from attrs import asdict, frozen

from cegis.experiments.analysis.measurements import Measurements
from cegis.experiments.analysis.statistics import Ratio, quantile
from cegis.experiments.design.contenders import Contender
from cegis.experiments.design.plan import Group

_ABOUT_A_LINE = "aware", "synthesizer", "examples", "pairs", "oracle_rule", "fidelity"
_MAX_IN_ONE_TABLE = 10  # contenders: more are too wide for a page, and go by synthesizer


@frozen(kw_only=True)
class Line:
    contender: Contender
    runs: int
    statuses: dict[str, int]
    median: float | None
    quartiles: tuple[float | None, float | None]
    worst: float | None
    optimum: int | None  # in queries, the accepting one included
    against_baseline: Ratio | None
    against_blind: Ratio | None
    mean_by_kind: dict[str, float]  # over the solved runs
    mean_examples: float | None  # likewise; None where no answer can hold more than one

    @property
    def solved(self) -> int:
        return self.statuses.get("solved", 0)


@frozen
class Section:
    title: str
    program_class: str
    lines: list[Line]


@frozen
class Pairwise:
    """Each contender's queries, by row, relative to each other's."""

    title: str
    contenders: list[str]
    ratios: list[list[Ratio | None]]


@frozen
class BestAgainstBest:
    """Under one rule, the best aware synthesizer relative to the best blind one."""

    program_class: str
    rule: str
    aware: str
    blind: str
    ratio: Ratio | None


@frozen(kw_only=True)
class Summary:
    runs: int
    statuses: dict[str, int]
    baseline: str
    sections: list[Section]  # each group, then each class's groups together if they are several
    pairwise: list[Pairwise]
    best_against_best: list[BestAgainstBest]
    warnings: tuple[str, ...]

    @property
    def totals(self) -> list[Section]:
        """For each class, the section that covers all its instances."""
        return list({section.program_class: section for section in self.sections}.values())

    def to_json(self) -> dict[str, Any]:
        found = asdict(self)
        for section, plain in zip(self.sections, found["sections"], strict=True):
            for line, item in zip(section.lines, plain["lines"], strict=True):
                given, contender = item.pop("contender"), line.contender
                item["policy"] = contender.label  # the first release's key
                item["rule"] = None if contender.is_learner else contender.name
                item |= {key: given[key] for key in _ABOUT_A_LINE}
                item["query_policy"] = contender.policy
        return found


def summarize(found: Measurements, notices: Sequence[str] = ()) -> Summary:
    plan = found.plan
    groups = list(plan.groups)
    for kind, count in Counter(group.program_class for group in plan.groups).items():
        if count > 1:
            members = (i for i, each in enumerate(plan.instances) if each.program_class == kind)
            groups.append(Group("All problems", kind, None, tuple(members)))
    statuses = sum(found.statuses.values(), Counter[str]())
    warnings = [
        f"{count} of {plan.runs} runs ended as {status} (the first, {found.reasons[status]})"
        for status, count in statuses.items()
        if status != "solved"
    ]
    warnings += dict.fromkeys(f"{i.name}: {text}" for i in plan.instances for text in i.warnings)
    totals = {group.program_class: group for group in groups}.values()
    return Summary(
        runs=plan.runs,
        statuses=dict(statuses),
        baseline=plan.baseline.label,
        sections=[
            Section(group.title, group.program_class, [_line(found, group, i) for i in plan.shown])
            for group in groups
        ],
        pairwise=[table for group in totals for table in _pairwise(found, group)],
        best_against_best=[pair for group in totals for pair in _best_pairs(found, group)],
        warnings=(*warnings, *notices),
    )


def _line(found: Measurements, group: Group, index: int) -> Line:
    plan, members = found.plan, group.instances
    contender, counts = plan.contenders[index], found.counts(members, index)
    statuses = sum((found.statuses[member, index] for member in members), Counter[str]())
    kinds = sum((found.kinds[member, index] for member in members), Counter[str]())
    examples = sum(found.examples[member, index] for member in members)
    is_rich = any(c.examples > 1 or c.pairs for c in plan.contenders) and not contender.is_learner
    optimum = found.optima.get((plan.game_name_of(group) or "", contender.stem))
    return Line(
        contender=contender,
        runs=statuses.total(),
        statuses=dict(statuses),
        median=quantile(counts, 0.5),
        quartiles=(quantile(counts, 0.25), quantile(counts, 0.75)),
        worst=quantile(counts, 1),
        optimum=optimum if contender.has_plain_answers else None,
        against_baseline=found.ratio(members, index, plan.baseline.twins[index]),
        against_blind=found.ratio(members, index, plan.blind_twin(index)),
        mean_by_kind={kind: count / statuses["solved"] for kind, count in kinds.items()},
        mean_examples=examples / statuses["solved"] if is_rich and statuses["solved"] else None,
    )


def _best_pairs(found: Measurements, group: Group) -> Iterator[BestAgainstBest]:
    """A weak blind synthesizer would flatter a rule."""
    contenders = found.plan.contenders
    by_rule: dict[str, dict[bool, list[int]]] = {}
    for index, one in enumerate(contenders):
        if one.certifies and one.has_plain_answers:
            by_rule.setdefault(one.name, {}).setdefault(bool(one.aware), []).append(index)

    def merit(index: int) -> tuple[int, float]:
        counts = found.counts(group.instances, index)
        solved = counts[np.isfinite(counts)]
        return -solved.size, float(np.log(np.maximum(solved, 1)).sum())

    for rule, modes in by_rule.items():
        if len(modes) == 2 and len(modes[True]) > 1:
            aware, blind = (min(modes[mode], key=merit) for mode in (True, False))
            names = contenders[aware].variant, contenders[blind].variant
            ratio = found.ratio(group.instances, aware, blind)
            yield BestAgainstBest(group.program_class, rule, *names, ratio)


def _pairwise(found: Measurements, group: Group) -> list[Pairwise]:
    plan = found.plan
    parts = plan.shown_by("synthesizer")
    if len(plan.shown) <= _MAX_IN_ONE_TABLE or len(parts) == 1:
        parts = {"": plan.shown}
    tables = []
    for synthesizer, indices in parts.items():
        labels = [plan.contenders[i].label for i in indices]
        if synthesizer:
            word = plan.contenders[indices[0]].variant.partition(", ")[0]
            labels = [text.replace(f" ({word})", "").replace(f"({word}, ", "(") for text in labels]
        ratios = [
            [
                None if one == other else found.ratio(group.instances, one, other)
                for other in indices
            ]
            for one in indices
        ]
        title = group.title + (f", synthesizer {synthesizer}" if synthesizer else "")
        if len(indices) > 1:
            tables.append(Pairwise(title, labels, ratios))
    return tables
