"""The idea: a counterexample that is the best one also certifies every better point.

Read the modules in this order. `rules` say which counterexample is best. `questions` and `answers`
are what a learner and an `oracle` exchange. `knowledge` turns the answers into labelled regions,
and `history` shows that to a `synthesizer` and a `policy`. `loop` puts them together.
"""
