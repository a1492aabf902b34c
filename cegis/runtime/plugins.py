"""Load and call a user's own code: a rule, class, synthesizer, policy or oracle."""

import importlib
import sys
from collections.abc import Collection
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from cegis.runtime.budget import Stopped
from cegis.runtime.errors import CegisError, InputError, close_match

P = TypeVar("P", bound="Plugin")


class Plugin:
    @property
    def name(self) -> str:
        """How logs and results refer to it."""
        return f"{type(self).__module__}:{type(self).__qualname__}"

    def settings(self) -> dict[str, Any]:
        """Whatever else a log must record to tell it from others of its name."""
        return {}


def is_builtin(plugin: object) -> bool:
    """A user's subclass is not, so no proof rests on what it inherits."""
    return type(plugin).__module__.startswith("cegis.")


def call_plugin(plugin: Plugin, method: str, *args: object) -> Any:
    """Call a method that a user may have written, and name it if it raises."""
    try:
        return getattr(plugin, method)(*args)
    except (CegisError, Stopped, MemoryError):
        raise
    except Exception as error:
        if is_builtin(plugin):
            raise
        raise InputError(f"{plugin.name}: {method}() raised {error!r}") from error


def load_plugin(given: object, base: type[P], what: str, builtin: Collection[str] = ()) -> P:
    """An instance, a subclass, `module:attribute`, `file.py:attribute` or an entry point's name.

    This runs the user's code, so no name from a spec file, a log or a request may come here.
    """
    found = given
    if isinstance(given, str):
        found = load_attribute(given if ":" in given else _entry_point(given, what, builtin))
    if isinstance(found, type) and issubclass(found, base):
        try:
            return found()
        except Exception as error:
            raise InputError(f"cannot make {what} {given}: {error}; name an instance") from error
    if not isinstance(found, base):
        raise InputError(f"{given} is not a cegis.{base.__name__}")
    return found


def _entry_point(name: str, what: str, builtin: Collection[str]) -> str:
    from importlib.metadata import entry_points

    plural = {"class": "classes", "policy": "policies"}.get(what, f"{what}s")
    installed = entry_points(group=f"cegis.{plural}")
    if name not in installed.names:
        known = (*builtin, *sorted(installed.names))
        choices = f"choose from {', '.join(known)}, or " if known else ""
        hint = close_match(name, known)
        raise InputError(f"unknown {what} {name!r}{hint}; {choices}give module:attribute")
    return installed[name].value


def load_attribute(reference: str) -> Any:
    """The module is importable, or in the working directory, or given as a path to a .py file."""
    where, _, attribute = reference.rpartition(":")
    if not where or not attribute:
        raise InputError(f"expected module:attribute, got {reference!r}")
    try:
        module = _module(where)
    except Exception as error:
        raise InputError(f"cannot load {where!r}: {type(error).__name__}: {error}") from error
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise InputError(f"{where} has no attribute {attribute!r}") from None


def _module(where: str) -> ModuleType:
    if where.endswith(".py"):
        path = Path(where).resolve(strict=True)
        folder, name = path.parent, path.stem
    else:
        path, folder, name = None, Path.cwd(), where
    # Left on the path, so that worker processes can import what the module defines.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    module = importlib.import_module(name)
    if path is not None and Path(module.__file__ or "").resolve() != path:
        raise ImportError(f"another module is already called {name!r}; rename the file")
    return module
