"""How names are written in the spec language and in SMT-LIB."""

import json
import re
from functools import lru_cache

OPERATOR_WORDS = frozenset(
    {"not", "and", "xor", "or", "true", "false", "if", "then", "elif", "else"}
)
KEYWORDS = OPERATOR_WORDS.union(
    {"inputs", "outputs", "assume", "require", "example", "define", "grammar", "class", "rule"}
)
QUOTED = r'"(?:[^"\\\n]|\\.)*+"'  # a pattern for a name in double quotes
_SMT_BARRED = frozenset(
    {"true", "false", "not", "and", "or", "xor", "ite", "distinct", "let", "as", "par", "_"}
    | {"forall", "exists", "match", "assert", "push", "pop", "exit", "reset", "echo"}
)
# A pattern for what SMT-LIB, SyGuS, cvc5 or Z3 gives a meaning. Bars do not make a new symbol,
# so a function named |and| would hide the operator: writers must choose another name.
SMT_RESERVED = "|".join(
    [
        *sorted(_SMT_BARRED),
        r"[-+*/<>=!^~]+|[@.].*|implies|iff|if|lambda|include|simplify|is|update|const|char",
        r"BINARY|DECIMAL|HEXADECIMAL|NUMERAL|STRING|Constant|Variable|constraint|assume",
        r"(?:check|declare|define|get|set|synth|reset|block|find|inv|chc)-.*",
        r"abs|div|mod|(?:div|mod|/)_total|rem|divisible|to_real|to_int|is_int|iand|piand|exp|sqrt",
        r"(?:arc)?(?:sin|cos|tan|csc|sec|cot)|select|store|eqrange|tuple|bag|sep|pto|wand",
        r"concat|extract|repeat|(?:zero|sign)_extend|rotate_(?:left|right)|bv[a-z2]{2,}",
        r"(?:int|nat)2bv|int_to_bv|[su]bv_to_int|fp|to_fp.*|NaN|RN[EA]|RT[PNZ]|round(?:Near|Tow).*",
        r"(?:str|re|seq|set|bag|rel|table|tuple|nullable|fp|ff|int|real|sep|dt)\..*",
    ]
)
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SMT_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_.!?$%&*+<>=@^~/-]*")


@lru_cache(maxsize=4096)
def quote(name: str) -> str:
    """The name as the spec language writes it: bare if it can be, else as a JSON string."""
    if _PLAIN.fullmatch(name) and name.lower() not in KEYWORDS:
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


def is_smt_reserved(name: str) -> bool:
    return re.fullmatch(SMT_RESERVED, name) is not None


def is_smt_safe(name: str) -> bool:
    """Whether `smt_symbol` gives a symbol that means this name and nothing else."""
    return (
        not is_smt_reserved(name)
        and name.isascii()
        and name.isprintable()
        and not {"|", "\\"} & set(name)
    )


def smt_symbol(name: str) -> str:
    """The name as an SMT-LIB symbol. No symbol can hold | or a backslash: those are %-escaped."""
    if _SMT_PLAIN.fullmatch(name) and name not in _SMT_BARRED:
        return name
    return "|" + name.replace("\\", "%5C").replace("|", "%7C") + "|"
