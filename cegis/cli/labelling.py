"""`cegis active` on a table whose rows a function or a person labels."""

import json
import os
from collections.abc import Sequence
from typing import Any

from cegis.cli.learn import write_curve
from cegis.learning.active.labellers import answer_all
from cegis.learning.active.session import LabellingSession
from cegis.learning.active.table import PartlyLabelled, read_rows
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import load_attribute


def refuse_losing_labels(table: PartlyLabelled, output: str, ignore: Sequence[str]) -> None:
    """The same command, given again, must not wipe out what a person typed the first time."""
    if not os.path.isfile(output):
        return
    try:
        saved = read_rows(output, target=table.target, ignore=ignore)
    except InputError:
        return  # it is no copy of the table
    if saved.labels.count(None) < table.labels.count(None):
        raise InputError(
            "this file has labels that would be lost; to go on, give it as the table, "
            "with another --output",
            output,
        )


def label_table(
    table: PartlyLabelled,
    labeller: str | None,
    options: dict[str, Any],
    output: str | None,
    curve: str | None,
    as_json: bool,
) -> None:
    if labeller is not None and None not in table.labels:
        raise InputError(f"every row has a {table.target}; without --labeller, they are hidden")
    if labeller is None and output is not None:
        raise InputError("--output saves new labels, which come from a --labeller")
    if labeller == "person" and output is None and "log" not in options:
        raise InputError("give --output FILE, or the person's labels would be lost")
    if curve is not None and "held_out" not in options:
        raise InputError("--curve needs --held-out, the share of the labels to measure error on")
    if "estimator" in options:
        options = options | {"estimator": load_attribute(options["estimator"])}
    who = labeller if labeller is None or labeller == "person" else load_attribute(labeller)
    with LabellingSession(table, simulate=labeller is None, **options) as session:

        def save() -> None:
            if output is not None:
                table.save(output, session.labels)

        save()  # a path that cannot be written must fail before the first question
        try:
            answer_all(session, who, save)
        finally:
            save()
        found = session.result
    if curve is not None:
        write_curve(curve, found.curve)
    record = {"reason": found.reason, "target": table.target, "queries": len(found.asked)}
    record |= {"cost": found.cost, "error": found.error}
    if as_json:
        labels = [{"row": row + 1, "label": found.labels[row]} for row in found.asked]
        print(json.dumps({"version": 1, **record, "curve": found.curve, "labels": labels}))
        return
    print(f"stopped  {found.reason}\ntarget   {table.target}")
    print(f"queries  {len(found.asked)}, at a cost of {found.cost:g}")
    if found.error is not None:
        measure = "root mean square" if session.regression else "share wrong"
        print(f"error    {found.error:.4g} ({measure}, on the held-out rows)")
