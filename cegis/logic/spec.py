"""A specification: wherever `assume` holds, the outputs must satisfy `constraint`."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from attrs import Factory, evolve, field, frozen

from cegis.logic.fields import Field, Signature, bit_signature
from cegis.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    call,
    calls_in,
    const,
    flatten,
    iff,
    replace_calls,
    substitute,
    support,
    variables,
)
from cegis.logic.grammar import Grammar
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldProgram, RuleList
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError, close_match

Only = str | int | Sequence[str | int] | None
MAX_OUTCOMES = 256  # codes of an output that are tried one by one; more need `outcomes`
_MAX_SPLIT_STEPS = 200_000  # shared definitions could otherwise unfold exponentially


@frozen(eq=False, repr=False)
class Spec:
    """What is asked of some outputs: wherever `assume` holds, they must meet `constraint`."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    constraint: Formula  # over the inputs and calls of the outputs
    assume: Formula = field(default=TRUE, kw_only=True)  # over the inputs alone
    # The variables of an output's program, where they are not simply the inputs.
    parameters: Mapping[str, tuple[str, ...]] = field(factory=dict, kw_only=True)
    grammars: Mapping[str, Grammar] = field(factory=dict, kw_only=True)  # by output
    # Values for the options of `synthesize` that the caller leaves unset, under their names.
    defaults: Mapping[str, Any] = field(factory=dict, kw_only=True)
    source: str = field(default="<spec>", kw_only=True)
    format: str = field(default="cegis", kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # how the file was read
    reading: Mapping[str, Any] | None = field(default=None, kw_only=True)  # of a table, as JSON
    warnings: tuple[str, ...] = field(default=(), kw_only=True)
    # The fields whose bits `inputs` are. `assume` includes their validity.
    signature: Signature = field(
        default=Factory(lambda spec: bit_signature(spec.inputs), takes_self=True), kw_only=True
    )
    # Of the outputs that are not bool. Their calls are named after their bits.
    types: Mapping[str, Type] = field(factory=dict, kw_only=True)
    # For such an output, a few codes that between them stand for all: by default, all.
    outcomes: Mapping[str, tuple[int, ...]] = field(factory=dict, kw_only=True)
    # The program that the file itself states for an output, where it states one.
    stated: Mapping[str, Program] = field(factory=dict, kw_only=True)
    is_stated: bool = field(default=False, kw_only=True)  # it asks for `stated` and no more
    table: Any = field(default=None, kw_only=True)  # the table that it was read from, if any
    function: Any = field(default=None, kw_only=True)  # likewise, the reading of a Python function

    @classmethod
    def of_functions(
        cls, inputs: Sequence[str], functions: Mapping[str, Formula], **details: Any
    ) -> "Spec":
        """The spec that asks for exactly these functions, as a circuit does."""
        args = variables(inputs)
        constraint = all_of(iff(call(name, args), body) for name, body in functions.items())
        return cls(tuple(inputs), tuple(functions), constraint, **details)

    @classmethod
    def of_programs(
        cls, signature: Signature, programs: Mapping[str, FieldProgram], **details: Any
    ) -> "Spec":
        """The typed spec that asks for exactly these programs, wherever `assume` holds."""
        bits = {k: f for name, p in programs.items() for k, f in p.functions(name).items()}
        details["assume"] = signature.valid & details.get("assume", TRUE)
        return evolve(
            cls.of_functions(signature.bits, bits, signature=signature, **details),
            outputs=tuple(programs),
            types={name: p.type for name, p in programs.items() if p.type != BOOL},
            outcomes={
                n: tuple(sorted({0, 1, *p.cases}))
                for n, p in programs.items()
                if p.type.count > MAX_OUTCOMES and isinstance(p, RuleList)
            },
            stated=programs,
            is_stated=True,
        )

    def __repr__(self) -> str:
        return f"<Spec {self.source}: {len(self.inputs)} inputs, {len(self.outputs)} outputs>"

    def parameters_of(self, output: str) -> tuple[str, ...]:
        """The bits that the output's program may read."""
        return self.parameters.get(output, self.inputs)

    def signature_of(self, output: str) -> Signature:
        """The fields that the output's program may read."""
        if output in self.parameters:
            return bit_signature(self.parameters[output])
        return self.signature

    def field_of(self, output: str) -> Field:
        """The output, with its type."""
        return Field(output, self.types.get(output, BOOL))

    def digest(self) -> str:
        """A hash of what is asked: comments, layout and line ends do not change it."""
        digest = hashlib.sha256(repr((self.inputs, self.outputs)).encode())
        if not self.signature.is_bits:
            digest.update(
                " ".join(map(str, (self.signature, *map(self.field_of, self.outputs)))).encode()
            )
        for op, args, data in flatten(self.assume) + flatten(self.constraint):
            data = [(hex(mask), hex(value)) for mask, value in data] if op == "cover" else data
            digest.update(repr((op, args, data)).encode())
        return digest.hexdigest()

    def violated_by(self, functions: Mapping[str, Formula]) -> Formula:
        """The inputs at which these functions, over their parameters, break the spec."""
        return self.assume & ~self.bind(self.constraint, functions)

    def bind(self, formula: Formula, functions: Mapping[str, Formula]) -> Formula:
        """Put these functions, over their parameters, in place of the calls."""
        as_given = variables(self.inputs)

        def value_of(output: str, args: tuple[Formula, ...]) -> Formula:
            names = self.parameters_of(output)
            if args == (as_given if names is self.inputs else variables(names)):
                return functions[output]
            return substitute([functions[output]], dict(zip(names, args, strict=True)))[0]

        return replace_calls(formula, value_of)

    def only(self, keys: Iterable[str | int]) -> "Spec":
        """The spec of some outputs, together with any that a relation ties to them."""
        wanted = {find_output(key, self.outputs, self.source) for key in keys}
        groups = [group for group in self.groups if wanted.intersection(group.outputs)]
        kept = {name for group in groups for name in group.outputs}
        outputs = tuple(name for name in self.outputs if name in kept)
        return evolve(self, outputs=outputs, constraint=all_of(g.constraint for g in groups))

    @cached_property
    def groups(self) -> tuple["Spec", ...]:
        """One spec for each set of outputs that constrain each other, over the same inputs."""
        if len(self.outputs) == 1:
            return (evolve(self),)
        leader = {name: name for name in self.outputs}

        def find(name: str) -> str:
            while leader[name] != name:
                leader[name] = leader[leader[name]]
                name = leader[name]
            return name

        owner = {bit: name for name in self.types for bit in self.field_of(name).bits}
        pieces = [
            (p, [owner.get(c.data, c.data) for c in calls_in(p)])
            for p in _conjuncts(self.constraint)
        ]
        for _, names in pieces:
            for name in names[1:]:
                leader[find(name)] = find(names[0])
        members: dict[str, list[str]] = {}
        for name in self.outputs:
            members.setdefault(find(name), []).append(name)
        owned: dict[str | None, list[Formula]] = {key: [] for key in (*members, None)}
        for piece, names in pieces:
            owned[find(names[0]) if names else None].append(piece)
        return tuple(
            evolve(self, outputs=tuple(names), constraint=all_of(owned[key] + owned[None]))
            for key, names in members.items()
        )

    @cached_property
    def is_pointwise(self) -> bool:
        """Whether every output is a function of the inputs, called on nothing but the inputs."""
        args = variables(self.inputs)
        return all(self.parameters_of(name) == self.inputs for name in self.outputs) and all(
            node.args == args for node in calls_in(self.constraint)
        )

    @property
    def is_function(self) -> bool:
        """Whether this asks for one output, point by point: a truth table with don't-cares."""
        if len(self.outputs) != 1 or not self.is_pointwise:
            return False
        name = self.outputs[0]
        return name in self.outcomes or self.types.get(name, BOOL).count <= MAX_OUTCOMES

    def over_parameters(self) -> "Spec":
        """The same problem with the outputs' parameters as its inputs, where that is possible."""
        signatures = {self.parameters_of(name) for name in self.outputs}
        arguments = {node.args for node in calls_in(self.constraint)}
        if len(signatures) != 1 or len(arguments) > 1 or self.is_pointwise:
            return self
        names = signatures.pop()
        args = arguments.pop() if arguments else variables(names)
        renaming = {a.data: v for a, v in zip(args, variables(names), strict=True) if a.op == "var"}
        if len(renaming) < len(args) or support(self.assume, self.constraint) - renaming.keys():
            return self
        assume, constraint = substitute([self.assume, self.constraint], renaming)
        renamed = evolve(self, inputs=names, signature=bit_signature(names), parameters={})
        return evolve(renamed, assume=assume, constraint=constraint)

    def requires(self, value: int) -> Formula:
        """For a spec that `is_function`: the inputs at which every other value is forbidden."""
        if value not in self._required:  # kept, so that engines translate them once
            others = (~where for code, where in self.allowed.items() if code != value)
            self._required[value] = all_of([self.assume, *others])
        return self._required[value]

    @cached_property
    def _required(self) -> dict[int, Formula]:
        return {}

    @cached_property
    def care(self) -> Formula:
        """The inputs at which the spec says something. For a relation, all that are assumed."""
        if len(self.groups) > 1:
            return any_of(group.care for group in self.groups)
        if not self.is_function:
            return self.assume
        if len(self.allowed) <= 2:
            return self.assume & any_of(~where for where in self.allowed.values())
        return self.assume & at_most(1, list(self.allowed.values()))

    @property
    def constrained(self) -> Formula:
        """The inputs at which a program can be wrong, and perhaps more."""
        return self.assume if self.types else self.care

    @cached_property
    def narrowed(self) -> Formula:
        """For a spec that `is_function`: the inputs at which it allows several values, not all."""
        if len(self.allowed) <= 2:
            return FALSE
        return self.assume & ~self.care & ~all_of(self.allowed.values())

    @cached_property
    def allowed(self) -> dict[int, Formula]:
        """For a spec that `is_function`: where the output may have each code."""
        output = self.field_of(self.outputs[0])
        place = {bit: place for place, bit in enumerate(reversed(output.bits))}
        return {
            code: replace_calls(self.constraint, lambda bit, _: const(code >> place[bit] & 1))  # noqa: B023
            for code in self.outcomes.get(output.name, range(output.type.count))
        }


def _conjuncts(formula: Formula) -> list[Formula]:
    """Split a conjunction, also under negations and guards: a -> y & z gives a -> y, a -> z."""
    found: list[Formula] = []
    seen: set[tuple[Formula, Formula, bool]] = set()
    stack = [(FALSE, formula, True)]  # stands for: excuse or (node == wanted)
    while stack:
        excuse, node, wanted = item = stack.pop()
        if item in seen:
            continue
        seen.add(item)
        splittable = node.has_call and len(seen) < _MAX_SPLIT_STEPS
        if splittable and node.op == "not":
            stack.append((excuse, node.args[0], not wanted))
        elif splittable and node.op == ("and" if wanted else "or"):
            stack.extend((excuse, arg, wanted) for arg in reversed(node.args))
        elif splittable and node.op in ("and", "or") and sum(a.has_call for a in node.args) == 1:
            others = all_of(~a if wanted else a for a in node.args if not a.has_call)
            stack.append((excuse | ~others, next(a for a in node.args if a.has_call), wanted))
        else:
            found.append(excuse | (node if wanted else ~node))
    return found


def find_output(key: str | int, outputs: tuple[str, ...], source: str) -> str:
    """An output by name or else by 0-based index."""
    if isinstance(key, str) and key in outputs:
        return key
    if str(key).isdecimal() and len(str(key)) < 10 and int(key) < len(outputs):
        return outputs[int(key)]
    hint = close_match(str(key), outputs) or f" (there are {len(outputs)}, counted from 0)"
    raise InputError(f"no output {key!r}{hint}", source)


def output_keys(only: Only) -> tuple[str | int, ...]:
    """Callers name one output, several, or none for all."""
    return (only,) if isinstance(only, str | int) else tuple(only or ())
