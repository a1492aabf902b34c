"""The source's own examples run, its public names are documented, and no imports form a circle."""

import ast
import doctest
import inspect
from graphlib import TopologicalSorter
from importlib import import_module

import pytest

from tests.support import ROOT

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "cegis").rglob("*.py"))
}


@pytest.mark.parametrize("name", [n for n, path in SOURCES.items() if b">>> " in path.read_bytes()])
def test_examples_in_docstrings(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted and not failed


@pytest.mark.parametrize("name", ["cegis", "cegis.learning", "cegis.experiments"])
def test_public_classes_and_functions_have_docstrings(name):
    module = import_module(name)
    for public in module.__all__:
        value = getattr(module, public)
        assert value.__doc__ or not (inspect.isclass(value) or inspect.isfunction(value)), public


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in SOURCES else node.module


def test_no_imports_form_a_circle():
    graph = {name: set(imported_by(path)) & SOURCES.keys() for name, path in SOURCES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)
