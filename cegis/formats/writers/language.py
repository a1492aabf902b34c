"""Programs in the spec language."""

from cegis.formats.program_text import parse_programs
from cegis.formats.writers.common import Programs, banner, lines_text
from cegis.logic import notation
from cegis.logic.names import quote
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError


def write(spec: Spec, programs: Programs) -> str:
    texts = {name: str(program) for name, program in programs.items()}
    # Formulas that come with definitions are written again together, to name each part once.
    shared = [n for n, text in texts.items() if "\n" in text and programs[n].signature.is_bits]
    taken = {*spec.inputs, *(name for names in spec.parameters.values() for name in names)}
    definitions, bodies = notation.write([programs[name].formula for name in shared], taken=taken)
    texts.update(zip(shared, bodies, strict=True))
    lines = [f"define {name} = {text}" for name, text in definitions]
    as_written = [
        name for name, program in programs.items() if isinstance(program, FieldExpression)
    ]
    for name in as_written:
        *defines, texts[name] = texts[name].split("\n")
        lines += defines
    lines = [*dict.fromkeys(lines), *(f"{quote(name)} = {text}" for name, text in texts.items())]
    text = lines_text([banner("#"), *lines])
    if as_written:  # one that came from a circuit, a function or Z3 has no text in this language
        try:
            parse_programs(text, spec)
        except InputError:
            cause = "these programs over fields are not DNFs, CNFs or lists of rules"
            raise InputError(f"{cause}; `cegis simplify` makes them so") from None
    return text
