"""The query log: JSON Lines, a header and then one event a line, valid after any kill."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from attrs import frozen

from cegis.core.counter import Record
from cegis.runtime.errors import InputError
from cegis.runtime.files import JsonLinesWriter, StrPath, read_json_lines
from cegis.runtime.version import __version__

LOG_VERSION = 1
_HEAD_BYTES = 100


@frozen
class LogFile:
    path: str
    header: Record
    events: list[tuple[int, Record]]  # with their line numbers
    whole_bytes: int  # where a torn last line, if any, begins


def start_log(path: StrPath, command: str, header: Mapping[str, Any]) -> JsonLinesWriter:
    refuse_other_file(path)
    writer = JsonLinesWriter(path)
    start = {"version": LOG_VERSION, "event": "start", "cegis": __version__, "command": command}
    writer.write({**start, **header})
    return writer


def refuse_other_file(path: StrPath) -> None:
    """A new log may replace an old one, but nothing else."""
    if not os.path.isfile(path):
        return
    with suppress(OSError), open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        if head.strip() and not (head.startswith(b"{") and b'"event": "start"' in head):
            cause = "this file exists and is no query log, so it is not overwritten"
            raise InputError(cause, os.fspath(path))


def read_log(path: StrPath) -> LogFile:
    name = os.fspath(path)
    records, whole_bytes = read_json_lines(path)
    if not records or records[0][1].get("event") != "start":
        raise InputError("not a cegis query log: it has no start line", name, 1)
    line, header = records[0]
    if header.get("version") != LOG_VERSION:
        cause = f"log version {header.get('version')!r}; this release reads version {LOG_VERSION}"
        raise InputError(cause, name, line)
    from cegis.formats.migrations import with_quoted_thresholds

    with_quoted_thresholds([record for _, record in records])
    return LogFile(name, header, records[1:], whole_bytes)


def continue_log(log: LogFile) -> JsonLinesWriter:
    """Append to a log, after cutting off a torn last line."""
    try:
        with open(log.path, "rb+") as file:
            file.truncate(log.whole_bytes)
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", log.path) from error
    return JsonLinesWriter(log.path, append=True)
