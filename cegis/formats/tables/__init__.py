"""Read a table as its author meant it, or refuse it.

Every proof is about this reading, so it fails closed, in four steps:

1. `grid` finds the cells and their places, in any container.
2. `roles` makes each column an input, an outcome, an annotation or the order of the rules.
3. `vocabularies` gives each input a type, which knows how its values are spelled.
4. `cells` parses each cell, and the vocabulary makes a test of it.

Where nearly every author means one thing, that is read, and a note says so. Where two readings are
plausible, the error names the flag or the header that settles it.
"""
