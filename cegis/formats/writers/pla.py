"""Write programs as a PLA of their ON-sets."""

from cegis.formats.limits import MAX_WRITTEN_TERMS
from cegis.formats.naming import renaming_comments
from cegis.formats.rows import row_of
from cegis.formats.writers.common import Programs, banner, lines_text, spellings
from cegis.logic.formula import cover, walk
from cegis.logic.points import Cube
from cegis.logic.programs import DNF, Program
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for

_LABEL = r'(?![.])(?:(?![#"\\|])[!-~])+'
_ANY_COVER_INPUTS = 16  # no cover of so few inputs is too long to write


def write(spec: Spec, programs: Programs) -> str:
    if not programs:
        raise InputError("a PLA file needs at least one program")
    used = [name for output in programs for name in spec.parameters_of(output)]
    # A SyGuS function's parameters are not among the spec's inputs.
    names = spec.inputs if set(used) <= set(spec.inputs) else used
    inputs = spellings(names, _LABEL)
    outputs = spellings(programs, _LABEL, taken=inputs.values())
    rows: dict[str, list[str]] = {}
    for index, (output, program) in enumerate(programs.items()):
        for term in _on_cover(output, program):
            symbols = dict(zip(program.inputs, row_of(term, len(program.inputs)), strict=True))
            row = "".join(symbols.get(name, "-") for name in inputs)
            rows.setdefault(row, ["0"] * len(outputs))[index] = "1"
    lines = [banner("#"), *renaming_comments([*inputs.items(), *outputs.items()])]
    lines += [f".i {len(inputs)}", f".o {len(outputs)}"]
    if inputs:
        lines.append(f".ilb {' '.join(inputs.values())}")
    lines += [f".ob {' '.join(outputs.values())}", f".p {len(rows)}"]
    return lines_text([*lines, *(f"{row} {''.join(bits)}" for row, bits in rows.items()), ".e"])


def _on_cover(output: str, program: Program) -> list[Cube]:
    """A DNF's own terms. Any other program gets prime terms that cover exactly its 1s."""
    if isinstance(program, DNF):
        return list(program.terms)
    size, nodes = len(program.inputs), len(walk([program.formula]))
    # Two engines, so that growing a term does not pay for the terms already found.
    finder, grower = (engine_for(program.inputs, nodes=nodes) for _ in range(2))
    left, zeros = program.formula, ~program.formula
    terms: list[Cube] = []
    while (point := finder.find(left)) is not None:
        if size > _ANY_COVER_INPUTS and len(terms) == MAX_WRITTEN_TERMS:
            cause = f"as a PLA, {output!r} takes more than {MAX_WRITTEN_TERMS:,} terms"
            raise InputError(f"{cause}; choose another format")
        terms.append(grower.grow(Cube.of_point(point, size), zeros, range(size)))
        left &= ~cover(finder.variables, terms[-1:])
    return terms
