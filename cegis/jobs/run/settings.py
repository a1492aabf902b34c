"""The settings of one synthesis, checked once."""

from collections.abc import Mapping
from typing import Any

from attrs import fields_dict, frozen

from cegis.core.history import History
from cegis.core.oracle import Oracle
from cegis.core.policy import QueryPolicy
from cegis.core.program_class import ProgramClass
from cegis.core.questions import EQUIVALENCE, Problem
from cegis.core.rules.registry import get_rule, require_weighted_inputs, setting_warnings
from cegis.core.rules.rule import Rule, depends_on_history
from cegis.core.synthesizer import Synthesizer
from cegis.jobs.options import SessionOptions
from cegis.logic.points import to_point, to_values
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError
from cegis.runtime.keywords import with_defaults
from cegis.runtime.plugins import is_builtin, load_plugin
from cegis.synthesis.classes.registry import get_class, make_class
from cegis.synthesis.policies import get_policy
from cegis.synthesis.synthesizers.registry import get_synthesizer

_ABOUT_TERMS = ("width", "max_size", "cost")


@frozen(kw_only=True)
class Settings:
    """The options of one run, with their defaults filled in and their plug-ins loaded."""

    program_class: str | ProgramClass | None  # None: dnf, or dl for an output that is not bool
    synthesizer: Synthesizer
    policy: QueryPolicy
    learner: Any  # a `ContrastLearner`, or None for the built-in one
    width: int | None
    max_size: int | None
    cost: str
    minimize: bool
    share: bool
    explain: bool
    rule: Rule
    blind: bool
    anchor: Mapping[str, bool] | None
    radius: int | None
    seed: int
    max_queries: int | None
    jobs: int
    thorough: bool  # the user gave a time limit, and so asks for it to be used
    lists: bool  # an answer may hold several counterexamples
    trusted: bool  # the oracle keeps its rule by construction, so proofs may rest on regions

    def __attrs_post_init__(self) -> None:
        if self.cost not in ("terms", "literals"):
            raise InputError(f"the cost must be one of terms, literals, not {self.cost!r}")
        for name in ("width", "max_size", "radius", "max_queries"):
            check_count(name, getattr(self, name))
        check_count("jobs", self.jobs, 1)
        name = self.class_name
        if self.share and name not in ("dnf", "cnf"):
            raise InputError(f"only dnf and cnf share terms, not {name}")
        if name not in ("dnf", "cnf", "dl") and (self.width is not None or self.cost != "terms"):
            raise InputError(f"the class {name} is measured by size: it takes no width and no cost")

    @property
    def class_name(self) -> str:
        return getattr(self.program_class, "name", None) or str(self.program_class or "dnf")

    @property
    def plugins(self) -> tuple[object, ...]:
        return self.program_class, self.synthesizer, self.policy, self.rule

    @property
    def minimize_seconds(self) -> float | None:
        """The default budget. A grammar gets less: its callers race solvers that never minimise."""
        if self.thorough:
            return None
        return 5.0 if self.program_class == "expr" else 30.0

    def classes_for(self, problem: Problem, spec: Spec | None) -> dict[str, ProgramClass]:
        return {
            name: make_class(
                self.program_class or ("dnf" if problem.type_of(name) == BOOL else "dl"),
                problem.signature_of(name),
                width=self.width,
                max_size=self.max_size,
                cost=self.cost,
                grammar=None if spec is None else spec.grammars.get(name),
                thorough=self.thorough,
                type=problem.type_of(name),
            )
            for name in problem.outputs
        }

    def history_for(
        self, problem: Problem, classes: Mapping[str, ProgramClass], budget: Budget
    ) -> History:
        anchor = None
        if self.anchor is not None:
            names = problem.aliases or problem.inputs
            anchor = to_point([self.anchor[name] for name in names], problem.inputs)
        history = History(
            problem,
            self.rule,
            classes,
            blind=self.blind,
            anchor=anchor,
            radius=self.radius,
            seed=self.seed,
            budget=budget,
        )
        readers = {self.synthesizer.name, self.policy.name} - {"default", "one_anchor"}
        history.keeps_rounds = depends_on_history(self.rule) or bool(readers) or not self.trusted
        return history

    def to_json(self) -> dict[str, Any]:
        anchor = self.anchor and "".join("01"[bit] for bit in self.anchor.values())
        return {
            "class": self.class_name,
            "synthesizer": self.synthesizer.name,
            "policy": self.policy.name,
            "width": self.width,
            "max_size": self.max_size,
            "cost": self.cost,
            "minimize": self.minimize,
            "share": self.share,
            "rule": self.rule.name,
            "rule_settings": self.rule.settings(),
            "blind": self.blind,
            "anchor": anchor or None,
            "radius": self.radius,
            "seed": self.seed,
        }


def settings_for(oracle: Oracle, options: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The caller's options over the spec's own, with warnings about those without effect."""
    spec = oracle.spec if isinstance(oracle, SpecOracle) else None
    given = {name: value for name, value in options.items() if value is not None}
    values = with_defaults(SessionOptions, _spec_settings(spec, given) | given)
    if values["share"] and not oracle.signature.is_bits:
        raise InputError("only outputs over bits share terms")
    kind = values["program_class"]
    if kind is None and len(oracle.types) >= len(oracle.outputs):
        kind = "dl"
    name = given.get("rule", "weighted" if values["weights"] else values["rule"])
    rule = get_rule(name or oracle.default_rule, ties=values["ties"], weights=values["weights"])
    require_weighted_inputs(rule, oracle.signature.names)
    warnings = [*oracle.warnings, *setting_warnings(rule, given.get("anchor"), given.get("radius"))]
    if not oracle.follows(rule):
        asked = rule
        rule = get_rule(oracle.default_rule)
        warnings.append(f"this oracle cannot follow the rule '{asked.name}'; using '{rule.name}'")
    anchor = values["anchor"]
    if anchor is not None:
        anchor = oracle.signature.point(anchor, "the anchor", partial=True)
        anchor = to_values(anchor, oracle.inputs)
    values |= {
        "program_class": kind and get_class(kind),
        "synthesizer": get_synthesizer(values["synthesizer"]),
        "policy": get_policy(values["policy"]),
        "learner": values["learner"] and _learner(values["learner"], oracle),
        "rule": rule,
        "anchor": anchor if rule.uses_anchor else None,
        "radius": values["radius"] if rule.uses_anchor or rule.uses_radius else None,
        "thorough": values["timeout"] is not None,
        "trusted": oracle.keeps_rule and is_builtin(oracle),
        "lists": oracle.settings().get("examples", 1) > 1,
    }
    settings = Settings(**{name: values[name] for name in fields_dict(Settings)})
    if spec is not None and spec.grammars and settings.class_name != "expr":
        warnings.append(f"the class {settings.class_name} ignores the spec's grammar")
    return settings, warnings


def _learner(given: object, oracle: Oracle) -> object:
    from cegis.core.contrast.loop import ContrastLearner

    if EQUIVALENCE in oracle.kinds:
        raise InputError("a learner goes with the protocols contrast and membership")
    return load_plugin(given, ContrastLearner, "learner")  # type: ignore[type-abstract]


def _spec_settings(spec: Spec | None, given: Mapping[str, Any]) -> dict[str, Any]:
    own = {} if spec is None else dict(spec.defaults)
    if given.get("program_class") in (None, "dnf", "cnf", "dl", own.get("program_class")):
        return own
    # Bounds that are meant for terms do not carry over to other sizes.
    return {name: value for name, value in own.items() if name not in _ABOUT_TERMS}


def as_needed_for(spec: Spec, options: Mapping[str, Any], *, needs_bits: bool = False) -> Spec:
    """Shared terms, grammars and classes that do not take fields know only bits."""
    kind = get_class(options.get("program_class") or "dnf")
    takes_fields = kind.takes_fields if isinstance(kind, ProgramClass) else kind != "expr"
    needs_bits = needs_bits or not takes_fields or bool(options.get("share"))
    if spec.signature.is_bits or not needs_bits:
        return spec
    from cegis.formats.bits import in_bits

    return in_bits(spec)


def check_count(name: str, value: object, least: int = 0) -> None:
    if value is not None and (not isinstance(value, int) or value < least):
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}")
