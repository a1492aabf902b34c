"""The settings of a comparison, checked once, and the TOML file that can hold them."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import field, fields_dict, frozen

from cegis.core.policy import QueryPolicy
from cegis.core.program_class import ProgramClass
from cegis.core.rules.rule import Rule
from cegis.core.synthesizer import Synthesizer
from cegis.experiments.design.families import FamilyLike, get_family, is_own
from cegis.experiments.design.family import Family
from cegis.formats.text import check_size, decode, read_bytes, shown
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.files import StrPath
from cegis.synthesis.classes.registry import ClassLike, get_class
from cegis.synthesis.policies import PolicyLike
from cegis.synthesis.synthesizers.registry import SynthesizerLike

FILE_VERSION = 1
DEFAULT_RULES = ("random", "smallest", "hamming", "proximity")
PROTOCOLS = ("equivalence", "contrast", "membership")
MAX_INPUTS = 1000
_MAX_FILE_BYTES = 1 << 20
_MAX_SECONDS = 10_000_000


class _BadSetting(InputError):
    """Says which setting is wrong, so that a file's reader can name the line."""

    key: str


def _refuse(key: str, cause: str) -> _BadSetting:
    error = _BadSetting(cause)
    error.key = key
    return error


def _several(given: Any) -> tuple[Any, ...]:
    """One value stands for a list of one."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    return tuple(given) if is_list else (given,)


@frozen(kw_only=True)
class Experiment:
    """A grid: instances by contender by seed. See docs/reference/comparing.md."""

    specs: Sequence[StrPath | Spec] = field(default=(), converter=_several)  # files or folders
    families: Sequence[FamilyLike] = field(default=(), converter=_several)
    sizes: Sequence[int] = field(default=(4, 6, 8), converter=_several)  # the families' inputs
    classes: Sequence[ClassLike] = field(default=(), converter=_several)  # none: each spec's
    rules: Sequence[str | Rule] = field(default=DEFAULT_RULES, converter=_several)
    modes: Sequence[str] = field(default=("aware", "blind"), converter=_several)
    synthesizers: Sequence[SynthesizerLike] = field(default="default", converter=_several)
    policies: Sequence[PolicyLike] = field(default="default", converter=_several)
    protocols: Sequence[str] = field(default="equivalence", converter=_several)
    learners: Sequence[Any] = field(default=(), converter=_several)  # or a `ContrastLearner`
    oracles: Sequence[Any] = field(default=(), converter=_several)  # each makes one from a spec
    examples: Sequence[int] = field(default=1, converter=_several)  # most in one answer
    pairs: bool = False  # also run with contrastive pairs
    oracle_rule: str | Rule | None = None  # what the oracle follows when it strays
    fidelity: Sequence[float] = field(default=(), converter=_several)  # chances that it does not
    baseline: str | None = None  # of the ratios; it changes no run
    seeds: int = 5
    target: str | None = None  # the label of tables
    table: Mapping[str, Any] = field(factory=dict, hash=False)  # `read_spec`'s keywords for them
    width: int | None = None
    max_size: int | None = None
    ties: str | None = None
    radius: int | None = None
    weights: Mapping[str, int] | None = field(default=None, hash=False)
    minimize: bool = False
    max_queries: int | None = None
    timeout: float = 60.0  # seconds a run
    memory: int = 4096  # MiB a run

    def __attrs_post_init__(self) -> None:
        self._each("specs", str | os.PathLike | Spec, "paths")
        self._each("rules", str | Rule | type, "names of rules")
        self._each("families", str | Family | type, "names of families")
        self._each("synthesizers", str | Synthesizer | type, "names of synthesizers")
        self._each("policies", str | QueryPolicy | type, "names of query policies")
        self._each("classes", str | ProgramClass | type, "names of classes")
        for kind in self.classes:
            try:
                if ":" not in str(kind):  # reading a file loads no code
                    get_class(kind)
            except InputError as error:
                raise _refuse("classes", error.cause) from None
        self._choose("modes", ("aware", "blind"))
        self._choose("protocols", PROTOCOLS)
        if named := [name for name in self.learners if isinstance(name, str) and ":" not in name]:
            from cegis.learning import LEARNERS

            self._choose("learners", LEARNERS, named)
        for given in self.oracles:
            if not (callable(given) or (isinstance(given, str) and ":" in given)):
                raise _refuse("oracles", f"an oracle is given as module:attribute, not {given!r}")
        for given in self.families:
            try:
                if not is_own(given):
                    get_family(given)
            except InputError as error:
                raise _refuse("families", error.cause) from None
        for size in self.sizes:
            _whole("sizes", size, 1, MAX_INPUTS)
        for count in self.examples:
            _whole("examples", count, 1)
        for chance in self.fidelity:
            if type(chance) not in (int, float) or not 0 <= chance <= 1:
                raise _refuse("fidelity", f"fidelity takes numbers from 0 to 1, not {chance!r}")
        for key in ("seeds", "memory"):
            _whole(key, getattr(self, key), 1)
        for key in ("width", "max_size", "radius", "max_queries"):
            if getattr(self, key) is not None:
                _whole(key, getattr(self, key), 0)
        self._check_the_rest()
        self._check_table()

    def _check_table(self) -> None:
        try:
            if self.table != {}:
                from cegis.formats.migrations import table_options
                from cegis.formats.tables.options import TableOptions

                TableOptions(**table_options(self.table))
        except (AttributeError, TypeError, InputError) as error:
            cause = getattr(error, "cause", 'table holds the options of tables, as `hit = "first"`')
            raise _refuse("table", cause) from None

    def _check_the_rest(self) -> None:
        weights: Any = self.weights
        seconds = self.timeout
        is_time = type(seconds) in (int, float) and 0 < seconds < _MAX_SECONDS
        weighs = isinstance(weights, Mapping) and all(type(w) is int for w in weights.values())
        for key, is_fine, expected in (
            ("timeout", is_time, "seconds above 0"),
            ("minimize", isinstance(self.minimize, bool), "true or false"),
            ("pairs", isinstance(self.pairs, bool), "true or false"),
            ("oracle_rule", isinstance(self.oracle_rule, str | Rule | type | None), "a rule"),
            ("ties", self.ties in (None, "smallest", "random"), "'smallest' or 'random'"),
            ("target", isinstance(self.target, str | None), "the name of a column"),
            ("baseline", isinstance(self.baseline, str | None), "a name, such as 'random'"),
            ("weights", weights is None or weighs, "a table of whole numbers by input"),
        ):
            if not is_fine:
                raise _refuse(key, f"{key} must be {expected}, not {getattr(self, key)!r}")

    def _each(self, key: str, kind: Any, expected: str) -> None:
        for item in getattr(self, key):
            if not isinstance(item, kind):
                raise _refuse(key, f"{key} must be {expected}, not {item!r}")

    def _choose(self, key: str, choices: tuple[str, ...], items: Sequence[str] = ()) -> None:
        for item in items or getattr(self, key):
            if item not in choices:
                hint = close_match(str(item), choices)
                cause = f"{key} has {shown(str(item))}{hint}; choose from {', '.join(choices)}"
                raise _refuse(key, cause)

    @classmethod
    def read(cls, path: StrPath) -> "Experiment":
        """Read a TOML file whose keys are these fields. Its paths start from its own folder."""
        data, source = read_bytes(path)
        check_size(data, source, _MAX_FILE_BYTES)
        text = decode(data, source)
        settings = _parse_toml(text, source)
        try:
            return cls(**_from_file(settings, os.path.dirname(source)))
        except _BadSetting as error:
            found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(error.key)}\b", text)
            line = None if found is None else text.count("\n", 0, found.start()) + 1
            raise InputError(error.cause, source, line) from None


def _whole(key: str, value: object, least: int, most: int | None = None) -> None:
    if type(value) is not int or value < least or (most is not None and value > most):
        span = f"from {least}" + ("" if most is None else f" to {most:,}")
        raise _refuse(key, f"{key} takes whole numbers {span}, not {value!r}")


def _parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("this is nested too deeply for an experiment", source) from None
    except ValueError as error:
        found = re.fullmatch(r"(?s)(.*) \(at line (\d+), column (\d+)\)", str(error))
        if found is None:
            raise InputError(f"not TOML: {error}", source, text.count("\n") or 1) from None
        raise InputError(f"not TOML: {found[1]}", source, int(found[2]), int(found[3])) from None


def _from_file(settings: dict[str, Any], folder: str) -> dict[str, Any]:
    version = settings.pop("version", FILE_VERSION)
    if str(version) != str(FILE_VERSION):
        raise _refuse("version", f"version {version!r}; this release reads version {FILE_VERSION}")
    known = tuple(fields_dict(Experiment))
    for key in settings:
        if key not in known:
            hint = close_match(key, known) or f"; choose from {', '.join(known)}"
            raise _refuse(key, f"unknown setting {shown(key)}{hint}")

    def placed(item: Any) -> Any:
        return os.path.normpath(os.path.join(folder, item)) if isinstance(item, str) else item

    if "specs" in settings:
        settings["specs"] = [placed(item) for item in _several(settings["specs"])]
    name_code = {"rules", "classes", "families", "synthesizers", "policies", "learners", "oracles"}
    for key in settings.keys() & name_code:
        settings[key] = [placed(x) if ".py:" in str(x) else x for x in _several(settings[key])]
    if ".py:" in str(settings.get("oracle_rule")):
        settings["oracle_rule"] = placed(settings["oracle_rule"])
    return settings
