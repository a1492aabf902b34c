"""Three ways to find programs that together satisfy ground constraints."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from cegis.core.answers import Answer, Counterexample
from cegis.core.atoms import atom, split_atom
from cegis.core.history import History
from cegis.core.knowledge import Knowledge
from cegis.core.program_class import ProgramClass, Template
from cegis.core.questions import Programs, Round
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, support, walk
from cegis.logic.points import to_bits
from cegis.logic.programs import Program
from cegis.logic.types import BOOL
from cegis.runtime.budget import Budget
from cegis.solvers.choose import engine_for
from cegis.solvers.sample import Sample
from cegis.solvers.sat import Sat

Classes = Mapping[str, ProgramClass]


class Commitments:
    """Pick allowed values at each counterexample, and keep the candidate's in each region.

    Each output is then an ordinary function to learn. This is fast but proves nothing.
    """

    def __init__(self, history: History) -> None:
        classes, budget = history.classes, history.budget
        self._budget = budget
        self._problem = history.problem
        self._constraints = history.constraints
        self._knowledge = {name: Knowledge(history.care, budget) for name in classes}
        self._proposers = {n: classes[n].proposer(k, budget) for n, k in self._knowledge.items()}

    def propose(self) -> Programs | None:
        programs = {}
        for name, propose in self._proposers.items():
            if (program := propose()) is None:
                return None
            programs[name] = program
        return programs

    def learn(self, round: Round[Answer]) -> bool:
        """False if no commitment can be made."""
        answer, point = round.answer, round.point
        if isinstance(answer, Counterexample) and point is not None:
            relation = self._constraints[-1][1]
            bits = to_bits(point, len(round.question.inputs))
            outputs = Signature(tuple(Field(n, self._problem.type_of(n)) for n in self._knowledge))
            atoms = [atom(bit, bits).data for bit in outputs.bits]
            if not support(relation) <= set(atoms):
                return False
            # Over fields the first allowed value is taken, so that neighbours get the same one.
            engine, actual = engine_for(atoms, budget=self._budget), outputs.point(answer.actual)
            if self._problem.signature.is_bits:
                allowed = engine.nearest(relation, anchor=actual, weights=[1] * len(atoms))
            else:
                allowed = engine.first(relation)
            if allowed is None:
                return False
            for output, code in zip(outputs, outputs.codes(allowed), strict=True):
                if self._knowledge[output.name].value_at(point) is not None:
                    return False
                self._knowledge[output.name].add_example(
                    point, bool(code) if output.type == BOOL else code
                )
        for name, knowledge in self._knowledge.items():
            knowledge.certify(round.region, round.question.programs[name])
        return True


class _GroundSearch(ABC):
    """A SAT solver that holds the constraints, each under an assumption of its own."""

    def __init__(self, sat: Sat) -> None:
        self._sat = sat
        self._points: dict[int, int] = {}  # by assumption

    @abstractmethod
    def _atom(self, output: str, point: int) -> int: ...

    def _satisfiable(self, constraints: Sequence[tuple[int, Formula]], budget: Budget) -> bool:
        sat = self._sat
        sat.budget = budget
        for point, relation in constraints[len(self._points) :]:
            literals: dict[Formula, int] = {}
            for node in walk([relation]):
                if node.op == "var":
                    output, bits = split_atom(node.data)
                    literals[node] = self._atom(output, int(bits or "0", 2))
                else:
                    literals[node] = sat.gate(node, [literals[arg] for arg in node.args])
            switch = sat.new()
            sat.add((-switch, literals[relation]))
            self._points[switch] = point
        return sat.solve(list(self._points))

    def core(self) -> list[int]:
        """After a failure: the inputs whose constraints suffice for it."""
        return sorted({self._points[switch] for switch in self._sat.core()})


class TemplateSearch(_GroundSearch):
    """All programs at once, as templates of bounded size."""

    def __init__(self, sat: Sat, templates: Mapping[str, Template], most: int | None) -> None:
        super().__init__(sat)
        self._templates, self.most = templates, most

    @classmethod
    def of(
        cls, classes: Classes, budget: Budget, most: int | None = None
    ) -> "TemplateSearch | None":
        """Each program costs at most `most`, or has its class's size bound. None if unbounded."""
        sat, templates = Sat(budget), {}
        for name, kind in classes.items():
            limits = [limit for limit in (most, kind.max_cost) if limit is not None]
            template = kind.template(sat, min(limits)) if limits else None
            if template is None:
                return None
            templates[name] = template
        return cls(sat, templates, most)

    def limit_total(self, most: int) -> None:
        used = [literal for template in self._templates.values() for literal in template.used]
        self._sat.add([self._sat.at_most(most, used)])

    def solve(self, constraints: Sequence[tuple[int, Formula]], budget: Budget) -> Programs | None:
        if not self._satisfiable(constraints, budget):
            return None
        model = self._sat.model()
        return {name: template.decode(model) for name, template in self._templates.items()}

    def _atom(self, output: str, point: int) -> int:
        return self._templates[output].value(point)


class ValueSearch(_GroundSearch):
    """Choose the values, fit each program to its own, and forbid any choice that cannot be fit."""

    def __init__(self, classes: Classes) -> None:
        super().__init__(Sat())
        self._classes = classes
        self._atoms: dict[str, dict[int, int]] = {name: {} for name in classes}

    def solve(self, constraints: Sequence[tuple[int, Formula]], budget: Budget) -> Programs | None:
        while self._satisfiable(constraints, budget):
            model = self._sat.model()
            programs: dict[str, Program] = {}
            for name, kind in self._classes.items():
                atoms = self._atoms[name]
                labels = {point: model[x - 1] > 0 for point, x in atoms.items()}
                sample = Sample.of(kind.inputs, labels, budget)
                if (program := kind.fit_sample(sample, budget, kind.max_size)) is None:
                    core = kind.unfittable_core(labels, budget)
                    self._sat.add([-atoms[p] if value else atoms[p] for p, value in core.items()])
                    break
                programs[name] = program
            else:
                return programs
        return None

    def _atom(self, output: str, point: int) -> int:
        atoms = self._atoms.setdefault(output, {})
        if point not in atoms:
            atoms[point] = self._sat.new()
        return atoms[point]
