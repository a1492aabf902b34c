"""The result of `simplify`: that of a synthesis, and what the spec stated before."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from attrs import asdict, field, frozen

from cegis.jobs.run.result import Result
from cegis.logic.programs import CNF, DNF, Program

if TYPE_CHECKING:
    from cegis.synthesis.minimize.boxes.changes import Change


@frozen(kw_only=True)
class Simplification(Result):
    before: Mapping[str, Program] = field(factory=dict)  # by output, where the spec writes one
    changes: "Mapping[str, Sequence[Change]]" = field(factory=dict)  # for lists of rules
    kept_defaults: tuple[str, ...] = ()  # outputs whose `minimal` is for their own default

    @property
    def shared_before(self) -> int | None:
        """With `share`: the distinct terms that the spec states, if it is of the same class."""
        kinds = {type(p) for p in (*self.before.values(), *self.programs.values())}
        if self.shared is None or kinds not in ({DNF}, {CNF}):
            return None
        stated: list[Any] = list(self.before.values())
        return len({cube for p in stated for cube in (p.terms if DNF in kinds else p.excluded)})

    def to_json(self) -> dict[str, Any]:
        record = super().to_json()
        for output in record["outputs"]:
            if (before := self.before.get(output["name"])) is not None:
                output["before"] = {"size": before.size, "literals": before.literals}
            if output["name"] in self.kept_defaults:
                output["keeps_default"] = True
            if output["name"] in self.changes:
                output["changes"] = list(map(asdict, self.changes[output["name"]]))
        if self.shared_before is not None:
            record["before"] = {"size": self.shared_before}
        return record
