"""What each contender is measured against: its twin that differs only in what the baseline names.

So `random` compares rules within each synthesizer, and `halving` synthesizers within each rule.
"""

from collections.abc import Sequence

from attrs import frozen

from cegis.experiments.design.contenders import Contender
from cegis.formats.text import shown
from cegis.runtime.errors import InputError, close_match

_NAMED = "rule", "mode", "synthesizer", "policy"  # axes whose values need no `axis=`
_AXES = *_NAMED, "examples", "pairs", "fidelity"


def _value(contender: Contender, axis: str) -> str | None:
    """As a user writes it."""
    value = getattr(contender, "name" if axis == "rule" else axis)
    if contender.is_learner and axis != "rule":
        return None
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, int):
        return str(value).lower()  # a bool is one too
    return None if value is None else str(value)


@frozen
class Baseline:
    label: str
    twins: list[int | None]  # by contender; None for a baseline itself, and one without a twin

    @classmethod
    def of(cls, text: str | None, contenders: Sequence[Contender]) -> "Baseline":
        """By default the first rule that certifies nothing, or else the first contender."""
        if text is not None and (place := _learner_named(text, contenders)) is not None:
            others = [None if index == place else place for index in range(len(contenders))]
            return cls(contenders[place].stem, others)
        plain = (c for c in contenders if not (c.certifies or c.is_learner))
        fixed: dict[str, str | None] = {"rule": next(plain, contenders[0]).name}
        if text is not None:
            fixed = dict(_coordinate(word.strip(), contenders) for word in text.split(","))
        matching = {
            index: contender
            for index, contender in enumerate(contenders)
            if all(_value(contender, key) == value for key, value in fixed.items())
        }
        if not matching:
            raise InputError(f"no contender is all that the baseline {shown(text or '')} names")
        first = next(iter(matching.values()))
        words = {axis: v if axis in _NAMED else f"{axis} {v}" for axis, v in fixed.items()}
        if "rule" in fixed:
            fixed["mode"] = first.mode
            words |= {"rule": first.stem, "mode": None}
        free = [key for key in _AXES if key not in fixed]

        def is_twin(one: Contender, other: Contender) -> bool:
            if one.is_learner or other.is_learner:
                return "rule" in fixed
            return all(_value(one, key) == _value(other, key) for key in free)

        twins = [next((i for i, m in matching.items() if is_twin(c, m)), None) for c in contenders]
        return cls(
            ", ".join(filter(None, words.values())),
            [None if t == i else t for i, t in enumerate(twins)],
        )


def _learner_named(text: str, contenders: Sequence[Contender]) -> int | None:
    """Its name may hold a comma. One that a rule has too, as `random`, needs "(learner)"."""
    name = ", ".join(word.strip() for word in text.split(","))
    is_rule = any(c.name == name and not c.is_learner for c in contenders)
    for index, contender in enumerate(contenders):
        if contender.is_learner and name in (contender.stem, None if is_rule else contender.name):
            return index
    return None


def _coordinate(word: str, contenders: Sequence[Contender]) -> tuple[str, str]:
    """Of `smallest`, `blind`, `halving` or, where a name is on two axes, `policy=default`."""
    axis, _, value = word.partition("=")
    axes = [axis]
    if axis not in _AXES or not value:
        axes, value = list(_NAMED), word
    values = {a: dict.fromkeys(filter(None, (_value(c, a) for c in contenders))) for a in axes}
    names = list(dict.fromkeys(name for listed in values.values() for name in listed))
    meant = [name for name in names if name.rpartition(":")[2] == value]  # as tables shorten it
    value = meant[0] if len(meant) == 1 else value
    having = [axis for axis in axes if value in values[axis]]
    having = [axis for axis in having if len(values[axis]) > 1] or having[:1]
    if not having:
        raise InputError(
            f"the baseline {shown(value)} is not being compared{close_match(value, names)}; "
            f"choose from {', '.join(map(shown, names)) or 'another axis'}"
        )
    if len(having) > 1:
        choices = " or ".join(f"{axis}={value}" for axis in having)
        raise InputError(f"the baseline {shown(value)} has two meanings; write {choices}")
    return having[0], value
