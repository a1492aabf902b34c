"""Start a synthesis's log, or take up an earlier one."""

import json

from cegis.core.counter import Record
from cegis.jobs.logs.file import LogFile, continue_log, read_log, refuse_other_file, start_log
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.runtime.files import JsonLinesWriter, StrPath, same_file, write_atomically

_FREE_TO_CHANGE = ("minimize", "share")  # they do not affect what was asked
_OF_SOME_ORACLES = ("function", "protocol", "examples", "pairs", "oracle_rule", "fidelity")
_ADDED_LATER = ("synthesizer", "policy")  # a log that lacks them suits any


def open_log(
    header: Record, log: StrPath | None, resume: StrPath | None
) -> tuple[JsonLinesWriter, LogFile | None]:
    """The writer, and the log that is resumed. That one grows unless `log` names another file."""
    if resume is None:
        assert log is not None
        return start_log(log, "synth", header), None
    earlier = read_log(resume)
    _require_same_run(earlier, json.loads(json.dumps(header)))
    if log is not None and not same_file(log, resume):
        refuse_other_file(log)
        records = [earlier.header, *(record for _, record in earlier.events)]
        write_atomically(log, "".join(json.dumps(record) + "\n" for record in records))
        return JsonLinesWriter(log, append=True), earlier
    return continue_log(earlier), earlier


def spec_for_log(spec: Spec, log: StrPath | None) -> Spec:
    """The spec as it was read when the log was written."""
    if log is None:
        return spec
    from cegis.formats.migrations import spec_as_logged

    logged = read_log(log)
    return spec_as_logged(spec, logged.header, [record for _, record in logged.events])


def require_same_spec(log: LogFile, digest: str | None) -> None:
    logged = log.header.get("spec")
    if log.header.get("command") != "synth" or not isinstance(logged, dict):
        raise InputError("this is not the log of a synthesis", log.path, 1)
    if digest is not None and logged.get("sha256") not in (digest, None):
        cause = f"the log is of another spec ({logged.get('source')} as it was then)"
        raise InputError(cause + ", or of a table read with another --target", log.path, 1)


def _require_same_run(log: LogFile, header: Record) -> None:
    require_same_spec(log, header["spec"]["sha256"])
    if log.header["spec"].get("sha256") != header["spec"]["sha256"]:
        cause = f"cannot resume: the log is of {log.header['spec'].get('source')}"
        raise InputError(cause, log.path, 1)
    settings = log.header.get("settings")
    logged = {**log.header, **(settings if isinstance(settings, dict) else {})}
    names = {"inputs": header["inputs"], "outputs": header["outputs"]}
    unset = dict.fromkeys(_OF_SOME_ORACLES)
    for key, value in (names | unset | header["settings"]).items():
        is_free = key in _FREE_TO_CHANGE or (key in _ADDED_LATER and key not in logged)
        if not is_free and logged.get(key) != value:
            cause = f"cannot resume: the log has {key} {logged.get(key)!r}, this run {value!r}"
            raise InputError(cause, log.path, 1)
