"""Both reports: what the maps say, and how the pages behave in a browser."""

import json
import os
import re
import shutil
from xml.etree import ElementTree

import pytest

import cegis
from cegis import InputError
from cegis.experiments import Experiment, compare, report_comparison, report_run
from cegis.logic.types import Number
from tests.experiments.helpers import read_rows, write_rules
from tests.support import ROOT, queries_in, records_in, run_cegis

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)> $\\frac$ [/b]"
SVG = "{http://www.w3.org/2000/svg}"
ALARM = ROOT / "specs/alarm.cegis"
FIGURES = ["queries", "ratios", "aware_blind", "growth", "known", "standing", "error", "seconds"]
QUIET = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A comparison in which the names of specs, signals and a rule try to be code."""

    class Named(cegis.Rule):
        name = "@" + SCRIPT

        def better(self, query, point):
            return query.below(point)

    text = 'inputs "<b>a" b c\noutputs "=2+2<i>"\nrequire "=2+2<i>" <-> "<b>a" & b | c\n'
    specs = [cegis.parse_spec(text, source=name) for name in (SCRIPT, "=1+1")]
    rule = Named()
    experiment = Experiment(
        specs=specs, families="thresholds", sizes=[6, 7], rules=["random", rule], seeds=1
    )
    made = compare(experiment, tmp_path_factory.mktemp("hostile"), report=False)
    comparison = report_comparison(made.folder)
    log = comparison.folder / list(comparison.rows())[2]["log"]
    for name in ("run.html", "run.svg"):
        report_run(log, comparison.folder / name, rule=rule)
    return comparison


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        sync_playwright = None
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (chromium and sync_playwright):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium and Playwright")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET.split())]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=flags, chromium_sandbox=not is_root
        )


@pytest.mark.parametrize("name", ["report.html", "run.html", "run.svg"])
def test_a_browser_finds_no_error_no_request_and_only_text(hostile, browser, tmp_path, name):
    address = (tmp_path / name).as_uri()
    shutil.copy(hostile.folder / name, tmp_path)  # alone, so it must be self-contained
    page, events, requests = browser.new_page(offline=True), [], []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    assert not events
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert (
        page.evaluate("document.querySelectorAll('script, i, [onerror], parsererror').length") == 0
    )
    text = page.evaluate("document.documentElement.textContent")
    assert SCRIPT in text and "=2+2<i>" in text
    if name == "report.html":
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == len(FIGURES) and all(widths)
        assert "=1+1" in text


def test_names_stay_text_in_the_csv_and_the_terminal(hostile):
    rows = read_rows(hostile.folder)
    assert {SCRIPT, "'=1+1"} <= {row["spec"] for row in rows}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert all((hostile.folder / row["log"]).parent.name == "logs" for row in rows)
    assert SCRIPT in str(hostile)


def test_names_stay_text_in_latex(hostile):
    text = (hostile.folder / "tables.tex").read_text()
    assert r"\$\textbackslash{}frac\$ {[}/b{]}" in text
    layout = "begin end centering footnotesize caption toprule midrule bottomrule usepackage"
    assert set(re.findall(r"\\([a-z]+)", text)) == {
        *layout.split(),
        *("textbackslash", "textless", "textgreater"),
    }


def test_every_figure_is_saved_for_a_paper(hostile):
    for name in FIGURES:
        pdf = (hostile.folder / f"figures/{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
        assert (
            ElementTree.parse(hostile.folder / f"figures/{name}.svg").getroot().tag == f"{SVG}svg"
        )


def maps_in(path):
    """Each map as {point: (state, text)}, read from its labels as a person would."""
    for group in ElementTree.parse(path).iter(f"{SVG}g"):
        cells = group.find(f"{SVG}g[@class='cells']")
        if cells is not None and len(cells) > 2:
            labels = group.findall(f"{SVG}text")
            columns = {
                float(t.get("x")): t.text for t in labels if t.get("text-anchor") == "middle"
            }
            rows = {float(t.get("y")): t.text for t in labels if t.get("text-anchor") == "end"}

            def nearest(names, at):
                return names[min(names, key=lambda place: abs(place - float(at)))]

            assert list(columns.values()) == ["00", "01", "11", "10"]
            yield {
                int(nearest(rows, t.get("y")) + nearest(columns, t.get("x")), 2): (
                    t.get("class"),
                    t.text,
                )
                for t in cells.findall(f"{SVG}text")
            }


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("rule", ["smallest", "hamming"])
def test_a_map_shows_exactly_what_the_answer_certified(tmp_path, rule, blind):
    log = tmp_path / "run.jsonl"
    cegis.synthesize(cegis.read_spec(ALARM), rule=rule, blind=blind, log=log)
    report_run(log, tmp_path / "run.svg")
    queries = queries_in(log)
    care = {point for point in range(16) if point & 3 != 3}

    def rank(point):
        return (point.bit_count() if rule == "hamming" else 0, point)

    for query, cells in zip(queries, maps_in(tmp_path / "run.svg"), strict=True):

        def having(*states, cells=cells):
            return {point for point, (state, _) in cells.items() if state in states}

        wrong = int(query["answer"].get("point", "11111"), 2)
        assert having("counterexample") == {wrong} & care
        assert having("certified", "again", "withheld") == {
            p for p in care if rank(p) < rank(wrong)
        }
        assert len(having("certified", "again", "known", "counterexample")) == query["known"]
        assert having("free") == set(range(16)) - care
        for point in care - having("open"):
            assert cells[point][1] == str(int(bool(point & 2 and point & 12)))


def test_the_command_prints_the_rounds_and_never_loads_a_logged_rule(tmp_path):
    rules, log = write_rules(tmp_path, "logged_rules"), tmp_path / "run.jsonl"
    assert cegis.synthesize(cegis.read_spec(ALARM), rule=f"{rules}:Slow", log=log)
    plain = run_cegis("report", log, cwd=tmp_path)
    assert plain.returncode == 0 and "wrong at 0110" in plain.stdout and "--rule" in plain.stderr
    assert "<rect" not in (tmp_path / "run.html").read_text()
    assert run_cegis("report", log, "--rule", f"{rules}:Slow", cwd=tmp_path).returncode == 0
    assert "<rect" in (tmp_path / "run.html").read_text()
    with pytest.raises(InputError, match="not hamming"):
        report_run(log, tmp_path / "run.html", rule="hamming")


@pytest.mark.parametrize("spec", sorted((ROOT / "specs").iterdir()), ids=lambda path: path.name)
def test_every_shipped_spec_has_a_page(tmp_path, spec):
    log = tmp_path / "run.jsonl"
    spec = cegis.read_spec(spec)
    result = cegis.synthesize(spec, rule="proximity", minimize=False, max_queries=12, log=log)
    report_run(log, tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text()
    assert page.count('<tr><td class="number">') == result.queries
    numbers = sum(isinstance(field.type, Number) for field in spec.signature or ())
    is_drawn = len(spec.inputs) <= 8 if spec.signature.is_bits else numbers >= 2
    assert page.count("<figure>") == result.queries * is_drawn


def test_a_damaged_log_is_refused_with_its_cause_or_shown(tmp_path):
    log, out = tmp_path / "run.jsonl", tmp_path / "run.html"
    cegis.synthesize(cegis.read_spec(ALARM), log=log)
    records, refused = records_in(log), 0
    for index, record in enumerate(records):
        for key in record:
            for value in (None, 7, "x", [], {}, [[]], {"alarm": 1}):
                changed = [*records[:index], record | {key: value}, *records[index + 1 :]]
                log.write_text("".join(json.dumps(each) + "\n" for each in changed))
                try:
                    report_run(log, out)
                except InputError as error:
                    refused += 1
                    assert error.file == str(log)
    assert refused > 50
    log.write_text("".join(json.dumps(each) + "\n" for each in records[:3]) + '{"event": "qu')
    report_run(log, out)
    assert "the log holds no result" in out.read_text()
    log.write_text(log.read_text().replace('"event": "query"', '"event": "Query"'))
    with pytest.raises(InputError, match=":3: unusable record"):
        report_run(log, out)


def test_a_picture_needs_one_output(tmp_path):
    log = tmp_path / "run.jsonl"
    cegis.synthesize(cegis.read_spec(ROOT / "specs/full_adder.cegis"), log=log)
    with pytest.raises(InputError, match="--only"):
        report_run(log, tmp_path / "run.svg")
    report_run(log, tmp_path / "run.svg", only="carry_out")
    assert "carry_out" in (tmp_path / "run.svg").read_text()
