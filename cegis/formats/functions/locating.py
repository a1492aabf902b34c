"""Find the function that a caller names: `FILE.py:NAME`, a `def` as text, or a function object."""

import ast
import os
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import Factory, evolve, frozen

from cegis.formats.functions.live import Objects
from cegis.formats.functions.modules import Module
from cegis.formats.functions.naming import split_path
from cegis.formats.functions.source import Source
from cegis.formats.functions.values import Class, Function, Place, lifted, reported_at
from cegis.formats.language.declarations import parse_signature
from cegis.formats.text import read_bytes
from cegis.logic.fields import Signature
from cegis.logic.names import quote
from cegis.logic.types import Type
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.files import StrPath

_DOTTED_NAME = re.compile(r'(?<![\w".])[^\W\d]\w*(?:\.[^\W\d]\w*)+(?=\s*:)')


@frozen
class Code:
    """A function, with what its user says of its inputs. It has not been read yet."""

    function: Function
    source: str
    types: Mapping[str, Type] = Factory(dict)
    assumed: tuple[Any, ...] = ()  # conditions, in any form

    def narrowed(self, inputs: Any) -> "Code":
        """`inputs` is a signature, or its text, in which a bare name declares nothing."""
        if inputs is None:
            return self
        if isinstance(inputs, str):
            text = _DOTTED_NAME.sub(lambda name: quote(name[0]), inputs)
            fields = [
                field
                for field in parse_signature(text)
                if re.search(rf'(?<![\w.]){re.escape(field.name)}"?\s*:', text)
                or field.name not in self.function.annotations
            ]
        elif isinstance(inputs, Signature):
            fields = list(inputs)
        else:
            raise InputError('a function names its own inputs; give types, as in "age: 0..120"')
        return evolve(self, types={**self.types, **{field.name: field.type for field in fields}})


def code_at(path: StrPath) -> Code:
    file, name = split_path(path) or (os.fspath(path), None)
    content, source = read_bytes(file)
    module = Module(Source(content, source), Path(file))
    return _named(module, name or _main_function(module))


def code_in(text: str | bytes, source: str = "<function>", preferred: str = "") -> Code:
    """Text reads no other file. Of several functions, it stands for the one that no other calls."""
    if isinstance(text, str):
        text = textwrap.dedent(text)
        if text.lstrip().startswith("lambda"):
            text = f"function = {text.lstrip()}"
            preferred = "function"
    module = Module(Source(text, source))
    return _named(
        module, preferred if preferred in module.source.bindings else _main_function(module)
    )


def code_of(function: Any) -> Code:
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    place = Place(
        getattr(code, "co_filename", "<function>"), getattr(code, "co_firstlineno", 1), ""
    )
    with reported_at(place):
        found = Objects().function(function)
    return Code(found, f"{place.source}:{found.name}")


def _named(module: Module, name: str) -> Code:
    source, (first, *rest) = module.source, name.split(".")
    if first not in source.bindings:
        hint = close_match(first, list(source.bindings))
        raise InputError(f"it defines no function {first!r}{hint}", source.name)

    with reported_at(module.place(getattr(source.bindings[first][0], "lineno", 1))):
        found = module.lookup(first)
        for part in rest:
            owner = getattr(found, "__definition__", found)
            if not isinstance(owner, Class) or part not in owner.members:
                raise InputError(f"it defines no function {name!r}", source.name)
            found = _as_method(owner.members[part](), found)
    if not isinstance(found, Function):
        raise InputError(f"{name} is not a function that can be read", source.name)
    return Code(found, f"{source.name}:{name}")


def _as_method(member: Any, owner: Any) -> Any:
    """`self` is an input like any other."""
    if not isinstance(member, Function) or member.role == "staticmethod" or not member.parameters:
        return member
    if member.role == "classmethod":
        return evolve(member, bound=(lifted(owner),))
    return evolve(member, annotations={**member.annotations, member.parameters[0]: lambda: owner})


def _main_function(module: Module) -> str:
    definitions = [node for node in module.source.tree.body if isinstance(node, ast.FunctionDef)]
    called = {
        part.id
        for node in definitions
        for part in ast.walk(node)
        if isinstance(part, ast.Name) and part.id != node.name
    }
    names = list(dict.fromkeys(node.name for node in definitions if node.name not in called))
    if len(names) == 1:
        return names[0]
    if not names:
        raise InputError("it defines no function", module.source.name)
    cause = f"name one of its functions, as in {module.source.name}:{names[0]}; it has "
    raise InputError(cause + ", ".join(names[:10]), module.source.name)
