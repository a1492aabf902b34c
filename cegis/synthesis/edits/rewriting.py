"""Write edits into a program's text. What they do not touch keeps its spelling and its comments."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from cegis.logic.boxes import Test
from cegis.logic.fields import Field
from cegis.logic.types import BOOL
from cegis.synthesis.edits.comparisons import Span, Spellings
from cegis.synthesis.edits.leaves import only_test, test_of
from cegis.synthesis.edits.parts import (
    Bracketed,
    Cases,
    Chain,
    Edit,
    Hole,
    Leaf,
    Measure,
    NewTest,
    Outcome,
    Part,
    by_part,
    is_hole,
    parts_of,
)
from cegis.synthesis.edits.spelling import constant_text, spelled

LEVELS = {"iff": 1, "implies": 2, "or": 3, "xor": 4, "and": 5}  # an `if` has 0
TEST, ATOM = 6, 7
_SIGNS = {"and": "&", "or": "|", "xor": "^", "implies": "->", "iff": "<->"}
_KEYWORD = re.compile(r"\A\w+")
_LINE_START = re.compile(r"\n[^\S\n]*\Z")


class Text(NamedTuple):
    text: str
    level: int  # how tightly it binds

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


class Rewriter:
    """`style` has the first token of each type, which shows how this author writes it."""

    def __init__(
        self,
        text: str,
        edits: Sequence[Edit],
        fields: Sequence[Measure],
        spellings: Spellings,
        style: Mapping[str, str],
    ) -> None:
        self._text, self._edits, self._fields = text, by_part(edits), fields
        self._spellings, self._signs, self._not = spellings, dict(_SIGNS), "!"
        used = [style[key].split()[0] for key in ("_AND", "_OR", "_NOT") if key in style]
        if used and used[0].isalpha():
            case = str.upper if used[0].isupper() else str.lower
            self._signs |= {op: case(op) for op in ("and", "or", "xor")}
            self._not = case("not ")
        elif used and len(used[0]) == 2:
            self._signs |= {"and": "&&", "or": "||"}
        self._not = "~" if style.get("_NOT") == "~" else self._not

    def spliced(self, span: Span, parts: Iterable[Part], level: int = 0) -> str:
        return self._with(span, [(part.span, self.part(part).within(level)) for part in parts])

    def _with(self, span: Span, changes: Iterable[tuple[Span, str]]) -> str:
        pieces, done = [], span[0]
        for (start, end), text in changes:
            pieces += [self._text[done:start], text]
            done = end
        pieces.append(self._text[done : span[1]])
        return _joined(pieces)

    def part(self, part: Part) -> Text:
        edits = [edit for edit in self._edits.get(part, ()) if edit.action != "drop"]
        if is_hole(part) and not edits:
            return self._as_written(part)
        if isinstance(part, Hole):
            terms = [
                self._new(edit.test) for edit in edits if edit.test.tests or not edit.test.negated
            ]
            return self._junction("or", terms)
        if isinstance(part, Outcome) and edits:
            return Text(self._outcome(part.output, edits[0], part), ATOM)
        if part in self._spellings.holes and isinstance(part, Leaf) and part.measure:
            type, test = part.measure.type, edits[0].test.tests[part.measure]
            holes = self._spellings.holes[part]
            return Text(
                self._with(part.span, [(s, constant_text(type, test, e)) for s, e in holes]), ATOM
            )
        text = self._leaf(part, edits) if isinstance(part, Leaf) else self._inner(part, edits)
        while edits:
            edit = edits.pop(0)
            if edit.action == "negate":
                text = Text(self._not + text.within(ATOM), ATOM)
            else:
                text = self._junction(edit.action, [text, self._added(edit, edits)])
        return text

    def _added(self, edit: Edit, later: list[Edit]) -> Text:
        if not (later and later[0].is_tight):
            return self._new(edit.test)
        joined = later.pop(0)
        return self._junction(joined.action, [self._new(edit.test), self._added(joined, later)])

    def _junction(self, op: str, texts: Sequence[Text]) -> Text:
        if len(texts) < 2:
            return texts[0] if texts else Text("true" if op == "and" else "false", ATOM)
        return Text(f" {self._signs[op]} ".join(t.within(LEVELS[op]) for t in texts), LEVELS[op])

    def _new(self, new: NewTest) -> Text:
        tests = (self._test(m, only_test(new, m)) for m in new.tests)
        return self._junction("or" if new.negated else "and", list(tests))

    def _test(self, measure: Measure, test: Test) -> Text:
        is_field = any(measure.field == other.field for other in self._fields)
        text = spelled(measure, test, is_field=is_field)
        if measure.type == BOOL:
            return Text(self._not + text[1:] if text[0] == "!" else text, ATOM)
        return Text(text, LEVELS["and"] if " & " in text else TEST)

    def _as_written(self, part: Part) -> Text:
        return Text(self._text[slice(*part.span)], self._spellings.levels.get(part, ATOM))

    def _leaf(self, leaf: Leaf, edits: list[Edit]) -> Text:
        """It takes from `edits` those that rewrite the test itself."""
        measure, test = leaf.measure, None
        if edits and edits[0].action == "replace":
            new = edits.pop(0).test
            if measure is None or measure not in new.tests:
                return self._new(new)
            test = only_test(new, measure)
        elif measure is not None and any(part in self._edits for part in parts_of(leaf.children)):
            test = test_of(leaf, self._edits)
        spelling = self._spellings.comparisons.get(leaf)
        is_atom = self._as_written(leaf).level == ATOM
        if measure and edits and edits[0].action == "negate" and (spelling or is_atom):
            test = (test or test_of(leaf, {})).complement(measure.type)
            del edits[0]
        if measure is None or test is None:
            return self._as_written(leaf)
        text = spelling and spelling.respelled(measure.type, test)
        return Text(text, TEST) if text else self._test(measure, test)

    def _inner(self, part: Part, edits: list[Edit]) -> Text:
        if isinstance(part, Cases):
            return self._cases(part)
        if isinstance(part, Chain) and part.signs:
            return self._chain(part)
        if isinstance(part, Chain):  # a test with holes
            return Text(self.spliced(part.span, part.operands), TEST)
        if not isinstance(part, Bracketed):
            return self._as_written(part)
        if part.negates and edits and edits[0].action == "negate":
            del edits[0]
            return self.part(part.inner)
        return Text(self.spliced(part.span, [part.inner], TEST if part.negates else 0), ATOM)

    def _is_dropped(self, part: Part) -> bool:
        return any(edit.action == "drop" for edit in self._edits.get(part, ()))

    def _chain(self, chain: Chain) -> Text:
        """Tight operators join operands into groups, and loose ones split those into runs."""
        runs: list[tuple[int, list[tuple[int, Text | None]]]] = [(0, [])]
        for index, operand in enumerate(chain.operands):
            text = None if self._is_dropped(operand) else self.part(operand)
            swap = self._edits.get(chain.signs[index - 1], [None])[0] if index else None
            groups = runs[-1][1]
            if swap is not None and swap.is_tight:
                start, left = groups.pop()
                sides = (side or self._junction(chain.op, []) for side in (left, text))
                groups.append((start, self._pair(chain, index, swap.op, *sides)))
            elif swap is not None:
                runs.append((index, [(index, text)]))
            else:
                groups.append((index, text))
        total = None
        for start, groups in runs:
            kept = [text for _, text in groups if text is not None]
            run = kept[0] if kept else self._junction(chain.op, [])
            for text, after in zip(kept[1:], _following(groups), strict=False):
                run = self._pair(chain, after, chain.op, run, text)
            if total is not None:
                run = self._pair(
                    chain, start, self._edits[chain.signs[start - 1]][0].op, total, run
                )
            total = run
        assert total is not None
        return total

    def _pair(self, chain: Chain, index: int, op: str, left: Text, right: Text) -> Text:
        """Joined by the text that stood before operand `index`, with this operator in it."""
        sign, level = chain.signs[index - 1], LEVELS[op]
        between = chain.operands[index - 1].span[1], chain.operands[index].span[0]
        middle = self._with(between, ([(sign.span, self._signs[op])] if op != chain.op else []))
        sides = left.within(level + (op == "implies")), right.within(level + (op == "iff"))
        return Text(_joined([sides[0], middle, sides[1]]), level)

    def _outcome(self, output: Field, edit: Edit, like: Part | None) -> str:
        code = edit.codes[output]
        is_digit = like is not None and self._as_written(like).text in ("0", "1")
        return str(code) if output.type == BOOL and is_digit else output.type.text(code)

    def _cases(self, cases: Cases) -> Text:
        first, last = cases.rules[0], cases.rules[-1]
        line_start = _LINE_START.search(self._text[slice(*first.span)])
        blank, pieces = line_start[0] if line_start else " ", []
        for rule, outcome in zip(cases.rules, cases.outcomes, strict=True):
            assert outcome is not None
            for edit in self._edits.get(rule, ()):
                if edit.action == "insert":
                    then = self._outcome(cases.output, edit, outcome)
                    pieces.append(f"elif {self._new(edit.test).text} then {then}{blank}")
            if rule.condition is not None and not self._is_dropped(rule):
                pieces.append(self.spliced(rule.span, [rule.condition, outcome], 1))
        assert outcome is not None
        if not pieces:
            return self.part(outcome)
        opening = "if" if first is last else self._text[first.span[0] :][:2]
        following = "ELIF" if opening.isupper() else "elif"
        for index, piece in enumerate(pieces):
            wrong, right = (opening, following) if index else (following, opening)
            if piece.lower().startswith(wrong.lower()):
                pieces[index] = _KEYWORD.sub(right, piece)
        default = self.spliced(last.span, [outcome])
        return Text("".join(pieces) + ("else " if first is last else "") + default, 0)


def _following(groups: Sequence[tuple[int, Text | None]]) -> list[int]:
    """For each group that is kept, the start of the next, so that its comment stays with it."""
    return [start for (_, text), (start, _) in pairwise(groups) if text]


def _joined(pieces: Sequence[str]) -> str:
    """With a blank where two words would run together."""
    kept = [piece for piece in pieces if piece]
    for index in range(1, len(kept)):
        if re.fullmatch(r"\w\w", kept[index - 1][-1] + kept[index][0]):
            kept[index] = " " + kept[index]
    return "".join(kept)
