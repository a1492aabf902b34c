"""FEEL, the language of DMN's entries and expressions.

`syntax` parses it into `terms`, and `operations` computes those whose arguments are constants. An
input entry becomes one of the `checks`, which `fields` turns into a test on a field and back.
"""
