"""What holds for every reader: encodings, limits, and no error but our own."""

import gzip
import io
import re
from random import Random

import pytest

from cegis.formats import limits, parse_programs, parse_spec, read_spec
from cegis.logic.formula import walk
from cegis.runtime.errors import InputError
from tests.formats.helpers import column, read, refusal
from tests.support import ROOT, SHARED, needs_shared

SAMPLES = {
    "cegis": (ROOT / "specs/packet_filter.cegis").read_text()
    + "example 100010--1 -> -\n"
    + 'define "é" = if tcp then udp else 0\ngrammar S ::= tcp ; !S ; S ^ S\n',
    "pla": (ROOT / "specs/month_length.pla").read_text(),
    "csv": (ROOT / "specs/shipping.csv").read_text(),
    "tsv": 'größe\tb\ty\n1,5\t"x y"\tcat\n?\tz\tdog\n1.200,5\tz\teel\n',
    "bnet": (ROOT / "specs/lactose.bnet").read_text(),
    "aiger": "aag 4 2 0 2 2\n2\n4\n8\n7\n6 2 4\n8 7 3\ni0 a\no1 y\nc\nnote\n",
    "blif": ".inputs a b\n.outputs y\n.names a \\\nb t\n11 0\n.names t y\n0 1\n"
    ".exdc\n.names a y\n1 1\n",
    "bench": "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nt = LUT 0x6 (a, b)\nu = gnd\ny = NOR(t, a, u)\n",
    "dimacs": "c note\np cnf 3 2\n1 -2\n3 0 -1 0\n%\n0\n",
}
SAVED_AS = {
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: text.encode("cp1252") + b"\x1a",
    "blank lines": lambda text: ("\n" + text.replace("\n", "  \n\n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("format", SAMPLES)
def test_however_it_is_saved(format):
    clean = parse_spec(SAMPLES[format], format=format).digest()
    for name, save in SAVED_AS.items():
        assert parse_spec(save(SAMPLES[format]), format=format).digest() == clean, name


@pytest.mark.parametrize("format", SAMPLES)
def test_extensions_and_standard_input(format, tmp_path, monkeypatch):
    data, path = SAMPLES[format].encode(), tmp_path / f"SPEC.{format.upper()}"
    path.write_bytes(data)
    assert (read_spec(path).format, read_spec(path).source) == (format, str(path))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    if format in ("csv", "tsv"):
        with pytest.raises(InputError, match=r"<stdin>: .*--format"):
            read_spec("-")
    else:
        assert read_spec("-").format == format


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "packed.pla").write_bytes(gzip.compress(b".i 1"))
    (tmp_path / "empty.pla").touch()
    causes = {
        "absent.pla": "No such file",
        "": "cannot read",
        "packed.pla": "gzip",
        "empty.pla": "is empty",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_spec(tmp_path / name)


def mutated(data, rng):
    pieces = re.findall(rb"\w+|.", re.sub(rb"(?m)^#.*\n", b"", data), re.DOTALL)
    odd = [
        b"",
        b"\n",
        b"0",
        b"-1",
        b"9" * 30,
        b'"',
        b"\\",
        b"(",
        b",",
        b"\xff",
        b"\0",
        "²".encode(),
    ]
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(pieces) + 1)
        length = rng.choice([0, 1, 1, 1, 5, 1000])
        pieces[at : at + length] = [rng.choice(odd if rng.random() < 0.5 else pieces or odd)]
    return b"".join(pieces)


FUZZED = {name: (name, text.encode()) for name, text in SAMPLES.items()}
FUZZED["binary aiger"] = "aiger", b"aig 4 2 0 1 2\n9\n\x01\x03\x02\x02i1 b\nc\n"
FUZZED["programs"] = None, b'define t = a ^ b\ny = if a & !b then 1 else 0\n"z" = (t | a) & b\n'


@pytest.mark.parametrize("name", FUZZED)
def test_mutations_raise_only_input_errors(name):
    (format, data), rng, accepted = FUZZED[name], Random(name), 0
    two_outputs = read("inputs a b / outputs y z / require y ^ z", "cegis")
    for _ in range(400):
        try:
            if format is None:
                parse_programs(mutated(data, rng), two_outputs)
            else:
                spec = parse_spec(mutated(data, rng), format=format)
                assert len(set(spec.inputs)) == len(spec.inputs) and spec.groups
            accepted += 1
        except InputError as error:
            assert error.file and "\n" not in str(error)
    assert 0 < accepted < 400


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("pla", ".i 1000000000 / .o 1", "too many inputs"),
        ("pla", ".i 100000 / .o 100000", "inputs times outputs"),
        ("pla", ".i " + "9" * 5000, "past every limit"),
        ("dimacs", "p cnf 1000000000 1 / 1 0", "too many inputs"),
        ("aiger", "aag 1000000000 1 0 1 999999999", "too many gates"),
        ("cegis", "inputs " + "a " * 200_000, "too many inputs"),
        ("cegis", "outputs y / require " + "(" * 1_000_000, "nested too deeply"),
        ("cegis", "outputs y / require " + "!" * 1_000_000, "nested too deeply"),
        ("bnet", "a, " + "(" * 1_000_000, "nested too deeply"),
        ("cegis", "#" * (limits.MAX_PARSED_CHARACTERS + 1), "too large"),
    ],
    ids=lambda value: value[:24],
)
def test_limits(format, text, message):
    assert message in refusal(text, format)


def test_what_is_within_the_limits_is_read():
    depth = limits.MAX_NESTING
    assert (
        column(read(f"inputs a / outputs y / require y <-> {'(!' * depth}a{')' * depth}", "cegis"))
        == "01"
    )
    doubling = [f"define d{i + 1} = d{i} & a | !d{i} & b" for i in range(200)]
    spec = read(" / ".join(["inputs a b d0", "outputs y", *doubling, "require y ^ d200"]), "cegis")
    assert len(walk([spec.constraint])) < 1000
    in_grammar = ["inputs a b d0", "outputs y", *doubling, "require y", "grammar S ::= d200"]
    assert "too many nodes once expanded" in refusal(" / ".join(in_grammar), "cegis")


def test_the_manual_states_every_limit():
    pages = (ROOT / "docs/reference" / name for name in ("formats.md", "python-functions.md"))
    manual = "".join(page.read_text() for page in pages)
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            assert f"| {value:,} " in manual or f"| {value >> 20} MiB" in manual, name


@needs_shared
def test_every_public_file_is_read_or_refused_with_its_cause():
    causes = {"empty.aag": "no outputs", "toggle-re.aag": "latch", "house-votes-84.csv": "--target"}
    paths = [
        p
        for kind in ("pla", "circuits", "bnet", "tables")
        for p in (SHARED / "data" / kind).iterdir()
    ]
    assert len(paths) > 100
    for path in paths:
        if path.name in causes:
            with pytest.raises(InputError, match=causes[path.name]):
                read_spec(path)
        else:
            assert bool(read_spec(path).warnings) == (path.name == "newxcpla1.pla"), path
