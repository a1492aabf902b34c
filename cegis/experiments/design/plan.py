"""The grid of an experiment. A run is known by its number, so the grid is never held in memory."""

import json
from functools import cached_property
from typing import Any

from attrs import Factory, asdict, fields_dict, frozen

from cegis.experiments.design.baseline import Baseline
from cegis.experiments.design.candidates import Candidates
from cegis.experiments.design.contenders import Contender, contenders_of
from cegis.experiments.design.experiment import Experiment
from cegis.experiments.design.instances import Instance, instances_of
from cegis.runtime.errors import InputError
from cegis.runtime.version import __version__
from cegis.synthesis.classes.registry import CLASS_NAMES

MAX_RUNS = 10_000_000


@frozen(kw_only=True)
class SharedSettings:
    """What every run shares."""

    width: int | None
    max_size: int | None
    radius: int | None
    minimize: bool
    max_queries: int | None
    timeout: float
    memory: int


@frozen
class Run:
    instance: Instance
    contender: Contender
    seed: int
    options: SharedSettings


@frozen
class Optimum:
    """The question: how many queries does the best learner of these candidates need, at worst?"""

    candidates: Candidates
    contender: Contender


Job = Run | Optimum


@frozen
class Group:
    """Instances that are summarised together."""

    suite: str  # a family, or the spec files
    program_class: str
    inputs: int | None  # set for one size of a family
    instances: tuple[int, ...]

    @property
    def title(self) -> str:
        size = "" if self.inputs is None else f", {self.inputs} inputs"
        return f"{self.suite}{size}, class {self.program_class}"


@frozen
class Plan:
    """One that was read from a folder holds no spec and no code: it can be reported, not run."""

    instances: list[Instance]
    contenders: list[Contender]
    seeds: int
    options: SharedSettings
    named_baseline: str | None = None
    definitions: dict[str, Any] = Factory(dict)  # of specs and plug-ins

    @classmethod
    def of(cls, experiment: Experiment) -> "Plan":
        shared = SharedSettings(**{k: getattr(experiment, k) for k in fields_dict(SharedSettings)})
        contenders, plugins = contenders_of(experiment)
        instances, specs = instances_of(experiment)
        plan = cls(
            instances, contenders, experiment.seeds, shared, experiment.baseline, specs | plugins
        )
        if plan.runs > MAX_RUNS:
            raise InputError(f"this grid has {plan.runs:,} runs; the limit is {MAX_RUNS:,}")
        _ = plan.baseline  # refuse a wrong one before any run
        return plan

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.instances), self.seeds, len(self.contenders)

    @property
    def runs(self) -> int:
        return len(self.instances) * self.seeds * len(self.contenders)

    @property
    def jobs(self) -> int:
        """The runs come first, then the optima."""
        return self.runs + len(self.optima)

    def place(self, number: int) -> tuple[int, int, int]:
        """A run's instance, seed and contender."""
        pair, contender = divmod(number, len(self.contenders))
        return *divmod(pair, self.seeds), contender

    def run(self, number: int) -> Run:
        instance, seed, contender = self.place(number)
        return Run(self.instances[instance], self.contenders[contender], seed, self.options)

    def job(self, number: int) -> Job:
        if number < self.runs:
            return self.run(number)
        game_name, stem = self.optima[number - self.runs]
        candidates = next(i.candidates for i in self.instances if i.game_name == game_name)
        assert candidates is not None
        return Optimum(candidates, next(c for c in self.contenders if c.stem == stem))

    @cached_property
    def shown(self) -> list[int]:
        """The contenders of a summary: a rule that certifies nothing has no blind twin here."""
        aware = {contender.name for contender in self.contenders if contender.aware}
        return [
            index
            for index, contender in enumerate(self.contenders)
            if contender.aware is not False or contender.certifies or contender.name not in aware
        ]

    def shown_by(self, key: str) -> dict[str, list[int]]:
        """By `variant` or `synthesizer`. A learner has neither, and stands beside each."""
        rules = (c for c in self.contenders if not c.is_learner)
        return {
            value: [
                index
                for index in self.shown
                if self.contenders[index].is_learner
                or getattr(self.contenders[index], key) == value
            ]
            for value in dict.fromkeys(getattr(c, key) for c in rules) or [""]
        }

    @cached_property
    def baseline(self) -> Baseline:
        return Baseline.of(self.named_baseline, self.contenders)

    def blind_twin(self, index: int) -> int | None:
        twin = index + 1
        has_twin = twin in self.shown and self.contenders[twin].aware is False
        return twin if has_twin and self.contenders[index].aware else None

    @cached_property
    def groups(self) -> list[Group]:
        files = {instance.name for instance in self.instances if instance.family is None}
        suite = min(files) if len(files) == 1 else "Spec files"
        members: dict[tuple[str, str, int | None], list[int]] = {}
        for index, instance in enumerate(self.instances):
            title, kind = instance.title, instance.program_class
            key = (suite, kind, None) if title is None else (title, kind, instance.inputs)
            members.setdefault(key, []).append(index)
        groups = [Group(*key, tuple(indices)) for key, indices in members.items()]
        return sorted(
            groups, key=lambda group: [*CLASS_NAMES, group.program_class].index(group.program_class)
        )

    def game_name_of(self, group: Group) -> str | None:
        """The candidates that all the group's targets come from, if their optimum is sought."""
        first, *others = {self.instances[index].game_name for index in group.instances}
        return None if others else first

    @cached_property
    def optima(self) -> list[tuple[str, str]]:
        """Each game with each rule and mode. No synthesizer has a part in an optimum."""
        stems = dict.fromkeys(c.stem for c in self.contenders if not c.is_learner)
        game_names = dict.fromkeys(filter(None, map(self.game_name_of, self.groups)))
        return [(game_name, stem) for game_name in game_names for stem in stems]

    def settings(self) -> dict[str, Any]:
        """All that decides the rows, as JSON holds it. The keys are those of the first release."""
        settings = {
            "cegis": __version__,
            "problems": list(dict.fromkeys(instance.name for instance in self.instances)),
            "classes": list(dict.fromkeys(instance.program_class for instance in self.instances)),
            "policies": [contender.label for contender in self.contenders],
            "modes": list(dict.fromkeys(contender.aware for contender in self.contenders)),
            **self.definitions,
            "seeds": self.seeds,
            "runs": self.runs,
            **asdict(self.options),
        }
        return dict(json.loads(json.dumps(settings, default=repr)))
