"""Each check drives a plug-in through small syntheses, and holds it against brute force."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from random import Random
from typing import Any

from cegis.core.answers import Counterexample
from cegis.core.oracle import Oracle, answer_of
from cegis.core.program_class import ProgramClass
from cegis.jobs.conformance.rules import check_inputs
from cegis.jobs.run.final_check import check_text
from cegis.jobs.run.session import Session
from cegis.jobs.synthesize import synthesize
from cegis.logic.bitsets import holds
from cegis.logic.points import Cube, to_bits
from cegis.logic.programs import DNF, Program
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import CegisError
from cegis.runtime.plugins import load_plugin
from cegis.synthesis.classes.registry import ClassLike, get_class, make_class
from cegis.synthesis.policies import PolicyLike, get_policy
from cegis.synthesis.synthesizers.registry import SynthesizerLike, get_synthesizer

_INPUTS = ("a", "b", "c")
_TARGETS = 12  # the faults that these checks look for show on nearly every target
_MAX_QUERIES = 2000  # no run on 8 inputs needs this many


def check_class(program_class: ClassLike, *, inputs: Sequence[str] = _INPUTS) -> None:
    """Members print as what they compute, `fit` fits, and its None is true where it is a proof."""
    prototype, names, rng = get_class(program_class), check_inputs(inputs), Random(0)
    kind, points = make_class(prototype, names), range(1 << len(names))
    with _blaming(f"class {kind.name}"):
        samples = [
            {point: bool(rng.getrandbits(1)) for point in rng.sample(points, count)}
            for count in (1, 2, 3, 4, len(points) // 2, len(points)) * _TARGETS
            if count <= len(points)
        ]
        members = [m for examples in ({}, *samples) if (m := kind.fit(examples, None))]
        if type(kind).members is not ProgramClass.members and len(names) <= len(_INPUTS):
            with suppress(Stopped):
                members += kind.listed()
        _require(members, "it has no member")
        for member in members:
            _require(
                isinstance(member, Program) and member.inputs == names,
                f"{member!r} is no Program over the inputs",
            )
            _require(kind.contains(member), f"contains() denies the member {member}")
            check_text(member)
        for examples, most in product(samples, (None, 0, *{m.size for m in members[:3]})):
            fitting = [m for m in members if _fits(m, examples, most)]
            found = kind.fit(examples, most)
            shown = {to_bits(p, len(names)): v for p, v in examples.items()}
            if found is not None:
                _require(
                    _fits(found, examples, most),
                    f"fit({shown}, {most}) gave {found}, which does not fit",
                )
            elif fitting and kind.proves_absence:
                raise AssertionError(f"fit({shown}, {most}) gave None, but {fitting[0]} fits")


def check_synthesizer(
    synthesizer: SynthesizerLike,
    *,
    program_class: ClassLike = "dnf",
    inputs: Sequence[str] = _INPUTS,
) -> None:
    """It proposes members, finds every target that is one, and does so alike in every run."""
    chosen, names = get_synthesizer(synthesizer), check_inputs(inputs)
    kind = make_class(get_class(program_class), names)

    def nearest(target: Program) -> Program:
        """A member that agrees with as much of the start of the target's table as one can."""
        for count in reversed(range((1 << len(names)) + 1)):
            if member := kind.fit({point: target(point) for point in range(count)}, None):
                return member
        raise AssertionError("its class has no member")

    with _blaming(f"synthesizer {chosen.name}"):
        _check_runs(
            names, ("smallest", "random"), nearest, synthesizer=chosen, program_class=program_class
        )


def check_policy(policy: PolicyLike, *, inputs: Sequence[str] = _INPUTS) -> None:
    """Its queries are well formed, the same in every run, and lead to acceptance."""
    chosen = get_policy(policy)
    with _blaming(f"policy {chosen.name}"):
        _check_runs(check_inputs(inputs), ("hamming", "proximity"), lambda t: t, policy=chosen)


def check_oracle(oracle: str | Oracle | type[Oracle], *, max_queries: int = _MAX_QUERIES) -> None:
    """It leads to an accepted program, and each answer is true of that one and keeps the rule."""
    chosen = load_plugin(oracle, Oracle, "oracle")  # type: ignore[type-abstract]
    with _blaming(f"oracle {chosen.name}"):
        session = Session(oracle=chosen, blind=True, minimize=False, max_queries=max_queries)
        rounds = []
        while (question := session.ask()) is not None:
            rounds.append(session.tell(answer_of(chosen, question)))
        result = session.result
        _require(len(result.programs) == len(result.outputs), f"a synthesis ended {result.status}")
        for round in rounds:
            question, region = round.question, round.region
            name = next(iter(question.programs))
            if region is None or len(question.programs) > 1 or result[name].status != "solved":
                continue
            wrong = question.programs[name].formula ^ result.programs[name].formula
            if (point := (region & wrong).first()) is not None:
                raise AssertionError(
                    f"answer {question.number} breaks the rule '{question.rule.name}': "
                    f"the candidate is also wrong at {to_bits(point, len(question.inputs))}"
                )
            if isinstance(round.answer, Counterexample) and round.point is not None:
                admitted = holds(question.rule.admits(question.query), round.point, question.inputs)
                _require(admitted, f"answer {question.number} is not admitted")


def _check_runs(
    inputs: tuple[str, ...], rules: Sequence[str], pick: Callable[[Program], Program], **plugin: Any
) -> None:
    rng, size = Random(0), len(inputs)
    for _ in range(_TARGETS):
        ones = tuple(Cube.of_point(p, size) for p in range(1 << size) if rng.getrandbits(1))
        target = pick(DNF(inputs, ones))
        for rule, blind in product(rules, (False, True)):
            options = {"rule": rule, "blind": blind, "minimize": False, "max_queries": _MAX_QUERIES}
            first, again = (synthesize(target, **options, **plugin)["y0"] for _ in range(2))  # type: ignore[arg-type]
            where = f"on {target}, under {rule}{', blind' if blind else ''}"
            _require(first.status == "solved", f"{first.reason} ({where})")
            same = (first.queries, str(first.program)) == (again.queries, str(again.program))
            _require(same, f"two runs with one seed differ ({where})")


def _fits(member: Program, examples: dict[int, bool], most: int | None) -> bool:
    return (most is None or member.size <= most) and all(
        member(p) == v for p, v in examples.items()
    )


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


@contextmanager
def _blaming(who: str) -> Iterator[None]:
    try:
        yield
    except (AssertionError, CegisError, Stopped) as fault:
        raise AssertionError(f"{who}: {fault}") from fault
