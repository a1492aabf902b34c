"""Programs that derive from a grammar. docs/explanation/minimality.md has the methods."""

from cegis.synthesis.classes.grammar.members import GrammarClass

__all__ = ["GrammarClass"]
