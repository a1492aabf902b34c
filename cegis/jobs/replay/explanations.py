"""Check a log of contrastive or membership queries against a spec."""

from collections.abc import Iterator

from cegis.core.contrast.promise import CONTRAST, UNKNOWN_METRIC, Explanation, Promise
from cegis.core.counter import Record
from cegis.logic.boxes import Test
from cegis.logic.fields import Field
from cegis.oracles.contrast.request import Request, Search
from cegis.runtime.budget import Budget
from cegis.solvers.intervals import METRICS, Distance, Intervals, as_array, has_distances

_ROUNDING = 1e-9


def logged_promise(settings: Record) -> Promise:
    is_contrast = settings["protocol"] == CONTRAST
    return Promise(
        metric=settings["metric"], weights=settings["weights"], gives_nearest=is_contrast
    )


def explanation_faults(
    search: Search,
    promise: Promise,
    point: int,
    within: Intervals,
    answer: Explanation,
    budget: Budget,
) -> Iterator[str]:
    signature, start = search.signature, search.signature.codes(point)
    if search.label(start) != answer.label:
        yield f"the spec gives another label at {signature.text(point)}"
        return
    request = Request(start, answer.label, within.tests(signature))
    if answer.nearest is None:
        if found := search.nearest(request._replace(must_be_nearest=False), budget):
            yield f"the answer is none, but {signature.text(signature.join(found.point))} differs"
        return
    nearest = signature.codes(answer.nearest)
    ends = as_array(start, signature), as_array(nearest, signature)
    if search.label(nearest) == answer.label or not within.holds(ends[1], ends[1]):
        yield f"{signature.text(answer.nearest)} is no permitted point with another label"
        return
    if promise.metric == UNKNOWN_METRIC:
        between = tuple(map(_between, signature, start, nearest))
        request = request._replace(allowed=between)
    elif promise.metric in METRICS:
        request = request._replace(metric=promise.metric, weights=promise.weights)
    else:
        return
    distance = Distance(signature, request.metric, request.weights)
    found = search.nearest(request, budget)
    assert found is not None
    cost = distance.cost(ends[0], as_array(found.point, signature))
    if cost < distance.cost(*ends) * (1 - _ROUNDING):
        yield f"{signature.text(signature.join(found.point))} is nearer than the answer"


def _between(field: Field, one: int, other: int) -> Test:
    if has_distances(field.type):
        return Test.of([(min(one, other), max(one, other))])
    return Test.of([(one, one), (other, other)])
