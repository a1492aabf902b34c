"""Programs in the spec language."""

from cegis.formats.writers.common import Programs, banner, lines_text
from cegis.logic import notation
from cegis.logic.names import quote
from cegis.logic.spec import Spec


def write(spec: Spec, programs: Programs) -> str:
    texts = {name: str(program) for name, program in programs.items()}
    # Formulas that come with definitions are written again together, to name each part once.
    shared = [n for n, text in texts.items() if "\n" in text and programs[n].signature.is_bits]
    taken = {*spec.inputs, *(name for names in spec.parameters.values() for name in names)}
    definitions, bodies = notation.write([programs[name].formula for name in shared], taken=taken)
    texts.update(zip(shared, bodies, strict=True))
    lines = [f"define {name} = {text}" for name, text in definitions]
    lines += [f"{quote(name)} = {text}" for name, text in texts.items()]
    return lines_text([banner("#"), *lines])
