"""Programs that derive from a grammar. docs/reference/sygus.md describes the methods."""

from cegis.synthesis.classes.grammar.members import GrammarClass

__all__ = ["GrammarClass"]
