"""Random functions in the language of decision code, as source text."""

from random import Random

HEADER = """
import enum
from typing import NamedTuple

class Tier(enum.Enum):
    LOW = 1
    MID = 2
    TOP = 4

class Refused(ValueError):
    pass

class Pair(NamedTuple):
    low: int
    high: int = 2

LIMITS = {Tier.LOW: 0, Tier.MID: 2}
RATES = {0: 3, 1: -1, 3: 0}
STEPS = (2, -1, 0)
NAMES = {"x", "y"}

def clamp(n, top=2):
    if n > top:
        return top
    if n < -2:
        raise Refused(f"{n} is too low")
    return n
"""
PARAMETERS = "a: int, b: int, flag: bool, tier: Tier, maybe: int | None, name: str"


class Generator:
    """Without `arithmetic`, inputs only meet constants, and so need no bounds."""

    def __init__(self, rng: Random, *, arithmetic: bool) -> None:
        self.rng, self.arithmetic = rng, arithmetic

    def function(self, name: str) -> str:
        body = ["u, v = 0, 1", *self.block(2, in_loop=False), f"return {self.result()}"]
        return "\n    ".join([f"def {name}({PARAMETERS}):", *body]) + "\n"

    def fill(self, template: str, depth: int) -> str:
        makers = {"N": self.number, "C": self.condition, "K": self.constant, "I": self.input}
        pieces = template.split("$")
        return pieces[0] + "".join(makers[p[0]](depth - 1) + p[1:] for p in pieces[1:])

    def constant(self, _: int = 0) -> str:
        return str(self.rng.randint(-2, 3))

    def input(self, _: int = 0) -> str:
        return self.rng.choice(
            ["a", "b", "a", "b", "maybe", "(maybe or 2)", "clamp(a)", "min(b, 1)"]
        )

    def number(self, depth: int) -> str:
        if depth <= 0:
            plain = ["u", "v", "flag", "tier.value", self.constant()]
            return self.rng.choice(plain + (["a", "b"] * 3 if self.arithmetic else []))
        templates = [
            *(f"($N {op} $N)" for op in ("+", "-", "*", "//", "%", "&", "|", "^", "and", "or")),
            *(
                "($N if $C else $N)",
                "min($N, $N)",
                "max([$N, $N, $K])",
                "abs($N)",
                "(-$N)",
                "(~+$N)",
            ),
            *(
                "LIMITS[tier]",
                "LIMITS.get(tier, $N)",
                "RATES[$I]",
                "RATES.get($I, $K)",
                "STEPS[$I]",
            ),
            *(
                "clamp($N)",
                "clamp($N, top=$K)",
                "($N >> 1)",
                "($N << 2)",
                "Pair($N).low",
                "int($C)",
            ),
            *("sum(1 for k in STEPS if $I > k)", "next((k for k in STEPS if $C), $K)", "($N) ** 2"),
            *("len([k for k in range(3) if $C])", "divmod($N, 3)[1]", "$K", "$K"),
        ]
        if self.arithmetic:
            templates += ["round(a * 0.7)", "int(b / 2)", "(maybe or $N)"]
        return self.fill(self.rng.choice(templates), depth)

    def condition(self, depth: int) -> str:
        sign = self.rng.choice(["<", "<=", "==", "!=", ">", ">="])
        templates = [f"($I {sign} $K)", f"($K {sign} $I)", f"($N {sign} $N)", "flag"]
        templates += ["(tier is Tier.MID)", "(maybe is None)", "(name == 'x')", "(name in NAMES)"]
        templates += ["(not name)", "($I in (0, 2))", "($I not in range(-1, 2))", "($K < $I <= $K)"]
        if depth > 0:
            templates += ["($C and $C)", "($C or $C)", "(not $C)", "($C ^ $C)", "bool($N)"] * 2
            templates += ["any(6 // k > 4 or $C for k in STEPS)", "all([$C, $C])"]
            templates += [f"(($I, $I) {sign} ($K, $K))"]
        if self.arithmetic:
            templates += [f"(a * 0.1 + 0.2 {sign} 0.5)", f"(a / 3 {sign} b * 0.5)"]
        return self.fill(self.rng.choice(templates), depth)

    def result(self) -> str:
        templates = ["$N", "$N", "$C", "'yes'", "None", "($N, $C)", "tier", "$I", "name", "a * 0.5"]
        return self.fill(self.rng.choice([*templates, "f'{a}:{flag}'", "{'n': $N}"]), 2)

    def block(self, depth: int, *, in_loop: bool) -> list[str]:
        count = self.rng.randint(1, 3)
        return [line for _ in range(count) for line in self.statement(depth, in_loop)]

    def statement(self, depth: int, in_loop: bool) -> list[str]:
        def inner(is_loop: bool = False) -> list[str]:
            return [f"    {line}" for line in self.block(depth - 1, in_loop=in_loop or is_loop)]

        def line(template: str) -> str:
            return self.fill(template, 2)

        kind = self.rng.choice(["if", "if", "else", "for", "match", "try", "while", "", ""])
        if depth <= 0 or not kind:
            exits = [f"return {self.result()}", "raise Refused(a)", "raise KeyError"]
            exits += ["break", "continue"] if in_loop else []
            simple = ["u = $N", "v += $N", "u, v = v, $N", "assert $C or $C"]
            if self.rng.random() < 0.5:
                return [line("if $C:"), f"    {self.rng.choice(exits)}"]
            return [line(self.rng.choice(simple))]
        if kind == "if":
            return [line("if $C:"), *inner()]
        if kind == "else":
            return [line("if $C:"), *inner(), line("elif $C:"), *inner(), "else:", *inner()]
        if kind == "for":
            return ["for u in (1, 3):", *inner(is_loop=True), "else:", *inner()]
        if kind == "while":
            return [line("while 0 <= v < 2 and $C:"), "    v += 1"]
        if kind == "try":
            caught = self.rng.choice(["ValueError", "(LookupError, TypeError)", "ArithmeticError"])
            return ["try:", *inner(), f"except {caught}:", *inner()]
        cases = ["case (0 | 1, _):", line("case (m, Tier.LOW) if m is None or $C:"), "case _:"]
        arms = [f"    {part}" for case in cases for part in (case, *inner())]
        return [line("match $I, tier:"), *arms]
