"""Sweeping keeps every function, and with it every answer."""

from itertools import count
from random import Random

import pytest

import cegis
from cegis.logic import formula as f
from cegis.logic.bitsets import cube_columns
from cegis.logic.points import Cube
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers import sat_engine, sweeping
from cegis.solvers.aig import Aig
from cegis.solvers.choose import engine_for
from tests.support import SHARED, needs_shared


def multiplier(size, rebuilt=False, fault=f.FALSE):
    """Its inputs and outputs. `rebuilt` has other gates for the same inner sums and carries."""
    inputs = [f"{word}{index}" for word in "ab" for index in range(size)]
    args, total = f.variables(inputs), [f.FALSE] * (2 * size)
    for shift, b in enumerate(args[size:]):
        carry = f.FALSE
        for place, a in enumerate((*args[:size], f.FALSE), shift):
            x, y = total[place], a & b
            if rebuilt:
                total[place] = f.ite(x, f.iff(y, carry), y ^ carry)
                carry = f.cover([x, y, carry], [Cube(3, 3), Cube(5, 5), Cube(6, 6)])
            else:
                total[place], carry = x ^ y ^ carry, x & y | carry & (x ^ y)
        total[size] ^= fault if shift == size // 2 else f.FALSE
    return inputs, total


def miter(size, fault=f.FALSE):
    inputs, outputs = multiplier(size)
    pairs = zip(outputs, multiplier(size, True, fault)[1], strict=True)
    return inputs, f.any_of(a ^ b for a, b in pairs)


@pytest.mark.parametrize("effort", [0, 3, 10_000])
def test_every_gate_keeps_its_function(monkeypatch, effort):
    monkeypatch.setattr(sweeping, "_PATTERNS", 1)  # so that most twins are false
    monkeypatch.setattr(sweeping, "_CALLS", 7)
    for rng in map(Random, range(20)):
        circuit = Aig(6)
        literals = list(circuit.inputs)
        for _ in range(150):
            left, right = (rng.choice([1, -1]) * rng.choice(literals) for _ in "lr")
            literals.append(rng.choice([circuit.both, circuit.xor])(left, right))
        merged, new, _ = sweeping.sweep(circuit, effort)
        before, after = (x.simulate(cube_columns(6), (1 << 64) - 1) for x in (circuit, merged))
        assert all(before[old] == after[literal] for old, literal in new.items())
        if effort > 3:
            assert len(set(new.values())) == len({before[old] for old in new})


def test_searches_that_start_again_give_the_same_points(monkeypatch):
    sweeps, sweep = count(), sweeping.sweep
    monkeypatch.setattr(sweeping, "sweep", lambda *args: (next(sweeps), sweep(*args))[1])
    monkeypatch.setattr(sat_engine, "_PATIENCE", 1)
    a1, a3, b0, b4 = f.variables(["a1", "a3", "b0", "b4"])
    inputs, wrong = miter(5, a1 & a3 & b0 & ~b4)
    sets = wrong, f.at_most(7, f.variables(inputs))
    for search in (
        lambda engine: engine.first(*sets),
        lambda engine: engine.scatter(*sets, rng=Random(1)),
        lambda engine: engine.nearest(*sets, anchor=0b1010101011, weights=[1] * 10),
        lambda engine: engine.nearest(*sets, anchor=5, weights=range(1, 11)),
        lambda engine: engine.find(*sets, ~b0),
    ):
        assert search(engine_for(inputs, backend="sat")) == search(engine_for(inputs))
    assert next(sweeps) > 0


def test_a_rebuilt_multiplier_is_proved_and_a_rare_fault_is_found():
    inputs, wrong = miter(12)
    assert engine_for(inputs, budget=Budget().within(50)).first(wrong) is None
    inputs, wrong = miter(12, f.all_of(f.variables(inputs[1:])))
    assert engine_for(inputs, budget=Budget().within(50)).first(wrong) == (1 << 23) - 1


def test_a_sweep_can_be_cancelled():
    inputs, wrong = miter(12)
    checks = count()
    with pytest.raises(Stopped, match="cancelled"):
        budget = Budget(cancelled=lambda: next(checks) > 100)
        sweeping.SweptSets([wrong], f.variables(inputs), 10_000, budget)


@needs_shared
def test_a_public_multiplier_against_its_rewriting():
    first, second = (SHARED / f"data/cec/c6288.{side}.aig" for side in "ab")
    assert cegis.Verifier(first).check(second, by_position=True, timeout=50).status == "verified"
