"""The fewest edits that make a program meet a spec.

`text` and `table` read a program as `parts`, and `rewriting` and `cells` write it back edited.
`search` finds the edits, with the switches of `encoding`; `constants` picks their constants, and
`least_change` prefers the repair that changes least.
"""
