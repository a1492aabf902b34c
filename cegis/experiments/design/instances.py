"""What is learned in a comparison: each output of a spec, and each size of a family."""

import hashlib
import os
import pickle
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from attrs import field, frozen

from cegis import formats
from cegis.experiments.design.candidates import MAX_LISTED_INPUTS, Candidates
from cegis.experiments.design.contenders import by_name
from cegis.experiments.design.experiment import Experiment
from cegis.experiments.design.families import Dnfs, get_family, is_own
from cegis.experiments.design.family import Family, lists_members, target_of
from cegis.formats.migrations import table_options
from cegis.formats.reading import TABLE_FORMATS, format_by_extension
from cegis.learning.concepts.domain import input_names
from cegis.logic.spec import Spec
from cegis.logic.terms import smt_text
from cegis.runtime.errors import InputError
from cegis.runtime.packing import identity, pack
from cegis.runtime.plugins import is_builtin
from cegis.solvers.table import Table
from cegis.synthesis.classes.registry import ClassLike, get_class

SETTINGS_FILE, RESULTS_FILE = "experiment.json", "results.csv"
MAX_OPTIMUM_INPUTS = 5
Classes = dict[str, Any]  # by name: a built-in one's name again, or a user's own


def _texts(given: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, given))


@frozen(kw_only=True)
class Instance:
    """Outputs that are learned together, in one program class. A family's seed picks the target."""

    name: str
    outputs: tuple[str, ...] = field(converter=_texts)
    inputs: int
    program_class: str
    family: str | None = None
    title: str | None = None  # the family's
    game_name: str | None = None  # names its candidates, where their optimum may be in reach
    warnings: tuple[str, ...] = field(default=(), converter=_texts)
    # The rest is for running it, and is not stored.
    candidates: Candidates | None = field(default=None, repr=False)
    packed_class: bytes = field(default=b"", repr=False)  # a user's own
    packed: bytes = field(default=b"", repr=False)  # the spec or the family

    def kind(self) -> ClassLike:
        found: ClassLike = (
            pickle.loads(self.packed_class) if self.packed_class else self.program_class
        )
        return found

    def spec(self, seed: int) -> Spec:
        source = _unpack(self.packed)
        return source if isinstance(source, Spec) else target_of(source, self.inputs, seed)


@lru_cache(maxsize=2)
def _unpack(packed: bytes) -> Spec | Family:
    source: Spec | Family = pickle.loads(packed)
    return source


def instances_of(experiment: Experiment) -> tuple[list[Instance], dict[str, Any]]:
    """With the definitions that a resumed comparison must find unchanged."""
    classes: Classes = by_name(experiment.classes, get_class)
    instances: list[Instance] = []
    contents: dict[str, str] = {}
    inputs = set(input_names(max(experiment.sizes, default=0)) if experiment.families else ())
    for spec in _specs(experiment):
        name = spec.source if spec.source not in contents else f"{spec.source} #{len(contents) + 1}"
        contents[name] = _digest(spec)
        inputs.update(spec.signature.names)
        instances += _of_spec(spec, name, classes, experiment)
    if experiment.families and not experiment.sizes:
        raise InputError("a family needs at least one size")
    least = min(experiment.sizes, default=0)
    given = [g if is_own(g) else get_family(g, least).name for g in experiment.families]
    families = by_name(given, get_family)
    titles = [family.title for family in families.values()]
    for name, family in families.items():
        title = family.title if titles.count(family.title) == 1 else name
        instances += _of_family(family, name, title, classes, experiment)
    if not instances:
        raise InputError("nothing to compare on: name a spec file, a folder or a family")
    if strangers := set(experiment.weights or ()) - inputs:
        raise InputError(f"the weights name {min(strangers)!r}, which is an input of no problem")
    definitions: dict[str, Any] = {"spec contents": contents}
    for key, plugins in (("class definitions", classes), ("family definitions", families)):
        if own := {name: identity(p) for name, p in plugins.items() if _is_own(p)}:
            definitions[key] = own
    return instances, definitions


def _is_own(plugin: object) -> bool:
    return not (isinstance(plugin, str) or is_builtin(plugin))


def _of_family(
    family: Family, name: str, title: str, classes: Classes, experiment: Experiment
) -> Iterator[Instance]:
    packed, is_listed = pack(family, [family]), lists_members(family)
    for kind in _kinds(classes, family.program_class):
        for size in sorted(set(experiment.sizes)):
            is_cut = isinstance(family, Dnfs) and family.width > size
            is_plain = is_listed and size <= MAX_OPTIMUM_INPUTS and experiment.radius is None
            yield Instance(
                name=f"{name} n={size}",
                outputs=("y0",),
                inputs=size,
                **kind,
                family=name,
                title=title,
                game_name=f"{name} n={size}" if is_plain else None,
                warnings=((f"the width is cut to {size}, the number of inputs",) if is_cut else ()),
                candidates=Candidates(input_names(size), packed) if is_listed else None,
                packed=packed,
            )


def _digest(spec: Spec) -> str:
    grammars = [
        (output, symbol, [smt_text(term) for term in terms])
        for output, grammar in spec.grammars.items()
        for symbol, terms in grammar.rules.items()
    ]
    asked = repr((spec.digest(), sorted(spec.defaults.items()), grammars))
    return hashlib.sha256(asked.encode()).hexdigest()


def _of_spec(spec: Spec, name: str, classes: Classes, experiment: Experiment) -> Iterator[Instance]:
    packed, defaults, size = pickle.dumps(spec), spec.defaults, len(spec.inputs)
    bounds: list[Any] = [
        defaults.get(key) if getattr(experiment, key) is None else getattr(experiment, key)
        for key in ("width", "max_size")
    ]
    for group in spec.groups:
        is_small = group.is_function and size <= MAX_LISTED_INPUTS and spec.signature.is_bits
        # The exact optimum assumes no don't-cares, anchor or radius.
        is_plain = is_small and size <= MAX_OPTIMUM_INPUTS and experiment.radius is None
        is_plain = is_plain and not {"anchor", "radius"} & defaults.keys()
        is_plain = is_plain and Table(spec.inputs).find(~group.care) is None
        usual = "dl" if spec.types.keys() & set(group.outputs) else "dnf"
        for kind in _kinds(classes, defaults.get("program_class", usual)):
            candidates = Candidates(spec.inputs, b"", kind["program_class"], *bounds)
            yield Instance(
                name=name,
                outputs=group.outputs,
                inputs=len(spec.signature),
                **kind,
                game_name=repr(candidates) if is_plain else None,
                warnings=spec.warnings,
                candidates=candidates if is_small else None,
                packed=packed,
            )


def _kinds(classes: Classes, default: str) -> Iterator[dict[str, Any]]:
    for name, kind in (classes or {default: default}).items():
        own = b"" if isinstance(kind, str) else pack(kind, [kind])
        yield {"program_class": name, "packed_class": own}


def _specs(experiment: Experiment) -> Iterator[Spec]:
    seen = set()
    table: dict[str, Any] = {"target": experiment.target or (), **table_options(experiment.table)}
    for given in experiment.specs:
        if isinstance(given, Spec):
            yield given
            continue
        for path in _files_in(os.fspath(given)) if os.path.isdir(given) else [os.fspath(given)]:
            is_table = format_by_extension(path, TABLE_FORMATS) is not None
            if os.path.abspath(path) not in seen:
                seen.add(os.path.abspath(path))
                yield formats.read_spec(path, **table if is_table else {})


def _files_in(folder: str) -> list[str]:
    names = sorted(os.listdir(folder))
    paths = [
        os.path.join(folder, name)
        for name in names
        if format_by_extension(name, formats.READ_FORMATS) and not name.startswith(".")
        if not (name == RESULTS_FILE and SETTINGS_FILE in names)
    ]
    if not paths:
        raise InputError("this folder holds no spec file (subfolders are not searched)", folder)
    return paths
