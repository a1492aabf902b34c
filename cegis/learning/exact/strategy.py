"""An optimal strategy as a tree, in which equal subtrees are stored once."""

from collections.abc import Iterator
from typing import Any

from cegis.core.questions import Question
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.exact.minimax import Minimax
from cegis.learning.oracles.messages import describe_question, describe_reply
from cegis.logic.points import ones_of

STRATEGY_VERSION = 1
Strategy = dict[str, Any]


def optimal_strategy(solver: Minimax) -> Strategy:
    """The format is in docs/reference/learning.md. The first node is the root."""
    game, concepts = solver.game, solver.game.concepts
    spaces, number = [concepts.everything], {concepts.everything: 0}
    nodes: list[dict[str, Any]] = []
    for space in spaces:
        solver.budget.check()
        if game.is_over(space):
            nodes.append({"concepts": [concepts.names[index] for index in ones_of(space)]})
            continue
        question, outcomes = solver.best_move(space)
        replies = []
        for outcome in outcomes:
            if outcome.legal & space:
                rest = game.after(space, outcome)
                if number.setdefault(rest, len(spaces)) == len(spaces):
                    spaces.append(rest)
                reply = describe_reply(outcome.reply, concepts.domain.names.__getitem__)
                replies.append({**reply, "next": number[rest]})
        nodes.append({"ask": _ask(question, concepts), "replies": replies})
    value = solver.value(concepts.everything)
    head = {"model": game.model, "aware": game.aware, "value": value}
    return {"version": STRATEGY_VERSION, **head, "nodes": nodes}


def _ask(question: Question, concepts: ConceptClass) -> dict[str, Any]:
    names = concepts.names if question.kind == "equivalence" else concepts.domain.names
    return {"kind": question.kind, **describe_question(question, names.__getitem__)}


def strategy_lines(strategy: Strategy) -> Iterator[str]:
    """The tree as indented text. A subtree that recurs is drawn once and then referred to."""
    drawn: set[int] = set()
    stack = [(0, 0, "")]
    while stack:
        index, depth, reply = stack.pop()
        node, start = strategy["nodes"][index], "  " * depth + reply
        if "concepts" in node:
            yield f"{start}it is {' or '.join(node['concepts'])}"
        elif index in drawn:
            yield f"{start}go to [{index}]"
        else:
            drawn.add(index)
            yield f"{start}[{index}] ask {node['ask']['kind']} {_fields(node['ask'], 'kind')}"
            for branch in reversed(node["replies"]):
                stack.append((branch["next"], depth + 1, f"{_fields(branch, 'next') or 'none'}: "))


def _fields(record: dict[str, Any], skip: str) -> str:
    return " ".join(key if v is True else f"{key}={v}" for key, v in record.items() if key != skip)
