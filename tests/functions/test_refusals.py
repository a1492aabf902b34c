"""What cannot be read is refused with its line, and nothing is ever run."""

import pytest

import cegis
from tests.support import run_cegis, spawn_cegis

USES_IT = "def f(x: int):\n    return x in T\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("@audit\ndef f(x): return x", 1, "decorator @audit"),
        ("@audit\ndef g(x): return x\ndef f(x): return g(x)", 1, "decorator @audit"),
        ("def f(x):\n    print(x)\n    return x", 2, "print cannot be read"),
        ("import random\ndef f(x: int):\n    return x > random.random()", 3, "random.random"),
        ("def f(x):\n    return x\n    yield", 3, "yield"),
        ("def f(x):\n    with x:\n        return 1", 2, "with x"),
        ("def f(s: str):\n    return s.startswith('a')", 2, '--inputs "s: '),
        ("def f(x):\n    return len(x) > 1", 2, "needs its type"),
        ("def f(x: list[int]):\n    return 1 in x", 2, "only attributes"),
        ("def f(x: int):\n    return x is 1000", 2, "`is` goes with"),
        ("def f(x: int):\n    for k in {1, 2}:\n        return k", 2, "no fixed order"),
        ("def f(x: int):\n    a = []\n    b = a\n    a.append(1)\n    return b", 4, "effects"),
        ("from c import N\ndef f(x: int):\n    raise KeyError('%d' % N)", 3, "c.N cannot"),
        ("def f(x: int):\n    raise KeyError('%(x)s' % {'x': x})", 2, "only on constants"),
        ("def f(x: int):\n    return f'{x / 2:d}'", 2, "every value of x"),
        ("def f(x: int):\n    return '%(a)999999999s' % {'a': 1}", 2, "format"),
        ("def f(x: int):\n    for a in zip([1], [1, 2], strict=True): return a", 2, "strict zip"),
        ("def f(x: int):\n    for a in zip(1 / d for d in (1, 0)): return a", 2, "not supported"),
        ("def f(x: int):\n    return sum(['a'], '')", 2, "cannot join"),
        ("import ipaddress\ndef f(x: int):\n    return ipaddress.ip_address(1)", 3, "IP addr"),
        (f"{USES_IT}T = (1,)\nT = (2,)", 2, "assigned again on line 4"),
        (f"{USES_IT}T = (1,)\ndef g():\n    global T\n    T = ()", 2, "again on line 6"),
        (f"{USES_IT}if flag:\n    T = (1,)", 2, "once and for all"),
        (f"{USES_IT}T = [1]\nT.append(2)", 2, "changed on line 4"),
        (f"{USES_IT}T = [1]\ndef g():\n    T[0] = 2", 2, "changed on line 5"),
        (f"{USES_IT}T = [1]\nU = T\nU.append(2)", 2, "changed on line 5"),
        (f"{USES_IT}T = [1]\nregister(T)", 2, "may be changed"),
        (f"{USES_IT}T = [1]\ndef g():\n    t = T\n    t.clear()", 2, "may be changed"),
        (f"{USES_IT}T = [1]\ndef g(more):\n    t = T\n    t += more", 2, "may be changed"),
        (f"{USES_IT}U = [1]\nT = U\nU.append(2)", 2, "changed on line 5"),
        (f"{USES_IT}T = {{1: [2]}}\nT[1].append(3)", 2, "changed on line 4"),
        (f"{USES_IT}T = (1,)\nglobals()['T'] = ()", 1, "globals"),
        (f"{USES_IT}T = (1,)\nfrom settings import *", 1, r"import \*"),
        (f"{USES_IT}T = load()", 2, "load is not defined"),
        ("def f(x: int): return 1\nf = wrap(f)", 1, "assigned again"),
        ("class C:\n    K = 1\ndef f(x: int): return x > C.K\nC.K = 2", 3, "changed on line 4"),
    ],
)
def test_refusals(tmp_path, text, line, cause):
    (tmp_path / "code.py").write_text(text)
    with pytest.raises(cegis.InputError, match=f"{cause}.*--oracle-function") as refusal:
        cegis.read_spec(f"{tmp_path}/code.py:f")
    assert refusal.value.line == line


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("while True:\n        pass", "100,000 steps"),
        ("return sum(1 for a in range(9999) for b in range(9999))", "100,000 steps"),
        ("return f(x) + f(x)", "nested more than"),
        ("return 9 ** 9 ** 9", "too large"),
        ("return 'a' * 10 ** 12", "too large"),
        ("return f'{x:999999999999}'", "format"),
        ("return list(range(10 ** 30))", "too large"),
        ("t = 1\n    for _ in range(99):\n        t = (t, t)", "too large|steps"),
        ("t = 3\n    for _ in range(99):\n        t *= t", "too large|steps"),
        ("return x + y > 3", 'needs bounds on x and y; add --inputs "x: 0..1000 y: 0..1000"'),
    ],
)
def test_limits(body, cause):
    with pytest.raises(cegis.InputError, match=cause):
        cegis.Verifier(f"def f(x: int, y: int = 0):\n    {body}\n")


def test_a_file_that_writes_when_imported_is_only_read(tmp_path):
    write = "open('written', 'w').close()\n"
    (tmp_path / "limits.py").write_text(f"{write}AGE = 18\n")
    (tmp_path / "rules.py").write_text(
        f"from limits import AGE\n{write}def f(age: int):\n    return age >= AGE\n"
    )
    done = spawn_cegis("verify", "rules.py:f", "--program", "age > 17", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "verified\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["limits.py", "rules.py"]
    done = run_cegis("simplify", "rules.py:f", "-o", "rules.py", cwd=tmp_path)
    assert "overwrite" in done.stderr


def test_a_function_whose_file_has_changed_is_refused(tmp_path):
    path, namespace = tmp_path / "stale.py", {}
    exec(compile("def f(x): return x > 1\n", str(path), "exec"), namespace)
    path.write_text("def f(x): return x > 2\n")
    with pytest.raises(cegis.InputError, match="has changed"):
        cegis.Verifier(namespace["f"])


@pytest.mark.parametrize(
    ("parameter", "inputs", "cause"),
    [
        ("x", "x: ipv4", "type ipv4 cannot be read; .* as a table"),
        ("x: str", "x: {404, 500}", "annotation does not go with"),
        ("x: int", "x: protocol", "annotation does not go with"),
        ("x", "y: 0..9", "no parameter 'y'"),
    ],
)
def test_a_type_that_does_not_fit_is_refused_at_the_definition(tmp_path, parameter, inputs, cause):
    (tmp_path / "code.py").write_text(f"\ndef f({parameter}):\n    return x == '404'\n")
    with pytest.raises(cegis.InputError, match=f"code.py:2: .*{cause}"):
        cegis.read_spec(f"{tmp_path}/code.py:f", inputs=inputs)


def test_text_is_refused_without_advice_to_run_it():
    with pytest.raises(cegis.InputError, match=r"may have effects$"):
        cegis.Verifier("rain & cold").check(cegis.Text("def f(rain, cold): print(rain)"))
