"""Read a program over fields: as a rule list if it has that shape, term for term as written."""

from collections.abc import Mapping, Sequence

from lark import Token, Tree

from cegis.formats.language.operands import Tested
from cegis.formats.language.shapes import OtherShape, rules_in, terms_in
from cegis.formats.language.syntax import constant_of, is_name, name_of, operands_of
from cegis.formats.language.typed import TypedScope
from cegis.formats.parsing import Node, fold, leaves
from cegis.logic.boxes import Box, Test
from cegis.logic.fields import Field, Signature
from cegis.logic.rule_lists import FieldExpression, FieldProgram, RuleList
from cegis.logic.types import BOOL

_SIGNS = {"not": "!", "and": " & ", "or": " | ", "xor": " ^ ", "implies": " -> ", "iff": " <-> "}


def field_program(
    body: Node,
    signature: Signature,
    output: Field,
    scope: TypedScope,
    defines: Sequence[Tree[Token]],
) -> FieldProgram:
    if (rules := written_list(body, signature, output, scope, {})) is not None:
        return rules
    bits = scope.code_bits(scope.evaluate(body), output)
    lines = [f"define {line.children[0]} = {_text(line.children[1])}" for line in defines]
    tests = sum(is_name(token) and token.strip('"') in signature.names for token in leaves(body))
    return FieldExpression(signature, output.type, bits, "\n".join([*lines, _text(body)]), tests)


def written_list(
    body: Node, signature: Signature, output: Field, scope: TypedScope, named: Mapping[str, Node]
) -> RuleList | None:
    """The body as rules, if it is a list. Its conditions may use `named` conjunctions of tests."""

    def box(parts: Sequence[Node], wanted: bool) -> Box:
        return _box(parts if wanted else [Tree("not", [part]) for part in parts], signature, scope)

    def outcome(node: Node) -> int:
        is_constant = isinstance(node, Token) or node.data == "negative"
        code = scope.outcome(scope.evaluate(node), output) if is_constant else None
        if code is None:
            raise OtherShape
        return code

    rules, default = rules_in(body)
    try:
        if rules or output.type != BOOL:
            listed = [(box(_conjuncts(test, named, scope), True), outcome(v)) for test, v in rules]
            return RuleList(signature, tuple(listed), outcome(default), output.type)
        form, boxes = terms_in(body, box)
    except OtherShape:
        return None
    inside = int(form == "dnf")
    return RuleList(signature, tuple((box, inside) for box in boxes), 1 - inside, BOOL, form)


def _conjuncts(condition: Node, named: Mapping[str, Node], scope: TypedScope) -> list[Node]:
    """With each name of a conjunction replaced by its parts, once."""
    found, seen = [], set()
    pending = list(operands_of(condition, "and"))
    while pending:
        node = pending.pop()
        name = name_of(node, scope.source, is_value=True) if is_name(node) else None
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
                raise OtherShape
            index = signature.index(tested.word.field.name)
            box[index] = test if (old := box[index]) is None else test.meet(old)
            if box[index] is None:
                raise OtherShape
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
