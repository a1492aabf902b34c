"""Guess the points that no query has revealed yet. A right guess is a query saved."""

from cegis.synthesis.classes.guessers.committee import Committee

__all__ = ["Committee"]
