"""The check that every reported program passes. It starts from the text that the user will get."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING

from attrs import evolve

from cegis import formats
from cegis.core.questions import Programs, functions_of
from cegis.formats.limits import MAX_PARSED_CHARACTERS
from cegis.logic.bitsets import evaluate
from cegis.logic.boxes import Box
from cegis.logic.formula import Formula, any_of, support
from cegis.logic.grammar import Derivation
from cegis.logic.names import is_smt_safe
from cegis.logic.programs import NormalForm, Program
from cegis.logic.rule_lists import FieldProgram, RuleList
from cegis.logic.spec import Spec
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError
from cegis.solvers.choose import listed_points
from cegis.solvers.point_set import PointSet, formula_of
from cegis.solvers.table import Table

if TYPE_CHECKING:
    from cegis.solvers.z3_engine import Z3Engine

_last = threading.local()
_RULES_AT_ONCE = 200
_TRIAL_POINTS = 1024  # they cost nothing, and stand in should the proof run out of time


def check_text(
    program: Program, output: str = "y0", budget: Budget = UNLIMITED
) -> dict[str, Formula]:
    """What the program's text computes, once it has agreed with the program on random points."""
    if isinstance(program, RuleList) and program.size > _RULES_AT_ONCE:
        return _read_in_parts(program, budget).functions(output)
    text, own = str(program), program.functions(output)
    if len(text) > MAX_PARSED_CHARACTERS and not isinstance(program, NormalForm):
        return own
    try:
        read = formats.parse_program(text, program.signature, type=program.type)
    except InputError as error:
        raise AssertionError(f"a result's text does not parse back: {error}") from error
    functions = read.functions(output)
    if read != program:
        wrong = program.signature.valid & any_of(own[bit] ^ functions[bit] for bit in own)
        rng = Random(0)
        columns = {name: rng.getrandbits(_TRIAL_POINTS) for name in program.inputs}
        if evaluate([wrong], columns, (1 << _TRIAL_POINTS) - 1)[0]:
            raise AssertionError(f"a result's text is not its program: {text[:200]}")
    return functions


def _read_in_parts(program: RuleList, budget: Budget) -> RuleList:
    """Parsing cannot be interrupted, so a long list is read back a few lines at a time."""
    rules: list[tuple[Box, int]] = []
    for start in range(0, program.size, _RULES_AT_ONCE):
        budget.check()
        part = evolve(program, rules=program.rules[start : start + _RULES_AT_ONCE])
        read = formats.parse_program(str(part), program.signature, type=program.type)
        if not isinstance(read, RuleList) or read.default != part.default:
            check_text(part)
            read = part
        rules += read.rules
    return program if tuple(rules) == program.rules else evolve(program, rules=tuple(rules))


def prove(
    programs: Programs,
    texts: Mapping[str, Formula],
    spec: Spec | None,
    accepted: Programs,
    care: PointSet,
    budget: Budget,
) -> None:
    """The texts meet the spec or, without one, equal the accepted programs; and so does `smt2`.

    Listed rows are simply run. Anything else goes to Z3, on an encoding of its own.
    """
    rows = None
    if spec is None:
        read = (name for program in programs.values() for name in program.inputs)
        inputs = tuple(dict.fromkeys([*care.inputs, *read]))
        differs = any_of(texts[bit] ^ function for bit, function in functions_of(accepted).items())
        wrong = formula_of(care) & differs
    else:
        inputs = spec.inputs
        wrong = spec.violated_by(texts)
        if spec.is_function:
            rows = listed_points(spec.constrained, inputs)
    z3 = _z3_for(inputs, budget)
    engine = z3 if rows is None else Table(inputs, budget, rows)
    if engine.find(wrong) is not None:
        raise AssertionError(f"the final check refutes the result for {', '.join(programs)}")
    for name, program in programs.items():
        if _is_boolean(program) and all(map(is_smt_safe, support(texts[name]))):
            reader = z3 if program.inputs == inputs else _z3_for(program.inputs, budget)
            with suppress(InputError):  # it shares too much to have such a text
                if reader.differs_from_text(texts[name], program.smt2):
                    raise AssertionError(f"the SMT-LIB text of {name} is not its program")


def _is_boolean(program: Program) -> bool:
    """Whether its SMT-LIB text has no macro, number or field."""
    if isinstance(program, Derivation):
        return program.is_boolean
    return not isinstance(program, FieldProgram)


def _z3_for(inputs: tuple[str, ...], budget: Budget) -> "Z3Engine":
    """The thread's last engine, if it suits: a new one costs more than most checks do."""
    from cegis.solvers.z3_engine import Z3Engine

    engine: Z3Engine | None = getattr(_last, "engine", None)
    if engine is None or engine.inputs != inputs:
        engine = _last.engine = Z3Engine(inputs)
    engine.budget = budget
    engine.tidy()
    return engine


def check_bound(lower_bound: int, cost: int, minimal: bool) -> None:
    if lower_bound > cost or (minimal and lower_bound < cost):
        raise AssertionError(f"a result costs {cost}, and its proof gives the bound {lower_bound}")
