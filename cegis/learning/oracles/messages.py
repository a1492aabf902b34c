"""The answer to the theory's kinds of question, and both as logs hold them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cegis.core.questions import Question


class Reply(NamedTuple):
    label: bool | None = None  # of the point asked about
    point: Any = None  # the contrast, example or counterexample; None is the paper's omega
    point_label: bool | None = None
    accepted: bool = False


def opposite(label: bool, point: Any) -> Reply:
    """The reply that offers `point`, if any, as having the other label."""
    return Reply(label, point, None if point is None else not label)


def describe_question(question: Question, name: Callable[[Any], Any]) -> dict[str, Any]:
    """The question's fields as logs and strategies hold them; `name` spells its subject."""
    kind, subject, radius = question.kind, question.subject, question.radius
    if kind == "example":
        return {"label": int(subject)}
    fields = {"candidate" if kind == "equivalence" else "at": name(subject)}
    if radius is not None:
        fields["radius"] = int(radius) if radius % 1 == 0 else float(radius)
    return fields


def describe_reply(reply: Reply, name: Callable[[Any], Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {"accepted": True} if reply.accepted else {}
    if reply.label is not None:
        fields["label"] = int(reply.label)
    if reply.point is not None:
        fields |= {"point": name(reply.point), "point_label": int(bool(reply.point_label))}
    return fields
