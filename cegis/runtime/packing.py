"""Send plug-ins to another process, which may lack the files that define them."""

import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from types import ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from cegis.runtime.errors import InputError
from cegis.runtime.plugins import Plugin


def _own_modules(plugin: object) -> list[ModuleType]:
    """The modules behind a plug-in that are not installed."""
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    names = {kind.__module__ for kind in type(plugin).__mro__} - {"builtins"}
    if inspect.isfunction(plugin) or inspect.isclass(plugin):
        names.add(plugin.__module__)
    modules = [sys.modules.get(name) for name in sorted(names) if not name.startswith("cegis.")]
    return [m for m in modules if m and not str(getattr(m, "__file__", "")).startswith(installed)]


def pack(value: object, plugins: Iterable[object] = ()) -> bytes:
    """Pickle the value, with the code of these plug-ins."""
    already = cloudpickle.list_registry_pickle_by_value()
    modules = {m for plugin in plugins for m in _own_modules(plugin) if m.__name__ not in already}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise InputError(f"a plug-in cannot be sent to a worker: {error}") from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def identity(plugin: Plugin) -> dict[str, Any]:
    """What must be unchanged for two runs to count as runs of the same plug-in."""
    return {"name": plugin.name, "settings": plugin.settings(), **source_hashes(plugin)}


def source_hashes(plugin: object) -> dict[str, str]:
    """Of the user's own modules behind an object, a class or a function."""
    found = {}
    definition: Any = (
        plugin if inspect.isfunction(plugin) or inspect.isclass(plugin) else type(plugin)
    )
    for module in _own_modules(plugin):
        with suppress(OSError, TypeError):  # typed at a prompt, so it has no source
            source = inspect.getsource(definition if module.__name__ == "__main__" else module)
            found[f"sha256 of {module.__name__}"] = hashlib.sha256(source.encode()).hexdigest()
    return found
