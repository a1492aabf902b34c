"""Readers and writers. Each format's module, and Lark, is loaded on first use."""

from cegis.formats.candidates import programs_of, read_programs
from cegis.formats.program_text import parse_formula, parse_program, parse_programs, parse_signature
from cegis.formats.reading import READ_FORMATS, parse_spec, read_spec
from cegis.formats.writing import WRITERS, emit, format_of_path
from cegis.logic.programs import formula_text

__all__ = [
    "READ_FORMATS",
    "WRITERS",
    "emit",
    "format_of_path",
    "formula_text",
    "parse_formula",
    "parse_program",
    "parse_programs",
    "parse_signature",
    "parse_spec",
    "programs_of",
    "read_programs",
    "read_spec",
]
