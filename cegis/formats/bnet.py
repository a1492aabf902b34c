"""Read Boolean networks. Each rule is an output over its own regulators."""

import re
from collections.abc import Callable, Sequence

from lark import Token, Tree

from cegis.formats.language.syntax import combine
from cegis.formats.limits import MAX_INPUTS, check_limit
from cegis.formats.naming import original_names
from cegis.formats.parsing import Node, error_at, fold, leaves, load_parser, parse
from cegis.formats.text import shown
from cegis.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    call,
    iff,
    var,
    variables,
)
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError

_CONSTANTS = {"0": FALSE, "1": TRUE, "false": FALSE, "true": TRUE}
# BoolNet's operators, from their operands and the threshold that ends those named sum...
_OPERATORS: dict[str, Callable[[Sequence[Formula], int], Formula]] = {
    "all": lambda args, _: all_of(args),
    "any": lambda args, _: any_of(args),
    "maj": lambda args, _: ~at_most(len(args) // 2, args),
    "sumgt": lambda args, count: ~at_most(count, args),
    "sumlt": lambda args, count: at_most(count - 1, args),
    "sumis": lambda args, count: at_most(count, args) & ~at_most(count - 1, args),
}
_TEMPORAL = ("timeis", "timegt", "timelt")
RESERVED = (*_OPERATORS, *_TEMPORAL, "true", "false", "targets")
_NO_TIME = "a rule may read only the previous state"
_WORDING = {
    "NAME": "a name",
    "BANG": "'!'",
    "LPAR": "'('",
    "_AND": "'&'",
    "_OR": "'|'",
    "RPAR": "')'",
    "COMMA": "','",
}


def parse_bnet(text: str, source: str) -> Spec:
    originals = original_names(text)

    def name_of(token: Token) -> str:
        if token.isdigit():
            raise error_at(token, f"{shown(token.value)} is neither a name nor 0 or 1", source)
        return originals.get(token, str(token))

    def leaf(token: Token) -> Formula:
        return _CONSTANTS[token.lower()] if token.lower() in _CONSTANTS else var(name_of(token))

    def branch(kind: str, args: Sequence[Formula]) -> Formula:
        operator, _, count = kind.partition(" ")
        return _OPERATORS[operator](args, int(count)) if count else combine(kind, args)

    bodies: dict[str, Node] = {}
    for target, body in _rules(text, source):
        if target.lower() in _CONSTANTS:
            raise error_at(target, "a constant cannot be a target", source)
        if name_of(target) in bodies:
            raise error_at(target, f"a second rule for {shown(name_of(target))}", source)
        bodies[name_of(target)] = body
    read = {
        name: [name_of(token) for token in leaves(body) if token.lower() not in _CONSTANTS]
        for name, body in bodies.items()
    }
    inputs = tuple(dict.fromkeys([*bodies, *(name for names in read.values() for name in names)]))
    check_limit(len(inputs), MAX_INPUTS, "inputs", source)
    order = {name: index for index, name in enumerate(inputs)}
    regulators = {name: tuple(sorted(set(read[name]), key=order.__getitem__)) for name in bodies}
    constraint = all_of(
        iff(call(name, variables(regulators[name])), fold(body, leaf, branch))
        for name, body in bodies.items()
    )
    free = " ".join(inputs[len(bodies) :])
    notes = (f"names without a rule are inputs: {shown(free)}",) if free else ()
    return Spec(inputs, tuple(bodies), constraint, parameters=regulators, notes=notes)


def _rules(text: str, source: str) -> list[tuple[Token, Node]]:
    rules = []
    parser = load_parser("bnet", maybe_placeholders=False)
    tree = parse(parser, text, source, wording=_WORDING, hint=_hint)
    for node in list(tree.find_data("operator")):
        _resolve_operator(node, source)
    for line in tree.children:
        assert isinstance(line, Tree)
        target, body, *extra = line.children
        assert isinstance(target, Token)
        heading = isinstance(body, Token) and body.lower() in ("factors", "functions")
        if heading and target.lower() == "targets":
            continue
        if extra and not re.fullmatch(r"1(\.0*)?", str(extra[0])):
            cause = (
                "a probability other than 1 marks a probabilistic network, which is not supported"
            )
            raise error_at(extra[0], cause, source)
        rules.append((target, body))
    if not rules:
        raise InputError("this network has no rules", source)
    return rules


def _resolve_operator(node: Tree[Token], source: str) -> None:
    """Move the name and threshold into the node's label, so that its leaves are all operands."""
    token, *operands = node.children
    name, count = str(token).lower(), "0"
    if name in _TEMPORAL:
        raise error_at(token, f"{name} is not supported: {_NO_TIME}", source)
    if name not in _OPERATORS:
        cause = f"unknown operator {shown(str(token))}; choose from {', '.join(_OPERATORS)}"
        raise error_at(token, cause, source)
    if name.startswith("sum"):
        last = operands.pop()
        if not (operands and isinstance(last, Token) and re.fullmatch("[0-9]{1,9}", last)):
            raise error_at(token, f"{name} ends in a number, as in {name}(a, b, c, 1)", source)
        count = last
    node.data, node.children = f"{name} {count}", operands


def _hint(found: str, _expected: set[str]) -> str:
    return f"; time delays are not supported: {_NO_TIME}" if found == "[" else ""
