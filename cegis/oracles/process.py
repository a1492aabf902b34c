"""An oracle that is another process, speaking the protocol of `cegis serve`."""

import json
import os
import shlex
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from cegis import formats
from cegis.core.answers import Answer
from cegis.core.counter import Record
from cegis.core.oracle import Oracle, checked_names
from cegis.core.questions import Problem, Question
from cegis.core.rules.registry import logged_rule
from cegis.core.rules.rule import Rule, depends_on_history
from cegis.logic.points import to_bits
from cegis.oracles.wire import MALFORMED, WIRE_VERSION, answer_from_json, flaw, types_from_json
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import InputError, OracleError
from cegis.solvers.background import run_interruptibly
from cegis.solvers.point_set import PointSet

MAX_LINE_BYTES = 32 << 20  # four times the longest formula that can be parsed


def split_command(command: str, *, windows: bool = os.name == "nt") -> list[str]:
    """The words of a command. On Windows a backslash is part of a path, not an escape."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if windows else lexer.escape
    return list(lexer)


class ProcessOracle(Oracle):
    """Starts `command`, without a shell. Each reply may take `timeout` seconds."""

    def __init__(self, command: str | Sequence[str], *, timeout: float | None = 60.0) -> None:
        self._timeout = timeout
        try:
            words = split_command(command) if isinstance(command, str) else list(map(str, command))
            self.source = f"<process {shlex.join(words)}>"
            # Its own session: Ctrl-C is ours to handle, and its children can be ended with it.
            self._process = subprocess.Popen(
                words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except (OSError, ValueError, IndexError) as error:
            raise InputError(f"cannot start the oracle {command!r}: {error}") from error
        try:
            self._read_announcement(self._exchange(None, UNLIMITED))
        except BaseException as error:
            self.close()
            if isinstance(error, MALFORMED):
                raise self._malformed("first line", error) from error
            raise

    def _read_announcement(self, hello: Record) -> None:
        if hello["version"] != WIRE_VERSION:
            raise ValueError(f"it has version {hello['version']!r}, not {WIRE_VERSION}")
        self.outputs = checked_names(hello["outputs"])
        self.signature, self.types = types_from_json(hello)
        self.inputs = self.signature.bits
        self._declared = str(hello["rule"]), hello.get("rule_settings")
        self._other_rules = tuple(hello.get("rules", ()))
        rule = logged_rule(self._declared[0], self._declared[1] or {})
        self.default_rule = rule if rule and not depends_on_history(rule) else "any"
        care = hello.get("care", "true")
        parameters = {name: tuple(names) for name, names in hello.get("parameters", {}).items()}
        related = {name: entry for entry in hello.get("relations", ()) for name in entry["outputs"]}
        self._problems: dict[tuple[str, ...], Problem] = {}
        for name in self.outputs:
            entry = related.get(name, {"outputs": [name], "pointwise": True})
            outputs = tuple(entry["outputs"])
            text = care if isinstance(care, str) else care.get(name, "true")
            flags = name not in related, bool(entry["pointwise"])
            points = formats.parse_formula(text, self.inputs) & self.signature.valid
            region = PointSet(self.signature, points)
            self._problems[outputs] = Problem(region, outputs, *flags, parameters, types=self.types)

    def problems(self) -> list[Problem]:
        return list(self._problems.values())

    def follows(self, rule: Rule) -> bool:
        return self._is_declared(rule) or rule.name in (*self._other_rules, "any")

    def _is_declared(self, rule: Rule) -> bool:
        name, settings = self._declared
        return rule.name == name and settings in (None, rule.settings())

    def ask(self, question: Question) -> Answer:
        texts = {name: str(program) for name, program in question.programs.items()}
        rule, query = question.rule, question.query
        request: dict[str, Any] = {
            "program": texts if len(texts) > 1 else next(iter(texts.values()))
        }
        if len(texts) < len(self.outputs):
            request["only"] = list(texts)
        if rule.name in self._other_rules:
            request |= {"rule": rule.name, **rule.settings()}
        if rule.uses_anchor or rule.uses_radius:
            request |= {"anchor": to_bits(query.anchor, len(self.inputs)), "radius": query.radius}
        try:
            reply = self._exchange(request | {"seed": question.seed}, question.budget)
            if reply["status"] == "error":
                raise OracleError(f"{self.source} refused a request: {reply.get('error')}")
            if reply["status"] == "probably_correct":
                raise ValueError("it sampled, but was asked for a proof")
            return answer_from_json(reply, self._problems[tuple(texts)], question.programs)
        except MALFORMED as error:
            raise self._malformed("reply", error) from error

    def _exchange(self, request: Record | None, budget: Budget) -> Record:
        sink, source = self._process.stdin, self._process.stdout
        assert sink is not None and source is not None
        if sink.closed:
            raise OracleError(f"{self.source} is closed")

        def work() -> bytes:
            with suppress(BrokenPipeError):  # the missing reply is reported below
                sink.write(b"" if request is None else json.dumps(request).encode() + b"\n")
                sink.flush()
            while len(line := source.readline(MAX_LINE_BYTES + 1)) <= MAX_LINE_BYTES:
                if not line.isspace():
                    return line
            self._kill()
            limit = f"the limit of {MAX_LINE_BYTES >> 20} MiB"
            raise OracleError(f"{self.source} sent a line longer than {limit}")

        try:
            line = run_interruptibly(work, self._kill, budget.within(self._timeout))
        except Stopped:
            budget.check()
            raise OracleError(f"{self.source} gave no answer within {self._timeout:g} s") from None
        if not line:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.5)
            raise OracleError(f"{self.source} ended unasked, exit code {self._process.returncode}")
        try:
            return dict(json.loads(line))
        except MALFORMED:
            raise ValueError(f"not a JSON object: {line[:80]!r}") from None

    def _malformed(self, what: str, error: Exception) -> OracleError:
        return OracleError(f"{self.source} sent a bad {what}: {flaw(error)}")

    def _kill(self) -> None:
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()

    def close(self) -> None:
        process = self._process
        assert process.stdin is not None and process.stdout is not None
        if not process.stdout.closed:
            with suppress(OSError, subprocess.TimeoutExpired):
                process.stdin.close()
                process.wait(0.5)
            self._kill()
            process.wait()
            process.stdout.close()
