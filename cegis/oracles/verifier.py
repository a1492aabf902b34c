"""The verifier that other tools embed."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from random import Random
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias, TypeVar

from cegis.core.answers import Counterexample, NoneNearby, Unknown, Verified
from cegis.core.history import History
from cegis.core.questions import Candidate, Problem
from cegis.core.rules.builtin import L1, Hamming
from cegis.core.rules.registry import get_rule, require_weighted_inputs
from cegis.core.rules.rule import Query, Rule, depends_on_history
from cegis.logic.formula import Formula, any_of, cover
from cegis.logic.points import Cube, PointLike, to_point
from cegis.logic.programs import Expression, Program
from cegis.logic.spec import Only, Spec, output_keys
from cegis.oracles.checker import EquivalenceChecker, Functions, check_assumptions
from cegis.oracles.coerce import as_functions, as_spec
from cegis.oracles.forms import Assumptions, Inputs, SpecLike, Text, is_function
from cegis.oracles.models import Model, is_ensemble, read_model
from cegis.oracles.turns import Turns
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.solvers.choose import check_backend
from cegis.solvers.engine import flipped_inputs

if TYPE_CHECKING:  # they are slow to load
    from cegis.formats.functions.pairs import Pair
    from cegis.oracles.contrast.request import Search
    from cegis.oracles.dmn_verdicts import ModelCheck
    from cegis.oracles.rewrites import Verdict

T = TypeVar("T")
_MAX_CHECKERS = 32  # each holds a solver, for one choice of outputs
_LISTING_BATCH = 64  # listed points are encoded again at each step, until a batch is full


class _HasPrograms(Protocol):
    @property
    def programs(self) -> Mapping[str, Program]: ...


CandidateLike: TypeAlias = SpecLike | bool | _HasPrograms


class Verifier:
    """Checks candidates against one spec, and picks counterexamples by a rule.

    `spec` is a Spec, a file, spec or formula text, a Program, a Z3 or SymPy expression, a
    mapping from output names to such formulas, or a fitted tree model.

    `inputs` orders the variables of formulas, which are otherwise taken as they first appear, or
    declares them as a spec does: "age: 0..120 member".
    Only inputs that meet `assume` count. Calls from several threads take turns.
    """

    def __init__(
        self,
        spec: SpecLike | Model,
        *,
        inputs: Inputs | None = None,
        assume: Assumptions | None = None,
        rule: str | Rule | None = None,
        backend: str = "auto",
        seed: int = 0,
    ) -> None:
        self._ensemble: Search | None = None
        if is_ensemble(spec):
            self._ensemble = _ensemble_search(spec, inputs, assume)
            self._signature, defaults = self._ensemble.signature, dict[str, Any]()
        else:
            self._spec = as_spec(spec, inputs, assume)
            self._signature, defaults = self._spec.signature, dict(self._spec.defaults)
        self.rule = get_rule(rule or defaults.get("rule", "smallest"), ties=defaults.get("ties"))
        require_weighted_inputs(self.rule, self._signature.names)
        self._searches: dict[tuple[str | int, ...], Search] = {}
        self._backend, self._rng = check_backend(backend), Random(seed)
        self._checkers: dict[tuple[str | int, ...], EquivalenceChecker] = {}
        self._turns = Turns()
        self._has_inputs = False  # whether some input is known to meet the assumptions

    @property
    def spec(self) -> Spec:
        """What it checks. An ensemble of trees is none."""
        if self._ensemble is not None:
            raise InputError(
                "of an ensemble of trees, a verifier gives contrasts and reasons alone"
            )
        return self._spec

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is odd about the spec, such as an output that nothing constrains."""
        if self._ensemble is not None:
            return ()
        return self.spec.warnings + check_assumptions(self.spec, self._turns.budget(None))

    def check(
        self,
        candidate: CandidateLike,
        *,
        anchor: PointLike | None = None,
        radius: int | None = None,
        fixed: Collection[str] = (),
        rule: str | Rule | None = None,
        only: Only = None,
        by_position: bool = False,
        seed: int | str | None = None,
        timeout: float | None = None,
    ) -> Verified | Counterexample | NoneNearby | Unknown:
        """Check a program, text, Z3 expression, circuit or file, or a mapping of them by output."""
        budget, query = self._turns.budget(timeout), self._query(anchor, radius)
        chosen = self.rule
        if rule is not None:
            chosen = require_weighted_inputs(get_rule(rule), self.spec.signature.names)
        needs_pair = self._needs_pair(candidate)
        if only is None and isinstance(candidate, Candidate) and not needs_pair:
            only = tuple(candidate)
        asked = {"anchor": anchor, "radius": radius, "fixed": fixed, "only": only, "seed": seed}
        if needs_pair:
            return self._check_function(candidate, by_position, chosen, budget, asked)
        if _is_dmn(self.spec) or _is_dmn(candidate):
            model, programs = self._model_check(candidate, by_position, chosen, budget)
            answer: Verdict = model.check(programs, budget.remaining(), **asked)
            return answer
        rng = self._rng if seed is None else Random(seed)

        def work(checker: EquivalenceChecker) -> Verified | Counterexample | NoneNearby:
            wanted = checker.spec.outputs
            functions = as_functions(candidate, self.spec, wanted, by_position=by_position)
            followed = _first_round_of(chosen, checker, functions)
            return checker.answer(functions, followed, query, rng, budget, self._held(fixed, query))

        return self._run(only, work, budget)

    def _check_function(
        self, candidate: Any, by_position: bool, rule: Rule, budget: Budget, asked: dict[str, Any]
    ) -> "Verdict":
        from cegis.oracles.rewrites import by_name, verdict

        asked = asked | {"only": by_name(self.spec, asked["only"])}

        def check(spec: Spec, programs: Any) -> "Verdict":
            with self._beside(spec, rule, budget) as verifier:
                return verifier.check(programs, **asked)

        pair = self._paired(candidate, by_position, asked["only"], budget)
        return pair if isinstance(pair, Unknown) else verdict(pair, check)

    def _model_check(
        self, candidate: Any, by_position: bool, rule: Rule, budget: Budget
    ) -> "tuple[ModelCheck, Any]":
        """For DMN on either side, with the candidate's programs."""
        from cegis.oracles.dmn_verdicts import ModelCheck, prepared

        self._turns.require_open()
        spec, draft, programs = prepared(self.spec, candidate, by_position)
        return ModelCheck(spec, draft, lambda spec: self._beside(spec, rule, budget)), programs

    def counterexamples(
        self,
        candidate: CandidateLike,
        *,
        anchor: PointLike | None = None,
        radius: int | None = None,
        fixed: Collection[str] = (),
        only: Only = None,
        by_position: bool = False,
        timeout: float | None = None,
    ) -> Iterator[Counterexample | Unknown]:
        """Every admitted counterexample, best first. A listing cut short ends in Unknown."""
        budget, query = self._turns.budget(timeout), self._query(anchor, radius)
        asked: dict[str, Any] = {"anchor": anchor, "radius": radius, "fixed": fixed, "only": only}
        if self._needs_pair(candidate):
            from cegis.oracles.rewrites import by_name, confirmed

            asked["only"] = by_name(self.spec, only)
            pair = self._paired(candidate, by_position, only, budget)
            if isinstance(pair, Unknown):
                yield pair
                return
            with self._beside(pair.spec, self.rule, budget) as verifier:
                yield from confirmed(pair, verifier.counterexamples(pair.candidate.stated, **asked))
            return
        if _is_dmn(self.spec) or _is_dmn(candidate):
            model, programs = self._model_check(candidate, by_position, self.rule, budget)
            yield from model.counterexamples(programs, **asked)
            return
        wanted = self._part(only).outputs
        functions = as_functions(candidate, self.spec, wanted, by_position=by_position)
        unlisted, recent = self._held(fixed, query), list[Cube]()

        def work(checker: EquivalenceChecker) -> Verified | Counterexample | NoneNearby:
            among = unlisted & ~cover(query.variables, recent)
            followed = _first_round_of(self.rule, checker, functions)
            return checker.answer(functions, followed, query, self._rng, budget, among)

        while isinstance(answer := self._run(only, work, budget), Counterexample):
            yield answer
            recent.append(Cube.of_point(to_point(answer.point, query.inputs), len(query.inputs)))
            if len(recent) == _LISTING_BATCH:  # set aside, so that engines translate them once
                unlisted, recent = unlisted & ~cover(query.variables, recent), []
        if isinstance(answer, Unknown):
            yield answer

    def contrast(
        self,
        point: Any,
        *,
        to: Any = ...,
        fixed: Collection[str] = (),
        within: Mapping[str, Any] | None = None,
        weights: Mapping[str, float] | None = None,
        output: str | int | None = None,
        radius: float | None = None,
        timeout: float | None = None,
    ) -> Counterexample | NoneNearby | Unknown:
        """The nearest input with another output, or with the output `to`.

        `expected` is the output there, and `actual` that at `point`. `fixed` inputs stay, and those
        in `within` keep to `(low, high)` or to a set. Numbers have their distance, as under `l1`,
        unless the verifier's rule has one of its own. If time runs out after some such input was
        found, the answer has a `lower_bound`.
        """
        from cegis.oracles.contrast.explaining import Start

        budget, rule = self._turns.budget(timeout), self._distance_rule
        if radius is not None and not (isinstance(radius, int | float) and radius >= 0):
            raise InputError(f"the radius must be a number from 0, not {radius!r}")
        metric = "l1" if isinstance(rule, L1) else "hamming"

        def work() -> Counterexample | NoneNearby:
            search = self._search(output, budget)
            start = Start(search, point)
            ranking = {"metric": metric, "weights": weights or rule.weights, "radius": radius}
            return start.answer(search.nearest(start.request(to, fixed, within, **ranking), budget))

        return self._turns.take(work, budget)

    def reason(
        self, point: Any, *, output: str | int | None = None, timeout: float | None = None
    ) -> dict[str, Any] | Unknown:
        """Inputs whose values at `point` alone force its output. None of them can be left out."""
        from cegis.oracles.contrast.explaining import Start

        budget = self._turns.budget(timeout)
        return self._turns.take(
            lambda: Start(self._search(output, budget), point).reason(budget), budget
        )

    @property
    def _distance_rule(self) -> Hamming:
        if isinstance(self.rule, Hamming):
            return self.rule
        return L1() if any(field.type.is_ordered for field in self._signature) else Hamming()

    def _search(self, output: str | int | None, budget: Budget) -> "Search":
        from cegis.oracles.contrast.explaining import search_for

        if self._ensemble is not None:
            return self._ensemble
        key = output_keys(output)
        if key not in self._searches:
            checker = self._checker(key, budget)
            self._searches[key] = search_for(checker, self._rng, self._distance_rule)
        return self._searches[key]

    def cancel(self) -> None:
        """From any thread: make the calls now under way answer Unknown. Later calls work."""
        self._turns.cancel()

    def close(self) -> None:
        """Cancel, release the solvers, and refuse further calls."""
        self._turns.close(self._release)

    def _release(self) -> None:
        self._checkers.clear()
        self._searches.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _needs_pair(self, candidate: Any) -> bool:
        """A Python function is read beside the other side, unless that is a program over it."""
        reading = self.spec.function
        if reading is None or is_function(candidate):
            return is_function(candidate)
        is_written = isinstance(candidate, str | Text | Spec | os.PathLike)
        return is_written or any(outcome.terms for outcome in reading.cases)

    def _paired(
        self, candidate: Any, by_position: bool, only: Only, budget: Budget
    ) -> "Pair | Unknown":
        from cegis.oracles.rewrites import pair_of

        self._turns.require_open()
        if by_position:
            raise InputError("a function's parameters match by name, and never by position")
        try:
            return pair_of(self.spec, candidate, only=only, budget=budget)
        except Stopped as stop:
            return Unknown(str(stop))

    def _beside(self, spec: Spec, rule: Rule, budget: Budget) -> "Verifier":
        """A verifier of another spec, which works for the call that has this budget."""
        verifier = Verifier(spec, rule=rule, backend=self._backend)
        verifier._rng, verifier._turns = self._rng, Turns(budget)
        return verifier

    def _run(
        self, only: Only, work: Callable[[EquivalenceChecker], T], budget: Budget
    ) -> T | Unknown:
        return self._turns.take(lambda: work(self._checker(only, budget)), budget)

    def _checker(self, only: Only, budget: Budget) -> EquivalenceChecker:
        if not self._has_inputs:
            check_assumptions(self.spec, budget)
            self._has_inputs = True
        key = output_keys(only)
        if key not in self._checkers:
            if len(self._checkers) >= _MAX_CHECKERS:
                self._release()
            self._checkers[key] = EquivalenceChecker(self._part(key), self._backend)
        return self._checkers[key]

    def _part(self, only: Only) -> Spec:
        return self.spec.only(output_keys(only)) if output_keys(only) else self.spec

    def _query(self, anchor: PointLike | None, radius: int | None) -> Query:
        inputs, signature = self.spec.inputs, self.spec.signature
        point = 0 if anchor is None else signature.point(anchor, "the anchor", partial=True)
        return Query(inputs, point, radius, signature=signature)

    def _held(self, fixed: Collection[str], query: Query) -> Formula:
        """The points that agree with the anchor on these inputs."""
        fields, names = self.spec.signature, [fixed] if isinstance(fixed, str) else fixed
        codes = fields.codes(query.anchor) if names else []
        places = map(fields.index, names)
        return ~any_of(
            x for i in places for x in flipped_inputs(fields.fields[i].variables, codes[i])
        )


def _is_dmn(given: Any) -> bool:
    if isinstance(given, Spec):
        return given.format == "dmn"
    return isinstance(given, str | os.PathLike) and str(given).lower().endswith(".dmn")


def _ensemble_search(model: Any, inputs: Inputs | None, assume: Assumptions | None) -> "Search":
    from cegis.oracles.contrast.ensembles import EnsembleSearch

    if assume is not None:
        raise InputError("an ensemble of trees takes no `assume`; give `contrast` ranges `within`")
    return EnsembleSearch(read_model(model, inputs))


def _first_round_of(rule: Rule, checker: EquivalenceChecker, functions: Functions) -> Rule:
    """A verifier keeps no history, so for a rule that reads one, each check is a first round."""
    if not depends_on_history(rule):
        return rule
    spec = checker.spec
    history = History(Problem(checker.care, spec.outputs, spec.is_function, types=spec.types), rule)
    history.candidate = Candidate(
        {n: Expression(spec.parameters_of(n), f) for n, f in functions.items()}
    )
    return history.fixed_rule()
