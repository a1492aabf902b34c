"""Name the formats that people bring but cegis does not read, and say what to do instead."""

import re

from cegis.runtime.errors import InputError

_TO_BLIF = "convert it with: yosys -p 'synth -flatten; write_blif out.blif' FILE"
_FOREIGN = {
    r"^[ \t]*+module[ \t]++[\w\\$]++\s*+[(;#]": f"Verilog; {_TO_BLIF}",
    r"^[ \t]*+(?i:entity[ \t]++\w++[ \t]++is\b)": "VHDL; synthesize it to BLIF or AIGER first",
    r"<project source=|intended to be loaded by Logisim": (
        "a Logisim circuit; save its truth table as CSV, with a column for each input and output"
    ),
    r"\A# Truth table\n# (?:Generated|Exported)|^~{3,}+[ \t]*+$": (
        "a Logisim truth table; save its rows as CSV, with an empty column before the outputs"
    ),
}
_PACKED = {
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"\xfd7zXZ": "compressed with xz; unpack it first",
    b"PK\x03\x04": "a zip archive or a workbook; unpack it, or give --format workbook",
    b"\xd0\xcf\x11\xe0": "an Office document; for a spreadsheet, give --format workbook",
}


def refuse_packed(content: str | bytes, source: str) -> None:
    for magic, what in _PACKED.items():
        if isinstance(content, bytes) and content.startswith(magic):
            raise InputError(f"this file is {what}", source)


def refuse_foreign(text: str, source: str) -> None:
    for sign, what in _FOREIGN.items():
        if re.search(sign, text, re.MULTILINE):
            raise InputError(f"cegis does not read this format: it is {what}", source)
