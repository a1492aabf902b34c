"""The verifier as a JSON Lines service."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from cegis.core.counter import Record
from cegis.core.rules.registry import BUILTIN_RULES, get_rule
from cegis.core.rules.rule import Rule, depends_on_history
from cegis.oracles.spec_oracle import SpecOracle
from cegis.oracles.verifier import Verifier
from cegis.oracles.wire import WIRE_VERSION, answer_to_json, care_text, types_to_json
from cegis.runtime.errors import CegisError, InputError, close_match
from cegis.solvers.point_set import PointSet

_FIELDS: dict[str, tuple[type, ...]] = {
    "version": (int,),
    "id": (object,),
    "program": (str, dict),
    "contrast": (str, dict),
    "fixed": (list,),
    "only": (str, int, list),
    "rule": (str,),
    "ties": (str,),
    "weights": (dict,),
    "anchor": (str, dict),
    "radius": (int,),
    "seed": (int, str),
    "timeout": (int, float),
}


def serve(verifier: Verifier, lines: Iterable[bytes], defaults: Record) -> Iterator[Record]:
    """The announcement, then one reply for each line. `defaults` fill in what a request omits."""
    if depends_on_history(verifier.rule):
        raise InputError(f"a server keeps no history, so it cannot follow '{verifier.rule.name}'")
    yield _announcement(verifier)
    for line in lines:
        if line.strip():
            reply: Record = {"version": WIRE_VERSION}
            try:
                request = _parse(line)
                if "id" in request:
                    reply |= {"id": request["id"]}
                reply |= _answer(verifier, defaults | _checked(request))
            except CegisError as error:
                reply |= {"status": "error", "error": str(error)}
            yield reply


def _announcement(verifier: Verifier) -> Record:
    spec = verifier.spec
    problems = SpecOracle(spec).problems() if spec.types else []
    groups = [(p.outputs, p.care, p.is_function, True) for p in problems] or [
        (g.outputs, PointSet(spec.inputs, g.care), g.is_function, g.is_pointwise)
        for g in spec.groups
    ]
    care = {outputs: care_text(points) for outputs, points, _, _ in groups}
    return {
        "version": WIRE_VERSION,
        "inputs": spec.signature.names,
        **types_to_json(spec.signature, spec.types),
        "outputs": spec.outputs,
        "rule": verifier.rule.name,
        "rule_settings": verifier.rule.settings(),
        "rules": BUILTIN_RULES,
        "care": {name: text for outputs, text in care.items() for name in outputs},
        "relations": [
            {"outputs": outputs, "pointwise": is_pointwise}
            for outputs, _, is_function, is_pointwise in groups
            if not is_function
        ],
        "parameters": {k: v for k, v in spec.parameters.items() if k in spec.outputs},
    }


def _parse(line: bytes) -> Record:
    try:
        request = json.loads(line)
        json.dumps(request, allow_nan=False)  # an id is sent back, and must be JSON then too
    except (ValueError, RecursionError) as error:
        raise InputError(f"the request is not JSON: {error}") from None
    if not isinstance(request, dict):
        raise InputError("a request is a JSON object")
    return request


def _checked(request: Record) -> Record:
    for key, value in request.items():
        if key not in _FIELDS:
            raise InputError(f"unknown field {key!r}{close_match(key, tuple(_FIELDS))}")
        wrong = not isinstance(value, _FIELDS[key]) or (isinstance(value, bool) and key != "id")
        if wrong and value is not None:
            raise InputError(f"{key} cannot be {json.dumps(value)[:80]}")
    given = {key: value for key, value in request.items() if value is not None}
    if given.get("version", WIRE_VERSION) != WIRE_VERSION:
        raise InputError(f"this server speaks version {WIRE_VERSION}")
    if "contrast" in given and given.keys() & {"rule", "ties", "weights", "anchor"}:
        raise InputError("a contrast is its own anchor, and measures as the server's rule does")
    if isinstance(given.get("seed"), str) and not given["seed"].isascii():
        raise InputError("a seed is a number or ASCII text")
    if not 0 <= given.get("timeout", 0) < 1e9:
        raise InputError("timeout is a number of seconds")
    if ("program" in given) == ("contrast" in given):
        raise InputError("a request holds either a program or a contrast")
    if isinstance(given.get("only"), list) and not all(
        isinstance(k, str | int) for k in given["only"]
    ):
        raise InputError("only lists outputs by name or index")
    return given


def _answer(verifier: Verifier, request: Record) -> Record:
    limits: Record = {"radius": request.get("radius"), "timeout": request.get("timeout")}
    limits["fixed"] = list(map(str, request.get("fixed", ())))
    only = request.get("only")
    if "contrast" in request:
        return answer_to_json(verifier.contrast(request["contrast"], output=only, **limits))
    answer = verifier.check(
        _programs(request["program"]),
        rule=_rule(verifier, request),
        anchor=request.get("anchor"),
        seed=request.get("seed"),
        only=only,
        **limits,
    )
    return answer_to_json(answer)


def _programs(given: str | dict[str, Any]) -> str | dict[str, Any]:
    """Request text is always a program: unlike the API, a server never takes it for a file."""
    if isinstance(given, str):
        return given + "\n"
    if not all(isinstance(text, str) for text in given.values()):
        raise InputError("each program is a string")
    return given


def _rule(verifier: Verifier, request: Record) -> Rule:
    own = verifier.rule
    name = request.get("rule", own.name)
    if name == own.name and not (name in BUILTIN_RULES and {"ties", "weights"} & request.keys()):
        return own
    if name not in BUILTIN_RULES:  # a request never loads code
        raise InputError(f"unknown rule {name!r}; choose from {', '.join(BUILTIN_RULES)}")
    settings = (own.settings() if name == own.name else {}) | request
    return get_rule(name, ties=settings.get("ties"), weights=settings.get("weights"))
