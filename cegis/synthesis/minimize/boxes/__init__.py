"""Anytime minimisation of programs over fields: rule lists, DNFs and CNFs whose terms are boxes."""

from cegis.synthesis.minimize.boxes.changes import Change, rule_changes
from cegis.synthesis.minimize.boxes.labels import Labels
from cegis.synthesis.minimize.boxes.shortening import fit_boxes, shorten

__all__ = ["Change", "Labels", "fit_boxes", "rule_changes", "shorten"]
