"""What typed fields add to a `.cegis` spec."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from attrs import evolve
from lark import Token, Tree

from cegis.formats.language.syntax import Scope, name_of
from cegis.formats.language.typed import TypedScope
from cegis.formats.language.typed_programs import written_list
from cegis.formats.parsing import error_at
from cegis.formats.text import shown
from cegis.logic.boxes import Test
from cegis.logic.fields import Signature
from cegis.logic.formula import Formula, all_of, below, call, calls_in, implies, variables
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import MAX_OUTCOMES, Spec
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for


def scope_of(
    inputs: Signature, outputs: Signature, calls: Mapping[str, Formula], source: str
) -> TypedScope:
    bits = {f: f.variables for f in inputs} | {f: tuple(calls[b] for b in f.bits) for f in outputs}
    return TypedScope(bits, source)


def example(line: Tree[Token], scope: Scope, inputs: Signature, outputs: Signature) -> Formula:
    """An input that it does not name may have any value."""
    sides = []
    for side, fields, kind in zip(
        line.children[1:], (inputs, outputs), ("input", "output"), strict=True
    ):
        assert isinstance(side, Tree)
        tests: dict[str, Formula] = {}
        for token, members in zip(side.children[::2], side.children[1::2], strict=True):
            name = name_of(token, scope.source)
            if name in tests or (name in scope.names and name not in fields.names):
                cause = "is given twice" if name in tests else f"is not an {kind}"
                raise error_at(token, f"{shown(name)} {cause}", scope.source)
            tests[name] = scope.formula(Tree("within", [token, members]))
        sides.append(all_of(tests.values()))
    return implies(*sides)


def stated(
    lines: Sequence[Tree[Token]],
    defines: Sequence[Tree[Token]],
    required: Sequence[Formula],
    scope: Scope,
    inputs: Signature,
    outputs: Signature,
) -> dict[str, RuleList]:
    """The lists of the outputs whose only requirement is `NAME == LIST` or `NAME <-> TERMS`."""
    assert isinstance(scope, TypedScope)
    mentions = Counter(node.data for part in required for node in calls_in(part))
    named = {name_of(line.children[0], scope.source): line.children[1] for line in defines}
    found: dict[str, RuleList] = {}
    for line in lines:
        equation = line.children[0]
        if not isinstance(equation, Tree) or equation.data not in ("iff", "compare"):
            continue
        name, *sign, body = equation.children
        if not isinstance(name, Token) or sign != (["=="] if equation.data == "compare" else []):
            continue
        with suppress(InputError):  # such as a value that the output cannot take
            for field in (f for f in outputs if f.name == name_of(name, scope.source)):
                if all(mentions[bit] == 1 for bit in field.bits):
                    program = written_list(body, inputs, field, scope, named)
                    if program is not None:
                        found[field.name] = program
    return found


def agreeing(
    spec: Spec, lists: Mapping[str, RuleList], examples: Sequence[Formula]
) -> dict[str, RuleList]:
    """The lists, less those of outputs about which the examples may say something else."""
    bits = {bit: f for name, rules in lists.items() for bit, f in rules.functions(name).items()}
    mentioned = {node.data for example in examples for node in calls_in(example)}
    if mentioned and mentioned <= bits.keys():
        broken = spec.assume & ~spec.bind(all_of(examples), bits)
        if engine_for(spec.inputs, broken).find(broken) is None:
            return dict(lists)
    return {
        name: rules for name, rules in lists.items() if mentioned.isdisjoint(rules.functions(name))
    }


def with_types(spec: Spec, scope: Scope, inputs: Signature, outputs: Signature) -> Spec:
    assert isinstance(scope, TypedScope)
    args, outcomes = variables(spec.inputs), {}
    valid = [
        below([call(bit, args) for bit in f.bits], f.type.count) for f in outputs if f.type != BOOL
    ]
    for field in outputs:
        tests = scope.output_tests.get(field.name, [])
        if field.type.count > MAX_OUTCOMES and tests is not None:
            codes = _telling_codes(field.type, tests)
            if codes is not None:
                outcomes[field.name] = codes
    return evolve(
        spec,
        constraint=all_of([spec.constraint, *valid]),
        assume=inputs.valid & spec.assume,
        signature=inputs,
        types={field.name: field.type for field in outputs if field.type != BOOL},
        outcomes=outcomes,
    )


def _telling_codes(type: Type, tests: Sequence[Test]) -> tuple[int, ...] | None:
    """The tests cannot tell apart the codes between two constants, so the ends stand for all."""
    patterns = [pattern for test in tests for pattern in test.patterns]
    if any(pattern.mask != type.mask for pattern in patterns):
        return None
    spans = [span for test in tests for span in test.spans]
    spans += [(pattern.value, pattern.value) for pattern in patterns]
    ends = {0, type.count - 1}
    ends.update(code for low, high in spans for code in (low - 1, low, high, high + 1))
    return tuple(sorted(code for code in ends if 0 <= code < type.count))
