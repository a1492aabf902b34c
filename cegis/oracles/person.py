"""An oracle who sits at the terminal."""

import sys
from collections.abc import Sequence
from typing import TextIO

from cegis.core.answers import Answer, NoneNearby, Verified
from cegis.core.oracle import Oracle, checked_names
from cegis.core.questions import Question
from cegis.runtime.errors import InputError, OracleError
from cegis.solvers.background import run_interruptibly

_WISHES = {
    "smallest": "the first such input in binary order",
    "hamming": "one that differs from {anchor} in the fewest places",
    "weighted": "one whose differences from {anchor} weigh least, by {weights}",
    "l1": "one whose values differ least from {anchor}, in total",
    "proximity": "one that differs from {anchor} in at most {radius} places",
}


class PersonOracle(Oracle):
    """Shows each candidate, and reads `ok` or an input at which it is wrong.

    The default rule is `any`. Another rule saves questions, if the person keeps to it.
    """

    source = "<person>"

    def __init__(
        self,
        inputs: Sequence[str] | str,
        *,
        output: str = "y0",
        answers: TextIO | None = None,
        prompts: TextIO | None = None,
    ) -> None:
        if isinstance(inputs, str) and ":" in inputs + output:  # typed, as in `age: 0..120 member`
            self.declare(inputs, output)
        else:
            self.inputs, self.outputs = checked_names(inputs), (output,)
        self._answers, self._prompts = answers or sys.stdin, prompts or sys.stderr

    def ask(self, question: Question) -> Answer:
        name, query = self.outputs[0], question.query
        program, size = question.programs[name], len(self.inputs)
        bounded = query.radius is not None and query.radius < size
        self._say(f"\nQuery {question.number}: is this right?  {name} = {program}\n")
        form = anchor = self.signature.text(query.anchor)
        if self.signature.is_bits:
            form = f"bits for {' '.join(self.inputs)}"
        elif self.types:
            form += f" -> {name}'s value"
        self._say(f"Type ok, or an input where it is wrong, as {form}.\n")
        if wish := _WISHES.get(question.rule.name):
            settings = question.rule.settings()
            wish = wish.format(anchor=anchor, radius=query.radius, **settings)
            if settings.get("ties") == "smallest":
                wish += " (of several, the first in binary order)"
            self._say(f"Give {wish}" + (", or type none.\n" if bounded else ".\n"))
        while True:
            self._say("> ")
            line = run_interruptibly(self._answers.readline, lambda: None, question.budget)
            if not line:
                raise OracleError("the answers ended before a candidate was accepted")
            word = "".join(line.split()).lower()
            if word in ("ok", "yes", "y") or (word == "none" and not bounded):
                return Verified()
            if word == "none":
                return NoneNearby()
            try:
                point, arrow, value = line.strip().partition("->")
                if "=" not in point:
                    point = "".join(point.split())
                if not arrow:
                    return question.counterexample(point)
                return question.counterexample(point, value.strip())
            except InputError as error:
                self._say(f"{error}\n")

    def _say(self, text: str) -> None:
        self._prompts.write(text)
        self._prompts.flush()
