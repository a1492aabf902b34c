"""Every `sh` and `python` block of the manual runs, and so does every example."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Installing and running this very suite are left to .ci/run.
SET_UP = re.compile(r"^.*(pip install|-m venv|pytest).*$", re.MULTILINE)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def released_pages():
    """The pages of released manuals, less those whose blocks all run as part of a later page."""
    later = [set(blocks(page)) for page in PAGES]
    for manual in sorted(ROOT.glob("tests/stored/release-*/manual.json"), reverse=True):
        for name, listed in json.loads(manual.read_text()).items():
            own = {(kind, code) for kind, code in listed if kind in ("sh", "console", "python")}
            if not any(own <= page for page in later):
                later.append(own)
                yield pytest.param(listed, id=f"{manual.parent.name}-{name}")


@pytest.fixture
def run(tmp_path):
    for folder in ("specs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def in_copy(*command):
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}\n{done.stderr}"
        assert "Traceback" not in done.stderr
        return done.stdout

    return in_copy


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(run, page):
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
    run_blocks(run, blocks(page))


@pytest.mark.parametrize("listed", list(released_pages()))
def test_released_page(run, listed):
    run_blocks(run, listed)


def run_blocks(run, listed):
    program = ""
    for language, code in listed:
        if language == "sh":
            run("bash", "-ec", SET_UP.sub("", code))
        elif language == "console":
            check_session(run, code)
        elif language == "python":
            program += code
    if program:
        run(sys.executable, "-c", program)


def check_session(run, session):
    """Each command prints what stands below it."""

    def untimed(text):
        return re.sub(r", [\d.]+ s$", "", text, flags=re.MULTILINE)

    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        assert untimed(run("bash", "-c", f"{command} || true")) == untimed(shown)


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.name)
def test_example(run, path):
    expected = {
        "embed_verifier.py": "term 3: !admin can go",
        "recover_decision_list.py": "solved, minimal: True",
        "audit_tree.py": "equal to the hidden tree: True",
        "explain_tree.py": "no applicant is approved",
        "custom_rule.py": "aware: ",
        "custom_class.py": "aware: 3 of 4, minimal: True",
        "step_by_hand.py": "found a & b | c",
        "compare_policies.py": "largest, aware      5/5",
        "contrastive_learning.py": "['armed', 'door'] {'contrast': 1}",
        "own_learner.py": "smallest, aware  Largest     5/5",
    }
    assert expected[path.name] in run(sys.executable, f"examples/{path.name}")


def test_the_manual_names_the_public_api():
    import cegis.experiments
    import cegis.learning

    manual = "".join(page.read_text() for page in PAGES)
    for module in (cegis, cegis.experiments, cegis.learning):
        for name in module.__all__:
            assert getattr(module, name) is not None
            assert re.search(rf"`(\w+\.)*{name}\b", manual), name
