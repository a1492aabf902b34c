"""Write files so that a kill or a full disk never costs what was already there."""

import json
import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cegis.runtime.errors import InputError

StrPath = str | os.PathLike[str]


def same_file(one: StrPath, other: StrPath) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and os.path.samefile(one, other)


def refuse_overwriting(output: StrPath | None, source: StrPath | None) -> None:
    if output is not None and source is not None and same_file(output, source):
        raise InputError("writing here would overwrite the input", os.fspath(output))


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replace the file in one step. A device or a pipe is simply written to."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode):
            Path(path).write_bytes(data)
            return
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", os.fspath(path)) from error


class JsonLinesWriter:
    """Appends one whole line for each record, unbuffered. A failed write is taken back."""

    def __init__(self, path: StrPath, *, append: bool = False) -> None:
        self._name = os.fspath(path)
        try:
            self._file = open(path, "ab" if append else "wb", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot write: {error.strerror}", self._name) from error

    def write(self, record: Mapping[str, Any]) -> None:
        line, written = (json.dumps(record) + "\n").encode(), 0
        try:
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            if written and self._file.seekable():
                self._file.truncate(self._file.tell() - written)
            raise InputError(f"cannot write: {error.strerror}", self._name) from error

    def close(self) -> None:
        self._file.close()


def read_json_lines(path: StrPath) -> tuple[list[tuple[int, dict[str, Any]]], int]:
    """(line number, record) pairs, and the bytes that they fill. A torn last line is left out."""
    name, whole = os.fspath(path), 0
    records: list[tuple[int, dict[str, Any]]] = []
    try:
        lines = Path(path).read_bytes().splitlines(keepends=True)
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", name) from error
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                if number == len(lines) and records:
                    break
                raise InputError("this line is not JSON", name, number) from None
            if not isinstance(record, dict):
                raise InputError("this line is not a JSON object", name, number)
            records.append((number, record))
        whole += len(line)
    return records, whole
