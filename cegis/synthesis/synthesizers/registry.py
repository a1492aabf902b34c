"""Synthesizers by name."""

from cegis.core.synthesizer import Synthesizer
from cegis.runtime.plugins import load_plugin
from cegis.synthesis.synthesizers.default import DefaultSynthesizer
from cegis.synthesis.synthesizers.reference import Consistent, Halving, Occam

SynthesizerLike = str | Synthesizer | type[Synthesizer]
SYNTHESIZERS: dict[str, type[Synthesizer]] = {
    "default": DefaultSynthesizer,
    "consistent": Consistent,
    "occam": Occam,
    "halving": Halving,
}


def get_synthesizer(synthesizer: SynthesizerLike) -> Synthesizer:
    """A built-in name, or anything that `load_plugin` takes."""
    if isinstance(synthesizer, str) and synthesizer in SYNTHESIZERS:
        return SYNTHESIZERS[synthesizer]()
    return load_plugin(synthesizer, Synthesizer, "synthesizer", SYNTHESIZERS)  # type: ignore[type-abstract]
