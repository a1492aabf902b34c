"""Exact, anytime two-level minimisation of functions that are already known."""

from cegis.synthesis.minimize.covers import Covers, Target
from cegis.synthesis.minimize.fitting import fit_cover
from cegis.synthesis.minimize.minimizer import minimize_covers

__all__ = ["Covers", "Target", "fit_cover", "minimize_covers"]
