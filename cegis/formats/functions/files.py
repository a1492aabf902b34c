"""Find the file of an imported module, without importing anything."""

import sys
from pathlib import Path


def file_of(dotted: str, level: int, importer: Path) -> Path | None:
    folder = importer.resolve().parent
    if level:
        roots = [folder, *folder.parents][level - 1 : level]
    elif dotted in sys.builtin_module_names:
        return None
    else:
        while (folder / "__init__.py").is_file() and folder != folder.parent:
            folder = folder.parent
        roots = [folder, *map(Path, sys.path)]
    for root in roots:
        stem = root.joinpath(*dotted.split("."))
        paths = [stem / "__init__.py"]
        if dotted:
            paths.append(stem.parent / f"{stem.name}.py")
        for path in paths:
            if path.is_file():
                return path.resolve()
    return None
