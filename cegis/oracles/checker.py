"""Answer equivalence queries about a spec that is a formula."""

from collections.abc import Mapping
from functools import cached_property
from random import Random

from attrs import evolve

from cegis.core.answers import Counterexample, NoneNearby, Verified
from cegis.core.rules.builtin import L1
from cegis.core.rules.rule import Query, Rule
from cegis.core.rules.search import best_point
from cegis.logic.fields import Field
from cegis.logic.formula import FALSE, TRUE, Formula, all_of, calls_in, support, walk
from cegis.logic.points import to_point
from cegis.logic.spec import Spec
from cegis.oracles.relations import forced_values, ground
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for, table_for
from cegis.solvers.diagram import TooManyNodes
from cegis.solvers.diagram_search import DiagramSearch
from cegis.solvers.engine import Engine
from cegis.solvers.point_set import PointSet
from cegis.solvers.table import MAX_TABLE_INPUTS

Functions = Mapping[str, Formula]


class EquivalenceChecker:
    """A spec with a back end, which it keeps from one candidate to the next."""

    def __init__(self, spec: Spec, backend: str = "auto", *, many: bool = False) -> None:
        """If `many` candidates will come, a typed spec is worth a decision diagram."""
        self._on_diagram = many and backend == "auto" and not spec.signature.is_bits
        self.spec, self._backend = spec, backend
        self._engine: Engine | None = None

    @cached_property
    def care(self) -> PointSet:
        return PointSet(self.spec.signature, self.spec.care)

    def engine(self, budget: Budget) -> Engine:
        if self._engine is None:
            spec = self.spec
            might_fit = len(spec.inputs) <= MAX_TABLE_INPUTS
            nodes = len(walk([spec.assume, spec.constraint])) if might_fit else 0
            care = spec.care if len(spec.outputs) == 1 and not spec.types else spec.assume
            if self._on_diagram and table_for(spec.inputs, care, budget) is None:
                self._engine = DiagramSearch(spec.inputs)
            self._engine = self._engine or engine_for(
                spec.inputs, care, budget, backend=self._backend, nodes=nodes
            )
        self._engine.budget = budget
        return self._engine

    def answer(
        self,
        functions: Functions,
        rule: Rule,
        query: Query,
        rng: Random,
        budget: Budget,
        among: Formula = TRUE,
    ) -> Verified | Counterexample | NoneNearby:
        """Check the functions at the points of `among`."""
        if self._on_diagram and isinstance(rule, L1):  # its balls take too many nodes
            self._on_diagram, self._engine = False, None
        try:
            budget.check()
            engine = self.engine(budget)
            engine.tidy()
            wrong = self.spec.violated_by(functions) & among
            point, empty = best_point(rule, query, engine, wrong, rng)
            region = self.care.where(lambda: empty() & among)
            if point is not None:
                found = self.explain(functions, point, rule.distance(query, point), budget)
                return evolve(found, region=region)
            if region.bound is TRUE or engine.find(self.spec.constrained, ~region.bound) is None:
                return Verified(region=self.care)
            return NoneNearby(region=region)
        except TooManyNodes:
            self._on_diagram, self._engine = False, None
            return self.answer(functions, rule, query, rng, budget, among)
        except BaseException:
            self._engine = None  # it may have been cut off halfway through an encoding
            raise

    def explain(
        self, functions: Functions, point: int, distance: float, budget: Budget
    ) -> Counterexample:
        """What is expected and what the functions give, at a point where they break the spec."""
        spec = self.spec
        plain = [g for g in spec.groups if g.is_function]
        outputs = list(map(spec.field_of, spec.outputs))
        called = [(g, bit) for g in spec.groups for n in g.outputs for bit in spec.field_of(n).bits]
        sets = [self._as_called(group, bit, functions) for group, bit in called]
        sets += [where for group in plain for where in group.allowed.values()]
        values = iter(self.engine(budget).contain(sets, point))
        given = {bit: next(values) for _, bit in called}
        forced: dict[str, int] = {}
        relations = []
        for group in spec.groups:
            if not group.is_function:
                relations.append(ground(group, point))
                bits = forced_values(relations[-1], budget)
                forced |= {f.name: _code(f, bits) for f in outputs if bits.keys() >= set(f.bits)}
                continue
            allowed = [code for code in group.allowed if next(values)]
            if len(allowed) == 1:
                forced[group.outputs[0]] = allowed[0]
            elif len(allowed) < len(group.allowed):
                relations.append(ground(group, point) if allowed else FALSE)
        expected = {
            f.name: f.type.value(forced[f.name]) if f.name in forced else None for f in outputs
        }
        return Counterexample.at(
            spec.signature,
            point,
            expected,
            {field.name: field.type.value(_code(field, given)) for field in outputs},
            distance,
            relation=all_of(relations) if relations else None,
            nulls=tuple(name for name in forced if expected[name] is None),
        )

    @staticmethod
    def _as_called(group: Spec, output: str, functions: Functions) -> Formula:
        """The output over the inputs: as it stands, or else as the spec first calls it."""
        if group.is_pointwise:
            return functions[output]
        for node in calls_in(group.constraint):
            if node.data == output:
                return group.bind(node, functions)
        return functions[output] if support(functions[output]) <= set(group.inputs) else FALSE


def _code(field: Field, bits: Mapping[str, bool]) -> int:
    return to_point(bits, field.bits)


def check_assumptions(spec: Spec, budget: Budget) -> tuple[str, ...]:
    """Refuse assumptions that no input meets. SyGuS allows them, so there they get a warning."""
    if spec.assume is spec.signature.valid:
        return ()
    if spec.table is not None and spec.assume.op == "cover":  # it lists its rows
        return ()
    if engine_for(spec.inputs, spec.assume, budget).find(spec.assume) is not None:
        return ()
    cause = "the assumptions contradict each other, so any program meets the spec"
    if spec.format != "sygus":
        raise InputError(cause, spec.source)
    return (f"{spec.source}: {cause}",)
