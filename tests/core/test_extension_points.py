"""A new field type or output language is one piece of code, and one entry in a registry."""

import sys
from types import SimpleNamespace

from attrs import frozen

import cegis
from cegis.formats import WRITERS, format_of_path
from cegis.formats.writing import Writer
from cegis.logic.types import NAMED_TYPES, Type

GRADES = ["G1", "G2", "G3", "G4", "G5"]


@frozen
class Grade(Type):
    is_ordered = True
    count = len(GRADES)

    def value(self, code):
        return GRADES[code]

    def code(self, value):
        if value not in GRADES:
            raise cegis.InputError(f"{value!r} is no grade")
        return GRADES.index(value)

    def text(self, code):
        return f'"{GRADES[code]}"'

    def __str__(self):
        return "grade"


def test_a_new_type_works_in_specs_tables_and_generated_code(monkeypatch):
    monkeypatch.setitem(NAMED_TYPES, "grade", Grade())
    spec = cegis.parse_spec('inputs state: grade\noutputs buy\nrequire buy == (state >= "G3")')
    programs = cegis.synthesize(spec).programs
    code = {}
    assert [programs["buy"]({"state": grade}) for grade in GRADES] == [0, 0, 1, 1, 1]
    table = cegis.parse_spec("state: grade,buy\n>G2,yes\nany,no\n", format="csv")
    assert cegis.Verifier(table).check(programs)
    exec(cegis.emit("python", spec, programs), code)
    assert [code["buy"](grade) for grade in GRADES] == [0, 0, 1, 1, 1]


def test_a_new_language_is_found_by_name_and_by_extension(monkeypatch):
    def write(spec, programs):
        return "".join(f"(setq {name} {program.smt2})\n" for name, program in programs.items())

    monkeypatch.setitem(sys.modules, "lisp_writer", SimpleNamespace(write=write))
    monkeypatch.setitem(WRITERS, "lisp", Writer("lisp_writer", extensions=("el",)))
    spec = cegis.parse_spec("inputs a b\noutputs y\nrequire y == (a & b)")
    assert format_of_path("out.el") == "lisp"
    assert cegis.emit("lisp", spec, cegis.synthesize(spec).programs) == "(setq y (and a b))\n"
