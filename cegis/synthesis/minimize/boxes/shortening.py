"""Shorten a list by local search, and prove a bound where the list is short enough."""

from collections.abc import Iterator

from cegis.logic.rule_lists import Form, RuleList
from cegis.logic.types import Type
from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.boxes.labels import Labels, Shape
from cegis.synthesis.minimize.boxes.search import Search


def shorten(
    target: Labels,
    program: RuleList,
    *,
    cost: str = "terms",
    width: int | None = None,
    max_size: int | None = None,
    keeps_default: bool = False,
    budget: Budget,
) -> Iterator[tuple[RuleList, int]]:
    """Ever better lists like `program`, which fits the target, each with a proved lower bound.

    The cost is rules ("terms") or tests ("literals"), and the other breaks ties, so a better list
    may follow one that meets its bound. Only lists within `width` and `max_size` are given; to
    give none is a proof that there is none. Where `program` has a test that is not simple, the
    bound also holds for lists that have such tests on that field. With `keeps_default`, lists have
    the default of `program`, and a rule gives null only if one of its rules does.
    """
    shape = _shape(target, program.form, width, max_size)
    if keeps_default and program.form == "dl":
        used = {code for _, code in program.rules}
        outcomes = [c for c in shape.outcomes if c in used or program.type.value(c) is not None]
        allowed = tuple(outcomes) or shape.outcomes
        shape = Shape(allowed, (program.default,), width, max_size, keeps_default=True)
    search = Search(target, shape, cost, budget)
    last = None
    for _ in search.run(program):
        if search.best is not None:
            found = search.program(search.best, program.type, program.form), search.bound
            if found != last:
                last = found
                yield found


def fit_boxes(
    target: Labels,
    type: Type,
    form: Form,
    *,
    max_size: int | None,
    width: int | None,
    budget: Budget,
) -> RuleList | None:
    """Some list within the limits that fits the target. None is a proof that there is none."""
    search = Search(target, _shape(target, form, width, max_size), "terms", budget)
    search.fit()
    return None if search.best is None else search.program(search.best, type, form)


def _shape(target: Labels, form: Form, width: int | None, max_size: int | None) -> Shape:
    if form != "dl":
        return Shape((int(form == "dnf"),), (int(form == "cnf"),), width, max_size)
    codes = tuple(code for code, points in sorted(target.by_code.items()) if points) or (0,)
    return Shape(codes, codes, width, max_size)
