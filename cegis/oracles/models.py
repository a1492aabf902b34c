"""Fitted models among the things that callers pass, told apart without loading their libraries."""

from typing import TYPE_CHECKING, Any, Protocol

from cegis.formats.program_text import parsed_inputs
from cegis.oracles.forms import Inputs

if TYPE_CHECKING:
    from cegis.formats.models.ensemble import Ensemble


class Model(Protocol):
    """A fitted classifier."""

    def predict(self, *args: Any, **options: Any) -> Any: ...


def is_model(given: Any) -> bool:
    return hasattr(given, "predict") and not hasattr(given, "ask")


def is_ensemble(given: Any) -> bool:
    return is_model(given) and not hasattr(given, "tree_")


def read_model(model: Any, inputs: Inputs | None) -> "Ensemble":
    from cegis.formats.models.ensemble import Ensemble

    return Ensemble(model, parsed_inputs(inputs))
