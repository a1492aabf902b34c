from itertools import product

import pytest
import z3

from cegis.formats.z3_fields import variables_of, z3_fields
from cegis.formats.z3_terms import from_z3
from cegis.logic.fields import Field, Signature
from cegis.logic.types import Bus, Number
from cegis.runtime.errors import InputError

CONTEXT = z3.Context()
a, b, c = z3.Bools("a b c", CONTEXT)


def number(bit, value):
    return z3.If(bit, z3.IntVal(value, CONTEXT), 0)


def vector(bit, value):
    return z3.If(bit, z3.BitVecVal(value, 3, CONTEXT), z3.BitVecVal(0, 3, CONTEXT))


TERMS = [
    z3.Or(z3.And(a, z3.Not(b)), z3.Implies(b, c)),
    z3.If(a, z3.Xor(b, c), b == c),
    z3.Or(z3.Distinct(a, b, c), a != b),
    z3.AtMost(a, b, c, 1),
    z3.AtLeast(a, z3.Not(b), c, 2),
    z3.PbLe([(a, 3), (b, -2), (c, 2)], 1),
    z3.PbGe([(a, 3), (b, 1), (c, 2)], 3),
    z3.PbEq([(a, 3), (b, 1), (c, 2)], 3),
    number(a, 2) + number(z3.And(b, c), 3) * number(b, 2) > 5,
    number(number(a, 1) < number(b, 1), 4) == number(c, 4),
    vector(a, 5) + vector(b, 6) < vector(c, 2),
    z3.And(a, z3.IntVal(1, CONTEXT) < 2),
    z3.BoolVal(False, CONTEXT),
]


@pytest.mark.parametrize("term", TERMS)
def test_against_z3s_own_evaluation(term):
    program = from_z3(term)
    for bits in product((False, True), repeat=3):
        pairs = [(x, z3.BoolVal(bit, CONTEXT)) for x, bit in zip((a, b, c), bits, strict=True)]
        expected = z3.is_true(z3.simplify(z3.substitute(term, *pairs)))
        assert program(dict(zip("abc", bits, strict=True))) == expected


def test_deep_terms_and_wide_sums():
    deep = b
    for _ in range(1501):
        deep = z3.Not(z3.And(deep, a))
    assert from_z3(deep).inputs == ("b", "a") and not from_z3(deep)("11")
    count = from_z3(z3.Sum([number(z3.Bool(f"x{i}", CONTEXT), 1) for i in range(40)]) <= 3)
    assert count(0b111 << 20) and not count(0b1111 << 20)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (z3.Int("n", CONTEXT) > 0, "'n' is of sort Int"),
        (z3.Function("f", a.sort(), a.sort())(a), "'f' is a function"),
        (z3.ForAll([a], z3.Or(a, b)), "quantifiers"),
        (number(a, 1), "of type Int"),
        (1 / number(a, 1) == 1, "no fixed value"),
    ],
    ids=str,
)
def test_refusals(term, message):
    with pytest.raises(InputError, match=message):
        from_z3(term)


x, y = z3.BitVecs("x y", 3, CONTEXT)
m, n = z3.Ints("m n", CONTEXT)
BOUNDS = [m >= -3, m < 3, n > 0, m + 2 * n <= 3]


@pytest.mark.parametrize(
    "term",
    [
        *(x + y * 3 > ~y, z3.ULE(x - 1, -y), x / y == x % y, z3.UDiv(x, y) != z3.URem(y, x)),
        *(x >> y == z3.LShR(x, y), z3.Distinct(x << y, x & y, x ^ 5), z3.SRem(x, y) >= 1),
        z3.Extract(4, 2, z3.Concat(x, y)) == z3.If(z3.And(a, x < y), x | y, 2),
        z3.SignExt(2, x) < z3.ZeroExt(2, y),
        z3.simplify(z3.UDiv(x, 3) == y),
        z3.If(a, x, y + 1) == 3,
        *(m * n - 2 > -m, m / n == m % n, z3.If(a, m, n) == z3.Sum(m, n, 1)),
        *(z3.BV2Int(x) > m + n, z3.BV2Int(x, True) == m, z3.Int2BV(m, 3) == x),
        z3.AtMost(a, m > 0, n == 2, 1),
    ],
    ids=range(18),
)
def test_fields_against_z3s_own_evaluation(term):
    used = {str(variable): variable for variable in variables_of([term])}
    bounded = [Field("m", Number(-3, 2)), Field("n", Number(1, 3))]
    signature = Signature(tuple(z3_fields([term], [f for f in bounded if f.name in used])))
    program = from_z3(term, signature)
    for codes in product(*(range(field.type.count) for field in signature)):
        values = signature.values(signature.join(codes))
        pairs = [(used[name], used[name].sort().cast(value)) for name, value in values.items()]
        value = z3.simplify(z3.substitute(term, *pairs))
        assert program(values) == bool(value), values


def test_bounds_come_from_the_assumptions():
    assert z3_fields([z3.And(n > m, x == 1, a)], assumed=BOUNDS) == [
        *(Field("n", Number(1, 3)), Field("m", Number(-3, 1)), Field("x", Bus(3)), Field("a"))
    ]
    with pytest.raises(InputError, match="'n' is of sort Int, and needs bounds"):
        z3_fields([n > 0], assumed=BOUNDS[:3])
    with pytest.raises(InputError, match="does not fit a BitVec of 3 bits"):
        from_z3(x == 1, Signature((Field("x", Number(-1, 4)),)))
