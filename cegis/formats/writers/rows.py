"""The programs of all outputs as the rows of one table, for the writers of CSV and DMN."""

from collections.abc import Iterator, Sequence

from cegis.formats.limits import MAX_RULES, check_limit
from cegis.formats.writers.common import Programs
from cegis.formats.writers.dialect import signatures_of
from cegis.logic.boxes import Box, Test, box_formula
from cegis.logic.fields import Field, Signature
from cegis.logic.points import Cube
from cegis.logic.programs import NormalForm, Program
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Address, Bus, Type
from cegis.runtime.errors import InputError
from cegis.solvers.diagram import Diagram

Rows = list[tuple[Box, tuple[int, ...]]]  # the first that matches decides; the last matches all


def merged(spec: Spec, programs: Programs) -> tuple[Signature, list[Field], Rows]:
    if not programs:
        raise InputError("there is no program to write")
    signatures_of(spec, programs)  # refuses what is no list of rules
    lists = {name: _as_list(program, spec.inputs) for name, program in programs.items()}
    signature = next(iter(lists.values())).signature
    anything: Box = (None,) * len(signature)
    rows: Rows = []
    for program in lists.values():
        own = [*program.rules, (anything, program.default)]
        own = [(box, code) for box, code in own if Test() not in box]
        if not rows:
            rows = [(box, (code,)) for box, code in own]
            continue
        check_limit(len(rows) * len(own), 10 * MAX_RULES, "pairs of rules to join", spec.source)
        rows = [
            (both, (*codes, code))
            for first, codes in rows
            for second, code in own
            if (both := _meet(signature, first, second)) is not None
        ]
        rows = _needed(signature, rows)
    return signature, [Field(name, program.type) for name, program in lists.items()], rows


def _as_list(program: Program, inputs: Sequence[str]) -> RuleList:
    if isinstance(program, RuleList):
        return program
    if not isinstance(program, NormalForm):
        raise InputError("a table holds a DNF, a CNF or a decision list; choose such a --class")

    def box(cube: Cube) -> Box:
        literals = cube.literals(len(program.inputs))
        tests = {program.inputs[index]: Test.only(BOOL, int(one)) for index, one in literals}
        return tuple(map(tests.get, inputs))

    listed = program.as_list()
    boxes = tuple((box(cube), int(value)) for cube, value in listed.rules)
    return RuleList(Signature(tuple(map(Field, inputs))), boxes, int(listed.default))


def _meet(signature: Signature, one: Box, other: Box) -> Box | None:
    """The intersection, unless it is plainly empty."""
    tests = []
    for field, a, b in zip(signature, one, other, strict=True):
        if a is None or b is None or a == b:
            tests.append(a or b)
            continue
        both = a.meet(b)
        if both is None:
            both = Test.of(spans_of(a, field.type)).meet(Test.of(spans_of(b, field.type)))
        if both == Test():
            return None
        tests.append(both)
    return tuple(tests)


def spans_of(test: Test, type: Type) -> Sequence[tuple[int, int]]:
    """A test with patterns of bits as intervals alone."""
    spans = list(test.spans)
    for mask, value in test.patterns:
        block = mask & -mask or type.mask + 1
        free = [1 << i for i in range(block.bit_length(), type.width) if not mask >> i & 1]
        check_limit(1 << len(free), MAX_RULES, "intervals for one pattern of bits", "<result>")
        starts = [value]
        for bit in free:
            starts += [start | bit for start in starts]
        spans += [(start, min(start + block, type.count) - 1) for start in starts]
    plain = Test.of(spans)
    return (plain.complement(type) if test.negated else plain).spans


def _needed(signature: Signature, rows: Rows) -> Rows:
    """Without the rows that nothing reaches, or whose inputs later rows decide alike."""
    diagram = Diagram(signature.bits)
    left, reached = diagram.bits(signature.valid), []
    for box, codes in rows[:-1]:
        if decided := left & (points := diagram.bits(box_formula(signature, box))):
            reached.append((box, codes, points, decided))
            left ^= decided
    kept, giving = rows[-1:], {rows[-1][1]: diagram.full}  # where the later rows give each outcome
    for box, codes, points, decided in reversed(reached):
        if decided & giving.get(codes, diagram.empty) != decided:
            kept.append((box, codes))
            giving = {key: where ^ (where & points) for key, where in giving.items()}
            giving[codes] = giving.get(codes, diagram.empty) | points
    return kept[::-1]


def without_conflicts(signature: Signature, rows: Rows) -> Rows:
    """For fields of bits: rows that agree wherever they overlap, the last one aside."""
    if len({codes for _, codes in rows[:-1]}) < 2:
        return rows
    size, earlier = len(signature.bits), list[tuple[Cube, tuple[int, ...]]]()
    found: Rows = []
    for box, codes in rows[:-1]:
        whole = _cubes(signature, box)
        pieces = whole if codes != rows[-1][1] else []
        for cube in (cube for cube, others in earlier if others != codes):
            pieces = [rest for piece in pieces for rest in _minus(piece, cube, size)]
            check_limit(len(found) + len(pieces), MAX_RULES, "rules", "<result>")
        found += [(_box(signature, piece), codes) for piece in pieces]
        earlier += [(cube, codes) for cube in whole]
    return [*found, rows[-1]]


def _cubes(signature: Signature, box: Box) -> list[Cube]:
    cubes = [Cube(0, 0)]
    for field, test in zip(signature, box, strict=True):
        width = field.type.width
        if test is None or not (test.spans or test.negated):
            own = list(test.patterns) if test else [Cube(0, 0)]
        else:
            own = [block for span in spans_of(test, field.type) for block in _blocks(*span, width)]
        cubes = [Cube(m << width | a, v << width | b) for m, v in cubes for a, b in own]
    return cubes


def _blocks(low: int, high: int, width: int) -> Iterator[Cube]:
    while low <= high:
        size = min(low & -low or 1 << width, 1 << (high - low + 1).bit_length() - 1)
        yield Cube((1 << width) - size, low)
        low += size


def _minus(cube: Cube, other: Cube, size: int) -> Iterator[Cube]:
    mask, value = cube
    if (value ^ other.value) & mask & other.mask:
        yield cube
        return
    for bit in (1 << place for place in reversed(range(size))):
        if bit & other.mask & ~mask:
            yield Cube(mask | bit, value | bit & ~other.value)
            mask, value = mask | bit, value | bit & other.value


def _box(signature: Signature, cube: Cube) -> Box:
    parts = zip(signature, signature.codes(cube.mask), signature.codes(cube.value), strict=True)
    return tuple(_test(field.type, Cube(mask, value)) for field, mask, value in parts)


def _test(type: Type, pattern: Cube) -> Test | None:
    if not pattern.mask:
        return None
    return (
        Test((), (pattern,)) if isinstance(type, Address | Bus) else Test.only(type, pattern.value)
    )
