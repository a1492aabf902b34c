"""Read a `.cegis` spec."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from attrs import evolve
from lark import Token, Tree

from cegis.formats.language.declarations import field_of
from cegis.formats.language.syntax import Scope, statements, uses_fields
from cegis.formats.limits import MAX_PARSED_CHARACTERS, check_signals
from cegis.formats.parsing import error_at, leaves
from cegis.formats.rows import cube_of
from cegis.formats.text import check_size, natural, shown
from cegis.logic.bitsets import evaluate, row_columns
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, all_of, call, calls_in, cover, implies, variables
from cegis.logic.points import Cube, lowest_one
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError, close_match

Lines = Sequence[Tree[Token]]
# A spec never runs code, so it names only what is built in.
_CHOICES = {
    "class": ("dnf", "cnf", "dl", "expr"),
    "rule": ("smallest", "hamming", "l1", "proximity", "random", "any"),
    "cost": ("terms", "literals"),
    "ties": ("smallest", "random"),
}
_INPUT_LINE = re.compile(r"(?im)^[ \t]*+inputs\b([^\n#]*)")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*+"?|\w+')


class _Example(NamedTuple):
    line: int
    inputs: Cube
    outputs: str  # of 0, 1 and -


def parse_cegis(text: str, source: str) -> Spec:
    check_size(text, source, MAX_PARSED_CHARACTERS)
    # Counted before parsing, which would take long on a list far beyond the limit.
    declared = sum(len(_WORD.findall(names)) for names in _INPUT_LINE.findall(text))
    check_signals(declared, 1, source)
    lines = statements(text, source, "spec")

    def of_kind(kind: str) -> Lines:
        return [line for line in lines if line.data == kind]

    given, wanted = _signals(lines, source)
    is_typed = not given.for_outputs(field.type for field in wanted).is_bits
    inputs, outputs = given.bits, wanted.names
    args = variables(inputs)
    calls = {bit: call(bit, args) for bit in wanted.bits}
    if uses_fields(text):
        from cegis.formats.language import typed_specs

        scope: Scope = typed_specs.scope_of(given, wanted, calls, source)
    else:
        scope = Scope(dict(zip(inputs, args, strict=True)) | calls, source)
    scope.define(lines)
    assume = all_of([_assumption(line, scope) for line in of_kind("assume")])
    required = [scope.formula(line.children[0]) for line in of_kind("require")]
    required += [
        typed_specs.example(line, scope, given, wanted) for line in of_kind("named_example")
    ]
    if is_typed and of_kind("example"):
        cause = "write this example by name, as in `example age=30, role=staff -> allowed=true`"
        raise error_at(of_kind("example")[0], cause, source)
    if is_typed and of_kind("grammar"):
        raise error_at(of_kind("grammar")[0], "a grammar takes only bits", source)
    examples = [_example(line, len(inputs), len(outputs), source) for line in of_kind("example")]
    if examples:
        required += _example_constraints(examples, args, [calls[name] for name in outputs])
    constraint = all_of(required)
    if not required:
        raise InputError("nothing is asked: add a require or an example line", source)

    constrained = {node.data for part in required for node in calls_in(part)}
    warnings = [
        f"nothing constrains output {f.name!r}" for f in wanted if constrained.isdisjoint(f.bits)
    ]
    warnings += _idle_examples(examples, assume, inputs)
    defaults = _settings(of_kind("setting"), given, source)
    grammars = {}
    if of_kind("grammar"):
        from cegis.formats.language.grammars import grammar_of

        grammars = dict.fromkeys(outputs, grammar_of(of_kind("grammar"), scope))
        defaults.setdefault("program_class", "expr")
    spec = Spec(
        inputs,
        outputs,
        constraint,
        assume=assume,
        grammars=grammars,
        defaults=defaults,
        warnings=tuple(warnings),
    )
    if not is_typed:
        return spec
    count = len(of_kind("require"))
    stated = typed_specs.stated(
        of_kind("require"), of_kind("define"), required[:count], scope, given, wanted
    )
    spec = typed_specs.with_types(spec, scope, given, wanted)
    return evolve(spec, stated=typed_specs.agreeing(spec, stated, required[count:]))


def _signals(lines: Lines, source: str) -> tuple[Signature, Signature]:
    kinds: dict[str, str] = {}
    fields: dict[str, list[Field]] = {"inputs": [], "outputs": []}
    for line in lines:
        if line.data in fields:
            for node in line.children:
                field = field_of(node, source)
                fields[line.data].append(field)
                for name in dict.fromkeys((field.name, *field.bits)):
                    if name in kinds:
                        cause = f"{shown(name)} is already among the {kinds[name]}"
                        raise error_at(node, cause, source)
                    kinds[name] = line.data
                bits_of_words = len(kinds) - sum(map(len, fields.values()))
                check_signals(bits_of_words, 0, source)  # before wide buses fill the memory
    if not fields["outputs"]:
        raise InputError("no outputs are declared: add a line such as `outputs y`", source)
    inputs, outputs = (Signature(tuple(listed)) for listed in fields.values())
    check_signals(len(inputs.bits), len(outputs.bits), source)
    return inputs, outputs


def _assumption(line: Tree[Token], scope: Scope) -> Formula:
    formula = scope.formula(line.children[0])
    if formula.has_call:
        token = next(token for token in leaves(line) if scope.is_about_output(token))
        cause = "an assumption is about inputs alone; use `require` for what involves an output"
        raise error_at(token, cause, scope.source)
    return formula


def _example(line: Tree[Token], inputs: int, outputs: int, source: str) -> _Example:
    given, wanted = ("".join(leaves(side)) for side in line.children[1:])
    for bits, size, kind in ((given, inputs, "input"), (wanted, outputs, "output")):
        if len(bits) != size:
            cause = f"this example has {len(bits)} {kind} bits, but there are {size} {kind}s"
            raise error_at(line, cause, source)
    return _Example(leaves(line)[0].line or 0, cube_of(given), wanted)


def _example_constraints(
    examples: Sequence[_Example], inputs: Sequence[Formula], outputs: Sequence[Formula]
) -> Iterator[Formula]:
    for index, output in enumerate(outputs):
        for bit, value in (("1", output), ("0", ~output)):
            cubes = [example.inputs for example in examples if example.outputs[index] == bit]
            yield implies(cover(inputs, cubes), value)


def _idle_examples(
    examples: Sequence[_Example], assume: Formula, inputs: Sequence[str]
) -> list[str]:
    points = [(line, cube.value) for line, cube, _ in examples if cube.width == len(inputs)]
    if not points:
        return []
    columns = row_columns([point for _, point in points], len(inputs))
    (idle,) = evaluate([~assume], dict(zip(inputs, columns, strict=True)), (1 << len(points)) - 1)
    if not idle:
        return []
    more = f", like {idle.bit_count() - 1} more" if idle.bit_count() > 1 else ""
    line = points[lowest_one(idle)][0]
    return [f"the example on line {line} breaks an assumption, so it has no effect{more}"]


def _settings(lines: Lines, inputs: Signature, source: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for line in lines:
        word, token = leaves(line)
        setting, text = word.lower().replace("-", "_"), token.lower()
        value: str | int = text
        if setting in _CHOICES:
            if text not in _CHOICES[setting]:
                cause = (
                    f"{setting} must be one of {', '.join(_CHOICES[setting])}, not {shown(text)}"
                )
                cause += close_match(text, _CHOICES[setting])
                if setting == "rule":
                    cause += "; any other rule is chosen with --rule"
                raise error_at(token, cause, source)
        elif setting == "anchor" and not inputs.has_only_bools:
            try:
                value = inputs.point(str(token), "the anchor", partial=True)
            except InputError as error:
                raise error_at(token, error.cause, source) from None
        elif setting == "anchor":
            size = len(inputs)
            if len(text) != size or text.strip("01"):
                raise error_at(token, f"the anchor must be {size} bits, one for each input", source)
        else:
            value = natural(text, word.lower(), source, token.line)
        key = "program_class" if setting == "class" else setting
        if settings.setdefault(key, value) != value:
            raise error_at(word, f"{word.lower()} is already set to {settings[key]}", source)
    return settings
