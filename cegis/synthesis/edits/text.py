"""Programs in the spec language, as parts that know their place in the text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from lark import Token, Tree

from cegis.formats.language.syntax import constant_of, name_of, statements
from cegis.formats.limits import check_limit
from cegis.formats.parsing import Node, error_at, leaves, load_parser, parse
from cegis.formats.text import shown
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import const
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.types import BOOL
from cegis.runtime.errors import InputError, close_match
from cegis.synthesis.edits.comparisons import TestReader, bare, is_hole_token, operands_in, span_of
from cegis.synthesis.edits.parts import (
    OPERATORS,
    TRUTH,
    Bracketed,
    Branch,
    Cases,
    Chain,
    Edit,
    Hole,
    Leaf,
    Measure,
    Original,
    Outcome,
    Part,
    is_hole,
    parts_of,
)
from cegis.synthesis.edits.rewriting import ATOM, LEVELS, TEST, Rewriter
from cegis.synthesis.edits.smt import NoTerm, smt_term

MAX_DEPTH = 150  # of brackets, `else if`s and definitions: the passes over parts recurse
_KEPT_PROGRAMS = 8  # for each output, since a candidate is wanted a few times running
_SIGN = re.compile(r"\w+|&&?|\|\|?|\^|<?->")


class TextOriginal(Original):
    """`outputs` are all of the spec's, and `wanted` those to repair. `parse` reads one program."""

    def __init__(
        self,
        text: str,
        source: str,
        signature: Signature,
        outputs: Mapping[str, Field],
        wanted: Sequence[str],
        parse_program: Callable[[str, str], Program],
    ) -> None:
        self.text, self.signature, self.outputs = text, signature, outputs
        self.measures, self._source = list(map(Measure.of, signature)), source
        self._parse, self._programs = parse_program, dict[tuple[str, str], Program]()
        plain = statements(text, source, "programs", typed=True)  # for its wording of errors
        parser = load_parser("cegis+fields", start="programs", keep_all_tokens=True)
        tree = parse(parser, text, source, start="programs", wording={})
        lines = [line for line in tree.children if isinstance(line, Tree)]
        self._defines = {self._name(line): line for line in lines if line.data == "define"}
        bodies = self._bodies([line for line in lines if line.data != "define"], wanted)
        for line in lines:
            check_limit(_depth(line), MAX_DEPTH, "levels of nesting to repair", source)
        self._tests = TestReader(self.measures, text, source)
        self._tests.define(
            whole for whole, line in zip(plain, lines, strict=True) if not self._has_hole(line)
        )
        self._defined: dict[str, Part] = {}
        self._fixed = [body for name, body in bodies.items() if name not in wanted]
        self._depth = 0
        self.roots = {
            name: self._value(bodies[name], outputs[name], is_root=True) for name in wanted
        }
        self._uses = {name: self._definitions_in([bodies[name]]) for name in wanted}
        for name in self._definitions_in(self._fixed):
            self._freeze(name)
        self._style = {t.type: t for line in lines for t in leaves(line)[::-1]}

    def program(self, output: str, edits: Sequence[Edit]) -> Program:
        key = self.written(output, edits), output
        if key not in self._programs:
            if len(self._programs) > _KEPT_PROGRAMS * len(self.roots):
                self._programs.clear()
            self._programs[key] = self._parse(*key)
        return self._programs[key]

    def written(self, output: str, edits: Sequence[Edit]) -> str:
        writer, lines = self._writer(edits), []
        for name in self._uses[output]:
            parts = [self._defined[name]] if name in self._defined else []
            lines.append(writer.spliced(span_of(self._defines[name]), parts))
        return "\n".join([*lines, writer.part(self.roots[output]).text])

    def smt2(self, output: str, edits: Sequence[Edit]) -> str | None:
        if not isinstance(program := self.program(output, edits), FieldExpression):
            return program.smt2 if program.has_smt2 else None
        text, fields = self.written(output, edits), self.signature
        try:
            read = TextOriginal(text, self._source, fields, self.outputs, [output], self._parse)
            return smt_term(read.roots[output], fields.fields)
        except (NoTerm, InputError):  # or its edits have taken it past the limit on nesting
            return None

    def edited(self, edits: Sequence[Edit]) -> str:
        if not edits:
            return self.text
        parts = sorted([*self._defined.values(), *self.roots.values()], key=lambda part: part.span)
        return self._writer(edits).spliced((0, len(self.text)), parts)

    def _writer(self, edits: Sequence[Edit]) -> Rewriter:
        return Rewriter(self.text, edits, self.measures, self._tests.spellings, self._style)

    def _name(self, line: Tree[Token]) -> str:
        return name_of(operands_in(line)[0], self._source)

    def _bodies(self, lines: Sequence[Tree[Token]], wanted: Sequence[str]) -> dict[str, Node]:
        bodies, names, source = {}, tuple(self.outputs), self._source
        for line in lines:
            if line.data == "bare" and len(wanted) > 1:
                cause = f"the spec has {len(names)} outputs, so write each as NAME = PROGRAM"
                raise error_at(line, cause, source)
            name = wanted[0] if line.data == "bare" else self._name(line)
            if name not in names:
                cause = f"the spec has no output {shown(name)}{close_match(name, names)}"
                raise error_at(line, cause, source)
            if name in bodies:
                raise error_at(line, f"a second program for {shown(name)}", source)
            bodies[name] = line.children[-1]
        if not bodies:
            raise InputError("there is no program here", source)
        for name in (name for name in wanted if name not in bodies):
            cause = f"no program for output {shown(name)}; to repair only some, name them (--only)"
            raise InputError(cause, source)
        return bodies

    def _definitions_in(self, nodes: Iterable[Node]) -> list[str]:
        """Also through other definitions, in the order of the text."""
        found, pending = set[str](), list(nodes)
        while pending:
            for token in leaves(pending.pop()):
                name = name_of(token, self._source) if token.type in ("NAME", "QUOTED") else ""
                if name in self._defines and name not in found:
                    found.add(name)
                    pending.append(self._defines[name].children[-1])
        return [name for name in self._defines if name in found]

    def _has_hole(self, node: Node) -> bool:
        nodes = [node, *(self._defines[name] for name in self._definitions_in([node]))]
        return any(is_hole_token(token) for node in nodes for token in leaves(node))

    def _freeze(self, name: str) -> None:
        """A definition that something else computes with must stay as it is."""
        for part in parts_of([self._defined[name]] if name in self._defined else []):
            if is_hole(part):
                cause = f"{shown(name)} has a hole, and is used by an output that is left alone"
                raise error_at(self._defines[name], cause, self._source)
            part.actions = set()

    def _opaque(self, node: Node) -> Node:
        self._fixed.append(node)
        for name in self._definitions_in([node]):
            if self._has_hole(self._defines[name]):
                cause = f"{shown(name)} has a hole, so it can stand only as a condition"
                raise error_at(node, f"{cause}; for a constant, write ?? here", self._source)
        return node

    def _value(self, node: Node, output: Field, *, is_root: bool = False) -> Part:
        """What an output, or a rule, gives."""
        field, span = TRUTH if output.type == BOOL else output, span_of(node)
        if isinstance(node, Tree) and node.data == "cases":
            return self._cases(node, output)
        if field is TRUTH and (
            is_root or not (is_hole_token(node) or constant_of(node) is not None)
        ):
            return self._condition(node, is_root=is_root)
        if isinstance(node, Tree) and node.data == "atom":
            inner = self._value(node.children[1], output)
            return self._at(Bracketed(inner=inner), node, ATOM)
        if is_hole_token(node):
            then = Outcome(output=field, bits=None, actions={"fill"}, span=span)
        else:
            found = self._tests.evaluate(bare(self._opaque(node)))
            bits = self._tests.code_bits(found, output)
            then = Outcome(output=field, bits=bits, actions={"outcome"}, span=span)
        if not is_root:
            return then
        default = Branch(actions={"insert"}, span=span)  # a lone value is a list without rules
        return Cases(output=field, rules=[default], outcomes=[then], span=span)

    def _cases(self, tree: Tree[Token], output: Field) -> Part:
        rules, outcomes, parts = [], [], tree.children
        for at in range(0, len(parts) - 2, 4):  # if, condition, then, value
            span = span_of(parts[at])[0], span_of(parts[at + 4])[0]
            condition = self._condition(parts[at + 1])
            rules.append(Branch(condition=condition, actions={"insert", "drop"}, span=span))
            outcomes.append(self._value(parts[at + 3], output))
        rules.append(Branch(actions={"insert"}, span=(span_of(parts[-2])[0], span_of(tree)[1])))
        outcomes.append(self._value(parts[-1], output))
        field = TRUTH if output.type == BOOL else output
        return self._at(Cases(output=field, rules=rules, outcomes=outcomes), tree, 0)

    def _at(self, part: Part, node: Node, level: int) -> Part:
        part.span, self._tests.spellings.levels[part] = span_of(node), level
        return part

    def _condition(self, node: Node, *, is_root: bool = False) -> Part:
        self._depth += 1
        check_limit(self._depth, MAX_DEPTH, "levels of nesting to repair", self._source)
        kind = node.data if isinstance(node, Tree) else None
        part: Part
        if is_hole_token(node):
            part = self._at(Hole(actions={"fill"}), node, ATOM)
        elif isinstance(node, Tree) and kind == "cases":
            part = self._cases(node, TRUTH)
        elif isinstance(node, Tree) and kind in OPERATORS:
            part = self._chain(node, is_root)
        elif isinstance(node, Tree) and kind in ("atom", "not") and not self._is_literal(node):
            inner = self._condition(node.children[1], is_root=is_root and kind == "atom")
            part = self._at(Bracketed(inner=inner, negates=kind == "not"), node, ATOM)
            part.actions = {"negate", "and", "or"} if kind == "not" or is_root else {"negate"}
            inner.actions.discard("negate")
        else:
            part = self._leaf(node)
        self._depth -= 1
        return part

    def _is_literal(self, tree: Tree[Token]) -> bool:
        inner = tree.children[1]
        is_name = isinstance(inner, Token) and inner.type in ("NAME", "QUOTED")
        is_name |= isinstance(inner, Tree) and inner.data == "slice"
        return tree.data == "not" and is_name and not self._definitions_in([inner])

    def _leaf(self, node: Node) -> Part:
        names = self._definitions_in([node]) if isinstance(node, Token) else []
        if names:
            name = name_of(node, self._source)
            line = self._defines[name]
            if span_of(line)[0] < span_of(node)[0] < span_of(line)[1]:
                raise error_at(node, f"{shown(name)} is defined by itself", self._source)
            if name not in self._defined:
                self._defined[name] = self._condition(line.children[-1])
            part: Part = Leaf(definition=self._defined[name])
        elif (value := constant_of(node)) is not None:
            part = Leaf(formula=const(value))
        else:
            part = self._tests.test(self._opaque(node))
        part.actions |= {"negate", "and", "or"}
        if isinstance(part, Leaf):
            part.actions.add("replace")
        is_atom = isinstance(node, Token) or node.data in ("not", "slice")
        return self._at(part, node, ATOM if is_atom else TEST)

    def _chain(self, tree: Tree[Token], is_root: bool) -> Part:
        op, children = str(tree.data), tree.children
        if op in ("implies", "iff") and len(children) > 3:  # these do not associate: take pairs
            rest = Tree(op, children[2:] if op == "implies" else children[:-2])
            children = [*children[:2], rest] if op == "implies" else [rest, *children[-2:]]
        operands = [self._condition(child) for child in children[::2]]
        matches = (_SIGN.match(self.text, span_of(token)[0]) for token in children[1::2])
        signs = [Part(span=match.span(), actions={"swap"}) for match in matches if match]
        if op in ("and", "or", "xor"):
            for operand in operands:
                inner = operand
                while isinstance(inner, Bracketed):
                    inner = inner.inner
                is_rule = is_root and op != "xor" and isinstance(inner, Chain)
                if is_rule or (isinstance(inner, Leaf) and not is_hole(inner)):
                    operand.actions.add("drop")
                    operand.neutral = op == "and"
        chain = Chain(op=op, operands=operands, signs=signs, actions={"negate", "and", "or"})
        return self._at(chain, tree, LEVELS[op])


def _depth(root: Node) -> int:
    depth, level = 0, [root]
    while level := [child for node in level if isinstance(node, Tree) for child in node.children]:
        depth += 1
    return depth
