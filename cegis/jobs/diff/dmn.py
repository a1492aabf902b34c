"""What a `diff` of DMN files must add, or may not claim."""

from attrs import evolve

from cegis.formats.dmn.caveats import Caveats, caveats_of
from cegis.formats.dmn.computed import telling_apart
from cegis.formats.widening import beside
from cegis.jobs.diff.result import Change, DiffResult
from cegis.logic.fields import Signature
from cegis.logic.spec import Spec


def with_caveats(result: DiffResult, old: Spec, new: Spec, signature: Signature) -> DiffResult:
    """The files are "the same" only if all of them was read, and "different" only for a value.

    `signature` has the fields on which they were compared.
    """
    if old.format != "dmn":
        old, new = new, old
    draft = None
    if new.format == "dmn":
        draft = new.table.draft
        old = beside(old, draft)
    caveats = caveats_of(old, draft)
    doubts, warnings = list(filter(None, [caveats.undecided])), []
    if caveats.scope:
        warnings.append(f"this compares {caveats.scope}")
    if result.changes and caveats.doubt:
        warnings.append(f"some of these inputs may be impossible, since {caveats.doubt}")
    sure = [_is_sure(change, caveats, signature) for change in result.changes]
    if not all(sure):
        doubts.append("some outcomes are different expressions, which may still be equal")
    is_open = doubts and not any(sure) and not result.incomplete
    return evolve(
        result,
        status="unknown" if is_open else result.status,
        incomplete=(*result.incomplete, *doubts),
        warnings=tuple(warnings),
    )


def _is_sure(change: Change, caveats: Caveats, signature: Signature) -> bool:
    for name in change.before | change.after:
        one, other = change.before.get(name), change.after.get(name)
        if name not in change.before or name not in change.after:
            return True
        if one == other:
            continue
        if not any(value in caveats.computed(name) for value in (one, other)):
            return True
        if set(signature.names) == change.values.keys():
            point = signature.point(change.values)
            if telling_apart(caveats.terms[name], one, other, signature, point) is not None:
                return True
    return False
