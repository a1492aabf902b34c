"""A program over fields in SMT-LIB, whatever its shape."""

from collections.abc import Collection

from cegis.logic.fields import Field
from cegis.logic.smt_notation import smt_test, smt_value
from cegis.synthesis.edits.parts import Bracketed, Cases, Chain, Leaf, Outcome, Part

_NAMES = {"implies": "=>", "iff": "="}


class NoTerm(Exception):
    """It computes with fields, or slices one."""


def smt_term(part: Part | None, fields: Collection[Field]) -> str:
    match part:
        case Leaf(measure=measure) if measure is not None and measure.field in fields:
            test = smt_test(measure.field, part.test)
            return f"(not {test})" if part.negated else test
        case Leaf(measure=None) if part.definition is not None:
            return smt_term(part.definition, fields)
        case Leaf(measure=None) if part.formula.op == "const":
            return str(part.formula.data).lower()
        case Bracketed():
            inner = smt_term(part.inner, fields)
            return f"(not {inner})" if part.negates else inner
        case Chain():
            terms = " ".join(smt_term(operand, fields) for operand in part.operands)
            return f"({_NAMES.get(part.op, part.op)} {terms})"
        case Outcome() if part.bits and all(bit.op == "const" for bit in part.bits):
            code = int("".join("01"[bit.data] for bit in part.bits), 2)
            return smt_value(part.output.type, code)
        case Cases():
            *values, default = (smt_term(outcome, fields) for outcome in part.outcomes)
            tests = (smt_term(rule.condition, fields) for rule in part.rules[:-1])
            opened = [f"(ite {test} {value} " for test, value in zip(tests, values, strict=True)]
            return "".join(opened) + default + ")" * len(opened)
    raise NoTerm
