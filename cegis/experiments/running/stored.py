"""The grid as experiment.json holds it, so that a folder is reported without its specs or code."""

import csv
from collections.abc import Iterator
from itertools import combinations
from operator import index
from pathlib import Path
from types import UnionType
from typing import Any

from attrs import asdict, evolve, fields, fields_dict

from cegis.experiments.design.contenders import Contender
from cegis.experiments.design.families import get_family, is_own
from cegis.experiments.design.instances import MAX_OPTIMUM_INPUTS, RESULTS_FILE, Instance
from cegis.experiments.design.plan import MAX_RUNS, Plan, SharedSettings
from cegis.experiments.running.rows import text_of
from cegis.runtime.errors import InputError
from cegis.runtime.packing import pack
from cegis.synthesis.policies import get_policy

_POLICY_OF_VERSION_1 = "one_anchor"  # there was no other
_STORED_KEYS = {"game_name": "yardstick"}  # by attribute, where the format has another name
_ATTRIBUTES = {key: attribute for attribute, key in _STORED_KEYS.items()}


def _renamed(record: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    return {names.get(key, key): value for key, value in dict(record).items()}


def grid_of(plan: Plan) -> dict[str, Any]:
    def plain(item: Instance | Contender) -> dict[str, Any]:
        return _renamed(asdict(item, filter=lambda field, _: bool(field.repr)), _STORED_KEYS)

    return {
        "instances": list(map(plain, plan.instances)),
        "contenders": list(map(plain, plan.contenders)),
        "baseline": plan.named_baseline,
    }


def stored_plan(record: dict[str, Any], folder: Path, jobs: int) -> Plan:
    """Raises what a lookup or a call raises if the record is damaged."""
    settings = record["settings"]
    options = SharedSettings(**{key: settings[key] for key in fields_dict(SharedSettings)})
    if record["version"] == 1:
        plan = _from_rows(folder / RESULTS_FILE, settings, options, jobs)
    else:
        grid = record["grid"]
        instances = [Instance(**_renamed(item, _ATTRIBUTES)) for item in grid["instances"]]
        contenders = [Contender(**item) for item in grid["contenders"]]
        plan = Plan(instances, contenders, settings["seeds"], options, grid["baseline"])
    items: list[Instance | Contender] = [*plan.instances, *plan.contenders]
    for item in items:
        for field in fields(type(item)):
            is_simple = isinstance(field.type, type | UnionType) and field.repr
            if is_simple and not isinstance(getattr(item, field.name), field.type):
                raise TypeError(field.name)
    if not all(isinstance(r["settings"], dict) for r in settings["rule definitions"].values()):
        raise TypeError("rule definitions")
    labels = [contender.label for contender in plan.contenders]
    fits = plan.runs == settings["runs"] and labels == settings["policies"]
    if not (fits and 0 < index(plan.runs) <= MAX_RUNS):
        raise ValueError("the grid does not fit the settings")
    return plan


def as_version_1(plan: Plan) -> Plan:
    """A folder of version 1 goes on under the query policy that it began with."""

    def changed(contender: Contender) -> Contender:
        parts = contender.parts()._replace(policy=get_policy(_POLICY_OF_VERSION_1))
        return evolve(contender, policy=_POLICY_OF_VERSION_1, packed=pack(parts, parts))

    return evolve(plan, contenders=[c if c.is_learner else changed(c) for c in plan.contenders])


def _from_rows(path: Path, settings: dict[str, Any], options: SharedSettings, jobs: int) -> Plan:
    """Version 1 stored no grid, but its results.csv is in the grid's order."""
    labels, seeds = settings["policies"], settings["seeds"]
    instances, contenders = [], []
    for number, row in enumerate(_rows(path, settings)):
        if number < len(labels):
            contenders.append(_contender(row, labels[number]))
        if not number % (seeds * len(labels)):
            instances.append(_instance(row, options))
    plan = Plan(instances, contenders, seeds, options)
    # Which groups of spec files had an optimum shows only in the number of jobs.
    small = {i.program_class for i in instances if i.family is None and i.game_name}
    guesses = [
        _with_optima(plan, lacking)
        for size in range(len(small) + 1)
        for lacking in combinations(small, size)
    ]
    fitting = {tuple(guess.optima): guess for guess in guesses if guess.jobs == jobs}
    if len(fitting) == 1:
        return fitting.popitem()[1]
    return evolve(plan, instances=[evolve(i, game_name=None) for i in instances])


def _with_optima(plan: Plan, lacking: tuple[str, ...]) -> Plan:
    instances = [
        evolve(i, game_name=None) if i.family is None and i.program_class in lacking else i
        for i in plan.instances
    ]
    return evolve(plan, instances=instances)


def _rows(path: Path, settings: dict[str, Any]) -> Iterator[dict[str, str]]:
    cause = "this is not as a finished comparison left it; its `cegis compare` command restores it"
    count, names, kinds = 0, set(settings["problems"]), set(settings["classes"])
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            for count, cells in enumerate(csv.DictReader(file), 1):
                row = {key: text_of(written) for key, written in cells.items()}
                is_known = row["spec"] in names and row["class"] in kinds
                is_placed = not row["log"] or row["log"].startswith(f"logs/{count - 1:05}-")
                if not (is_known and is_placed and row["inputs"].isdecimal()):
                    raise ValueError
                yield row
    except (OSError, ValueError, LookupError, AttributeError, csv.Error):
        raise InputError(cause, str(path)) from None
    if count != settings["runs"]:
        raise InputError(cause, str(path))


def _contender(row: dict[str, str], label: str) -> Contender:
    if row["learner"]:
        return Contender(name=row["learner"])
    return Contender(
        name=row["rule"],
        aware=row["aware"].lower() == "true",
        synthesizer="default",
        policy=_POLICY_OF_VERSION_1,
        certifies=label != row["rule"],
    )


def _instance(row: dict[str, str], options: SharedSettings) -> Instance:
    family, size = row["family"] or None, int(row["inputs"])
    is_small = size <= MAX_OPTIMUM_INPUTS and options.radius is None
    return Instance(
        name=row["spec"],
        outputs=(row["output"],),
        inputs=size,
        program_class=row["class"],
        family=family,
        title=family if family is None or is_own(family) else get_family(family).title,
        game_name=(row["spec"] if family else f"files {row['class']}") if is_small else None,
    )
