"""What an active learner knows, and the programs of its class that agree with it."""

from collections.abc import Mapping
from random import Random

import numpy as np

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import ProgramClass
from cegis.core.rules.rule import Query
from cegis.learning.active.pool import Floats, Pool
from cegis.learning.active.scores import two_labels
from cegis.learning.oracles.messages import Reply
from cegis.learning.oracles.oracle import NotInClass
from cegis.logic.points import Cube, to_bits
from cegis.logic.programs import DecisionList, NormalForm, Program
from cegis.runtime.budget import Budget
from cegis.solvers.point_set import PointSet
from cegis.solvers.sample import Sample


def as_list(program: Program) -> DecisionList:
    assert isinstance(program, NormalForm)
    return program.as_list()


class VersionSpace:
    def __init__(self, kind: ProgramClass, pool: Pool, budget: Budget, rng: Random) -> None:
        self.pool, self._kind, self._budget, self._rng = pool, kind, budget, rng
        self._knowledge = Knowledge(PointSet(kind.inputs), budget, pool.table)
        self.labels: dict[int, bool] = {}
        self._members: list[Program] = []
        self.hypothesis = self._fit_all(self.labels)

    @property
    def known(self) -> list[int]:
        """The pool's rows known to be 0, and to be 1."""
        sample = self._knowledge.sample()
        return [sample.zeros, sample.ones]

    @property
    def open_rows(self) -> int:
        return self.pool.table.full ^ (self.known[0] | self.known[1])

    def learn(self, point: int, reply: Reply, is_contrast: bool) -> None:
        """A contrast also gives its label to every point of the pool that is nearer."""
        knowledge, inputs, label = self._knowledge, self._kind.inputs, bool(reply.label)
        knowledge.add_example(point, label)
        if is_contrast:
            radius = None
            if reply.point is not None:
                knowledge.add_example(reply.point, not label)
                radius = (reply.point ^ point).bit_count() - 1
            nearer = knowledge.care & Query(inputs, point).within(radius)
            knowledge.certify(nearer, DecisionList(inputs, (), label))
        before, self.labels = self.labels, knowledge.sample().labels() | knowledge.examples
        sample = Sample.of(inputs, {p: v for p, v in self.labels.items() if p not in before})
        self._members = [member for member in self._members if not sample.errors(member)]
        if sample.errors(self.hypothesis):
            self.hypothesis = self._fit_all(self.labels)

    def supposing(self, point: int, label: bool) -> Program | None:
        """A member that also gives the point this label; None proves that there is none."""
        if self.hypothesis(point) == label:
            return self.hypothesis
        return self._fit({**self.labels, point: label})

    def committee(self, size: int) -> list[Program]:
        """The hypothesis and other members. Each serves until a label refutes it."""
        while len(self._members) < size - 1:
            self._members.append(self._draw())
        return [self.hypothesis, *self._members]

    def probabilities(self, program: Program, known: list[int] | None = None) -> Floats:
        """The chance of each label: its smoothed share of the known rows under the same rule."""
        table, (zeros, ones) = self.pool.table, known or self.known
        chances, left = np.empty(len(self.pool)), table.full
        for term in (*(term for term, _ in as_list(program).rules), Cube(0, 0)):
            rows = left & table.cube(term)
            ups, downs = (rows & ones).bit_count(), (rows & zeros).bit_count()
            chances[self.pool.flags(rows)] = (ups + 1) / (ups + downs + 2)
            left ^= rows
        return two_labels(chances)

    def _draw(self) -> Program:
        """Fitting is deterministic, so fit a shuffled, partly negated copy of the inputs."""
        inputs, rng = self._kind.inputs, self._rng
        size = len(inputs)
        order, flips = rng.sample(range(size), size), rng.getrandbits(size)
        back = sorted(range(size), key=order.__getitem__)

        def moved(point: int, places: list[int]) -> int:
            return int("".join(map(to_bits(point, size).__getitem__, places)) or "0", 2)

        found = as_list(self._fit_all({moved(p ^ flips, order): v for p, v in self.labels.items()}))
        rules = []
        for term, value in found.rules:
            mask = moved(term.mask, back)
            rules.append((Cube(mask, (moved(term.value, back) ^ flips) & mask), value))
        return DecisionList(inputs, tuple(rules), found.default)

    def _fit(self, labels: Mapping[int, bool]) -> Program | None:
        self._budget.check()
        sample = Sample.of(self._kind.inputs, labels, self._budget)
        return self._kind.fit_sample(sample, self._budget, self._kind.max_size)

    def _fit_all(self, labels: Mapping[int, bool]) -> Program:
        program = self._fit(labels)
        if program is None:
            raise NotInClass("no program of the class agrees with the labels")
        return program
