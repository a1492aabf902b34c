"""The paper's own protocol: ask at a point, and get its label and the nearest with another.

`promise` says what the oracle means by nearest, `evidence` works out what its answers certify, and
`loop` asks until everything is certified.
"""
