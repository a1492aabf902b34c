"""Run the commands in this process, since these tests run hundreds of them."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from cegis import cli
from cegis.cli.exits import exit_code


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(*args):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        code = exit_code(lambda: cli.dispatch(list(map(str, args))))
    return Done(code, out.getvalue(), err.getvalue())


def saved(folder, text, name="table.csv"):
    """` / ` stands for a line break."""
    path = folder / name
    path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
    return path


def dead_rules(done):
    findings = done.json["findings"]
    return sorted(f["rules"][0] for f in findings if f["kind"] in ("unreachable", "redundant"))
