"""Where a synthesis result goes, and in what form."""

import json
import os
import sys
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, NoReturn, TypedDict

from attrs import evolve, frozen
from typer import Exit

from cegis import formats
from cegis.cli.shared import EXIT_CODES, Clock, warn
from cegis.cli.summary import summary
from cegis.formats.functions.naming import split_path
from cegis.formats.reading import format_by_extension
from cegis.formats.writing import check_writable, emit_format, with_remarks
from cegis.jobs.logs.opening import spec_for_log
from cegis.jobs.run.result import RESULT_VERSION, Result
from cegis.jobs.run.settings import as_needed_for
from cegis.logic.spec import Only, Spec, output_keys
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath, refuse_overwriting, write_atomically
from cegis.runtime.keywords import Option

_OUT_OF_DATE = 1
_option = partial(Option, "The result")


class OutputFlags(TypedDict, total=False):
    """Where a result goes."""

    emit: Annotated[str, _option(", ".join(formats.WRITERS) + ".", "FORMAT")]
    output: Annotated[str, _option("Write it here.", "FILE", flags=("-o", "--output"))]
    name: Annotated[str, _option("Of the emitted function or module.", "NAME")]
    json: Annotated[bool, _option("Print one JSON object.")]


class CheckedOutputFlags(OutputFlags, total=False):
    """For jobs that give the same file each time."""

    check: Annotated[bool, _option("Write nothing, and fail unless the -o file is up to date.")]


@frozen
class Delivery:
    format: str | None  # None: the summary, or for a SyGuS problem the standard response
    file: str | None
    as_json: bool
    name: str | None = None
    check: bool = False  # compare with the file, and leave it alone

    @classmethod
    def from_flags(cls, flags: Mapping[str, Any], spec_file: str | None) -> "Delivery":
        """Checked before the work starts, so that no result is lost to a typing error."""
        emit, file, name = flags.get("emit"), flags.get("output"), flags.get("name")
        check = flags.get("check", False)
        if check and file is None:
            raise InputError("--check compares a file with what would be written; give -o FILE")
        emit = emit and emit_format(emit)
        if file is not None:
            if os.path.isdir(file) or not (check or os.path.isdir(os.path.dirname(file) or ".")):
                raise InputError("cannot write: it is a folder, or its folder does not exist", file)
            function = split_path(spec_file)
            refuse_overwriting(file, function[0] if function else spec_file)
            inferred = formats.format_of_path(file)
            readable = format_by_extension(file, formats.READ_FORMATS)
            if emit is None and inferred is None and readable is not None:
                choices = ", ".join(formats.WRITERS)
                raise InputError(
                    f"cannot write {readable}; give --emit with one of {choices}", file
                )
            if (emit is None and inferred != "sygus") or (emit, inferred) == ("c", "header"):
                emit = inferred
        check_writable(emit or "cegis", name=name)
        return cls(emit, file, flags.get("json", False), name, check)

    def spare_logs(self, *logs: StrPath | None) -> None:
        for log in filter(None, logs):
            if self.file is not None and os.path.realpath(self.file) == os.path.realpath(log):
                raise InputError("the result would overwrite the log", self.file)

    @property
    def needs_bits(self) -> bool:
        return self.format is not None and not formats.WRITERS[self.format].takes_fields

    def prepared(self, spec: Spec, options: Mapping[str, Any], clock: Clock) -> Spec:
        """The spec as the options and the format need it, once its notes have been shown."""
        spec = as_needed_for(spec, options, needs_bits=self.needs_bits)
        spec = spec_for_log(spec, options.get("resume"))
        warn(spec.notes, "note")
        self.accept(spec)
        if spec.table is not None and self.format == "csv":
            clock.leave_time_to_write()
        return spec

    def accept(self, spec: Spec) -> None:
        """Refuse a format that cannot hold the spec's programs, before the work starts."""
        check_writable(self.format or "cegis", [spec.signature])

    def finish(self, result: Result, spec: Spec, code: int) -> NoReturn:
        """Deliver the result and exit: with `code`, unless that is 0 and a check fails."""
        text = self.result(result, spec)
        if self.check and not code:
            self.compare(text or "")
        raise Exit(code)

    def result(self, result: Result, spec: Spec) -> str | None:
        try:
            text = self._text(result, spec)
            if self.file is not None and text is not None and not self.check:
                self._write(self.file, text, result)
        except InputError:
            Delivery(None, None, self.as_json).result(result, spec)  # the work is not lost
            raise
        file = self.file
        if self.as_json:
            emitted = {"emitted": text} if self.format and file is None else {}
            print(json.dumps(result.to_json() | emitted))
        elif text is not None and file is None:
            sys.stdout.write(text)
            sys.stderr.write(summary(result, with_programs=False))
        else:
            sys.stdout.write(summary(result, with_programs=file is None))
        return text

    def problem(self, spec: Spec, only: Only) -> None:
        """The spec as a SyGuS problem, which needs no solving."""
        text = formats.emit("sygus", spec.only(output_keys(only)) if only else spec, {})
        if self.check:
            self.compare(text)
        elif self.file is not None:
            write_atomically(self.file, text)
        if self.as_json:
            print(json.dumps({"version": RESULT_VERSION, "emitted": text}))
        elif self.file is None:
            sys.stdout.write(text)

    def nothing_read(self, reason: str, timeout: float | None) -> NoReturn:
        record = Result(inputs=(), outputs=(), queries=0, seconds=timeout or 0.0).to_json()
        record |= {"status": "unknown", "reason": reason}
        print(json.dumps(record) if self.as_json else f"# unknown: {reason}")
        raise Exit(EXIT_CODES["unknown"]) from None

    def compare(self, text: str) -> None:
        from cegis.cli.staleness import how_stale

        if cause := how_stale(str(self.file), text, is_json=self._is_json):
            print(cause, file=sys.stderr)
            raise Exit(_OUT_OF_DATE)

    def _write(self, file: str, text: str, result: Result) -> None:
        missing = [output.name for output in result.outputs if output.program is None]
        is_whole = not missing or (result.status != "unknown" and self._is_json)
        if not is_whole and os.path.isfile(file):
            file += ".partial"
        if missing:
            warn([f"{file} has no program for {', '.join(missing)}"])
        write_atomically(file, text)

    @property
    def _is_json(self) -> bool:
        return self.format is None and (self.file or "").lower().endswith(".json")

    def _text(self, result: Result, spec: Spec) -> str | None:
        solved = evolve(spec, outputs=tuple(result.programs))
        if self._is_json:
            return json.dumps(result.to_json()) + "\n"
        responds = spec.format == "sygus" or formats.format_of_path(self.file or "") == "sygus"
        if self.format is None and responds:
            from cegis.formats import sygus

            if len(result.programs) == len(result.outputs):
                return sygus.write_response(solved, result.programs)
            return sygus.write_failure(spec, result.status == "unrealizable")
        if (self.format or self.file) and result.programs:
            format = self.format or "cegis"
            text = formats.emit(format, solved, result.programs, name=self.name)
            return with_remarks(format, text, result.caveats)
        return None
