"""Read Espresso's PLA format."""

import re
from collections.abc import Iterator
from itertools import accumulate, compress

from cegis.formats.limits import check_signals
from cegis.formats.naming import complete_names, original_names
from cegis.formats.rows import cube_of, first_overlap, skip_directive
from cegis.formats.text import natural, numbered_lines, shown
from cegis.logic.formula import Formula, all_of, call, cover, iff, implies, variables
from cegis.logic.points import Cube, to_bits
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError, close_match

_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_UNSUPPORTED = {
    ".mv": "multiple-valued variables",
    ".label": "multiple-valued variables",
    ".pair": "paired variables",
    ".symbolic": "symbolic variables",
    ".symbolic-output": "symbolic outputs",
    ".kiss": "state machines",
}
_SYNONYMS = str.maketrans("24", "-1")
_BAD_INPUT = re.compile(r"[^01\-2]")
_BAD_OUTPUT = re.compile(r"[^01\-~234]")
_INVERTED = re.compile(r"^#\.phase +1*0", re.MULTILINE)


def parse_pla(text: str, source: str) -> Spec:
    file = _PlaFile(source)
    file.read(pair for pair in numbered_lines(text) if pair[1].lstrip()[:1] not in "#")
    if comment := _INVERTED.search(text):
        cause = (
            "this comment says that some outputs are inverted; to read them as written, delete it"
        )
        raise InputError(cause, source, text.count("\n", 0, comment.start()) + 1)
    return file.spec(original_names(text))


class _PlaFile:
    def __init__(self, source: str) -> None:
        self.source = source
        self.warnings: list[str] = []
        self.counts: dict[str, int] = {}  # of .i, .o and .p
        self.labels: dict[str, tuple[int, list[str]]] = {}  # of .ilb and .ob, with their lines
        self.type = "fd"
        self.lines: list[int] = []  # these three have an entry for each row
        self.cubes: list[Cube] = []
        self.values: list[str] = []
        self._fields: list[str] = []  # of the row being read, which may wrap
        self._symbols = 0
        self._warned_of_blanks = False

    def read(self, lines: Iterator[tuple[int, str]]) -> None:
        has_end = False
        for number, whole in lines:
            line = whole.partition("#")[0].strip()
            if not line.startswith("."):
                if not self._more_labels(whole):
                    self._row(line, number)
                continue
            self._end_of_rows()
            word, *args = line.split()
            if word.lower() in (".ilb", ".ob"):
                self._add_labels(word.lower(), whole.split()[1:], number)
                continue
            if word.lower() not in (".e", ".end"):
                self._directive(word.lower(), args, number)
                continue
            self._after_end(word, lines)
            has_end = True
            break
        self._end_of_rows()
        for word in (".i", ".o"):
            if word not in self.counts:
                raise InputError(f"a PLA file needs a {word} line", self.source)
        promised = self.counts.get(".p", len(self.cubes))
        mismatch = f".p announces {promised} rows, but there are {len(self.cubes)}"
        if promised > len(self.cubes) and not has_end:
            raise InputError(f"{mismatch} and no .e, so the file may be cut short", self.source)
        if promised != len(self.cubes):
            self.warnings.append(mismatch)

    def _after_end(self, word: str, lines: Iterator[tuple[int, str]]) -> None:
        rest = list(lines)
        for number, line in rest:
            if re.fullmatch(r"[01\-~| \t]*[01][01\-~| \t]*", line):
                raise InputError(
                    f"this row comes after {word}, which ends the file", self.source, number
                )
        if rest:
            self.warnings.append(f"line {rest[0][0]} and the rest follow {word} and are ignored")

    def _directive(self, word: str, args: list[str], line: int) -> None:
        if word in (".i", ".o", ".p"):
            count = natural(" ".join(args), f"the value of {word}", self.source, line)
            if self.counts.setdefault(word, count) != count:
                raise InputError(f"{word} is already {self.counts[word]}", self.source, line)
            if word == ".o" and not count:
                raise InputError("a PLA file needs at least one output", self.source, line)
            check_signals(self.counts.get(".i", 0), self.counts.get(".o", 0), self.source, line)
        elif word == ".type":
            kind = " ".join(args).lower()
            if kind not in _TYPES:
                cause = f".type must be one of {', '.join(_TYPES)}, not {shown(kind)}"
                raise InputError(cause, self.source, line)
            if self.cubes and kind != self.type:
                raise InputError(".type must come before the rows", self.source, line)
            self.type = kind
        elif word == ".phase":
            if "0" in "".join(args):
                self.warnings.append(".phase is ignored: no output is inverted")
        elif word in _UNSUPPORTED:
            raise InputError(f"{word} ({_UNSUPPORTED[word]}) is not supported", self.source, line)
        elif word not in (".model", ".name"):
            if hint := close_match(word, (".type", ".ilb")):
                raise InputError(f"unknown directive {shown(word)}{hint}", self.source, line)
            skip_directive(word, line, self.warnings)

    def _add_labels(self, word: str, labels: list[str], line: int) -> None:
        """A label runs to the next blank: `RD#` is one, and so is `#RD` where one is missing."""
        names = self.labels.setdefault(word, (line, []))[1]
        for label in labels:
            if label == "#" or (label[0] == "#" and len(names) >= self.counts.get(word[:2], 0)):
                break
            names.append(label)

    def _row(self, line: str, number: int) -> None:
        fields = line.replace("|", " ").split()
        if ".i" not in self.counts or ".o" not in self.counts:
            if self.counts or not _BAD_OUTPUT.search("".join(fields)):
                raise InputError(".i and .o must come before the rows", self.source, number)
            return  # a title
        if not fields:
            return
        if not self._fields:
            self.lines.append(number)
        inputs, outputs = self.counts[".i"], self.counts[".o"]
        symbols = self._symbols + sum(map(len, fields))
        if symbols > inputs + outputs:
            raise self._wrong_length(self._symbols or symbols)
        self._fields += fields
        self._symbols = symbols
        if symbols < inputs + outputs:
            return
        row = "".join(self._fields)
        for side, bad in (
            ("input", _BAD_INPUT.search(row, 0, inputs)),
            ("output", _BAD_OUTPUT.search(row, inputs)),
        ):
            if bad:
                cause = f"{bad[0]!r} cannot stand in the {side} part of a row"
                raise InputError(cause, self.source, self.lines[-1])
        if "3" in row and "r" in self.type:
            cause = "tools disagree on whether the output 3 means 0 or ~; write one of those"
            raise InputError(cause, self.source, self.lines[-1])
        if len(self._fields) > 1 and inputs and not self._warned_of_blanks:
            self._check_blanks(inputs)
        row = row.translate(_SYNONYMS)
        self.cubes.append(cube_of(row[:inputs]))
        self.values.append(row[inputs:])
        self._fields, self._symbols = [], 0

    def _more_labels(self, line: str) -> bool:
        """Take a line as the rest of an unfinished .ilb or .ob, if it cannot be a row."""
        if self.lines or not self.labels:
            return False
        word, (first, names) = next(reversed(self.labels.items()))
        fields = line.partition("#")[0].replace("|", " ").split()
        is_full = len(names) >= self.counts.get(word[:2], 0)
        if is_full or not fields or not all(map(_BAD_OUTPUT.match, fields)):
            return False
        self._add_labels(word, line.split(), first)
        return True

    def _check_blanks(self, inputs: int) -> None:
        if inputs not in accumulate(map(len, self._fields)):
            self._warned_of_blanks = True
            self.warnings.append(
                f"the row on line {self.lines[-1]} has gaps, but none after its {inputs} inputs; "
                "symbols are counted, so check .i and .o"
            )

    def _end_of_rows(self) -> None:
        if self._fields:
            raise self._wrong_length(self._symbols)

    def _wrong_length(self, symbols: int) -> InputError:
        inputs, outputs = self.counts[".i"], self.counts[".o"]
        cause = f"this row has {symbols} symbols, but .i {inputs} and .o {outputs} need"
        return InputError(f"{cause} {inputs + outputs}", self.source, self.lines[-1])

    def _names(self, word: str, prefix: str, originals: dict[str, str]) -> tuple[str, ...]:
        count = self.counts[word[:2]]
        line, labels = self.labels.get(word, (None, []))
        cause = f"{word} gives {len(labels)} names, but {word[:2]} is {count}"
        if len(labels) > count:
            raise InputError(cause, self.source, line)
        if line and len(labels) < count:
            self.warnings.append(f"{cause}; the rest get default names")
        given = [originals.get(label, label) for label in labels]
        return complete_names([*given, *[None] * (count - len(labels))], prefix, self.warnings)

    def spec(self, originals: dict[str, str]) -> Spec:
        inputs, outputs = self._names(".ilb", "x", originals), self._names(".ob", "y", originals)
        args, table = variables(inputs), "".join(self.values)
        parts = [
            self._output(name, args, table[index :: len(outputs)])
            for index, name in enumerate(outputs)
        ]
        return Spec(inputs, outputs, all_of(parts), warnings=tuple(self.warnings))

    def _output(self, name: str, args: tuple[Formula, ...], column: str) -> Formula:
        ones, free, zeros = (
            list(dict.fromkeys(compress(self.cubes, map(symbol.__eq__, column))))
            if letter in self.type
            else []
            for letter, symbol in zip("fdr", "1-0", strict=True)
        )
        if overlap := first_overlap(ones, zeros, len(args)):
            rows = list(zip(self.cubes, column, strict=True))
            one, zero = overlap
            lines = self.lines[rows.index((one, "1"))], self.lines[rows.index((zero, "0"))]
            cause = (
                f"output {shown(name)} is 1 on line {lines[0]} and 0 on line {lines[1]} "
                f"at input {shown(to_bits(one.value | zero.value, len(args)))}"
            )
            raise InputError(cause, self.source, max(lines))
        value, on, off = call(name, args), cover(args, ones), cover(args, zeros)
        if "f" in self.type and "r" in self.type:
            wanted = implies(on, value) & implies(off, ~value)
        else:
            wanted = iff(value, on if "f" in self.type else ~off)
        return implies(~cover(args, free), wanted)
