"""Read a program over fields: as a rule list if it has that shape, term for term as written."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from lark import Token, Tree

from cegis.formats.language.operands import Tested
from cegis.formats.language.syntax import constant_of, name_of, operands_of
from cegis.formats.language.typed import TypedScope
from cegis.formats.parsing import Node, fold, leaves
from cegis.logic.boxes import Box, Test
from cegis.logic.fields import Field, Signature
from cegis.logic.rule_lists import FieldExpression, FieldProgram, Form, RuleList
from cegis.logic.types import BOOL

_SIGNS = {"not": "!", "and": " & ", "or": " | ", "xor": " ^ ", "implies": " -> ", "iff": " <-> "}


class _OtherShape(Exception):
    pass


def scope_of(signature: Signature, source: str) -> TypedScope:
    return TypedScope({field: field.variables for field in signature}, source)


def field_program(
    body: Node, signature: Signature, output: Field, scope: TypedScope, defines: Sequence[Node]
) -> FieldProgram:
    if (rules := written_list(body, signature, output, scope, {})) is not None:
        return rules
    bits = scope.code_bits(scope.evaluate(body), output)
    text = "".join(
        f"define {line.children[0]} = {_text(line.children[1])}\n"
        for line in defines
        if isinstance(line, Tree)
    )
    tests = sum(
        token.type in ("NAME", "QUOTED") and token.strip('"') in signature.names
        for token in leaves(body)
    )
    return FieldExpression(signature, output.type, bits, text + _text(body), tests)


def written_list(
    body: Node, signature: Signature, output: Field, scope: TypedScope, named: Mapping[str, Node]
) -> RuleList | None:
    """The body as rules, if it is a list. Its conditions may use `named` conjunctions of tests."""
    for read in (partial(_as_list, named=named), _as_terms):
        with suppress(_OtherShape):
            return read(body, signature, output, scope)
    return None


def _as_list(
    body: Node, signature: Signature, output: Field, scope: TypedScope, named: Mapping[str, Node]
) -> RuleList:
    def outcome(node: Node) -> int:
        code = (
            None
            if getattr(node, "data", "negative") != "negative"
            else scope.outcome(scope.evaluate(node), output)
        )
        if code is None:
            raise _OtherShape
        return code

    *pairs, default = operands_of(body, "cases")
    if output.type == BOOL and not pairs:
        raise _OtherShape
    rules = [
        (_box(_conjuncts(test, named, scope), signature, scope), outcome(then))
        for test, then in zip(pairs[::2], pairs[1::2], strict=True)
    ]
    return RuleList(signature, tuple(rules), outcome(default), output.type)


def _as_terms(body: Node, signature: Signature, output: Field, scope: TypedScope) -> RuleList:
    if output.type != BOOL:
        raise _OtherShape
    form: Form = "dnf"
    try:
        terms = [part for part in operands_of(body, "or") if constant_of(part) is not False]
        boxes = [_box(operands_of(term, "and"), signature, scope) for term in terms]
    except _OtherShape:
        clauses, form = operands_of(body, "and"), "cnf"
        boxes = [
            _box([Tree("not", [x]) for x in operands_of(c, "or")], signature, scope)
            for c in clauses
        ]
    return RuleList(
        signature, tuple((box, int(form == "dnf")) for box in boxes), int(form == "cnf"), BOOL, form
    )


def _conjuncts(condition: Node, named: Mapping[str, Node], scope: TypedScope) -> list[Node]:
    """With each name of a conjunction replaced by its parts, once."""
    found, seen = [], set()
    pending = list(operands_of(condition, "and"))
    while pending:
        node = pending.pop()
        is_name = isinstance(node, Token) and node.type in ("NAME", "QUOTED")
        name = name_of(node, scope.source, is_value=True) if is_name else None
        if name is None or name not in named:
            found.append(node)
        elif name not in seen:
            seen.add(name)
            pending += operands_of(named[name], "and")
    return found[::-1]


def _box(conjuncts: Sequence[Node], signature: Signature, scope: TypedScope) -> Box:
    box: list[Test | None] = [None] * len(signature)
    pending = list(conjuncts)
    while pending:
        node = pending.pop()
        (inner,) = operands_of(node, "not")
        if inner is not node and (twice := operands_of(inner, "not")[0]) is not inner:
            pending += operands_of(twice, "and")
        elif constant_of(node) is not True:
            tested = scope.tested(scope.evaluate(node))
            if not isinstance(tested, Tested) or (test := tested.on_field()) is None:
                raise _OtherShape
            index = signature.index(tested.word.field.name)
            box[index] = test if (old := box[index]) is None else test.meet(old)
            if box[index] is None:
                raise _OtherShape
    return tuple(box)


def _text(node: Node) -> str:
    """With brackets around every part that is not a test."""

    def branch(op: str, parts: Sequence[str]) -> str:
        match op:
            case "cases":
                rules = " elif ".join(
                    f"{c} then {v}" for c, v in zip(parts[::2], parts[1::2], strict=False)
                )
                return f"(if {rules} else {parts[-1]})"
            case "not":
                return f"!{parts[0]}"
            case "slice":
                return f"{parts[0]}[{':'.join(parts[1:])}]"
            case "call":
                return f"{parts[0]}({', '.join(parts[1:])})"
            case "set":
                return "{" + ", ".join(parts) + "}"
            case "range" | "negative":
                return (".." if op == "range" else "").join(parts)
        return "(" + (_SIGNS | {"within": " in "}).get(op, " ").join(parts) + ")"

    return fold(node, str, branch)
