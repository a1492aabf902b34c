"""The Z3 back end. It has its own context, and shares no encoding with the other two.

Terms are built through Z3's C interface: the Python operators cost some 20 times more.
"""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import Any

import z3

from cegis.logic.formula import Formula, walk
from cegis.logic.points import EVERYWHERE, Cube
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.solvers.background import run_interruptibly
from cegis.solvers.engine import Engine

Term = Any
_SLACK = 5000  # dead terms that are always tolerated: they cost less than a new context
_LARGE_COVER = 500  # terms; below this, Z3's quadratic time on a flat OR does not show
_FLAT_TERMS = 4  # factoring so few adds more gates than it saves
_MAX_NATIVE_SUM = 1 << 30  # Z3's own weighted sums are C ints, which overflow silently
_MAX_DEPTH = 200  # deeper terms get a name, since parts of Z3 recurse


class Z3Engine(Engine):
    def __init__(self, inputs: Sequence[str], budget: Budget = UNLIMITED) -> None:
        super().__init__(inputs, budget)
        # Held from outside: were the engine in a cycle, the collector could free the context first.
        self._owned: list[Any] = []
        weakref.finalize(self, self._owned.clear).atexit = False
        self._restart()

    def _restart(self) -> None:
        self._context = z3.Context()
        self._ref = self._context.ref()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set(ctrl_c=False, relevancy=0)  # the host's signal handler stays in place
        self._kept = z3.AstVector(ctx=self._context)  # owns a reference to every term
        self._sort = z3.BoolSort(self._context)
        self._owned[:] = self._solver, self._kept, self._sort
        self._true = self._keep(z3.Z3_mk_true(self._ref))
        self._args = [self._fresh() for _ in self.inputs]
        self._negated = [self._not(arg) for arg in self._args]
        self._arg_of = dict(zip(self.inputs, self._args, strict=True))
        self._terms: dict[Formula, Term] = {}
        self._depth: dict[Formula, int] = {}
        self._named: dict[Formula, Term] = {}
        self._cubes: dict[Cube, Term] = {}
        self._weight = self._live = 0

    def tidy(self) -> None:
        self._live = self._live or self._weight
        if self._weight > 2 * self._live + _SLACK:
            self._restart()

    def _keep(self, term: Term) -> Term:
        z3.Z3_ast_vector_push(self._ref, self._kept.vector, term)
        return term

    def _fresh(self) -> Term:
        return self._keep(z3.Z3_mk_fresh_const(self._ref, "v", self._sort.ast))

    def _not(self, term: Term) -> Term:
        return self._keep(z3.Z3_mk_not(self._ref, term))

    def _many(self, make: Callable[..., Term], terms: Sequence[Term]) -> Term:
        self.budget.check()
        self._weight += len(terms)
        return self._keep(make(self._ref, len(terms), (z3.Ast * len(terms))(*terms)))

    def _name(self, term: Term) -> Term:
        name = self._fresh()
        definition = self._keep(z3.Z3_mk_eq(self._ref, name, term))
        z3.Z3_solver_assert(self._ref, self._solver.solver, definition)
        self._weight += 1
        return name

    def _cover(self, node: Formula, args: list[Term]) -> Term:
        plain = node.args == self.variables
        negated = self._negated if plain else [self._not(arg) for arg in args]
        cubes = self._cubes if plain else {}

        def flat(members: Sequence[Cube]) -> Term:
            for cube in members:
                if cube not in cubes:
                    literals = [args[i] if p else negated[i] for i, p in cube.literals(len(args))]
                    cubes[cube] = self._many(z3.Z3_mk_and, literals or [self._true])
            return self._many(z3.Z3_mk_or, [cubes[cube] for cube in members])

        # A flat OR of thousands of terms over few inputs costs Z3 quadratic time.
        count = len(node.data)
        is_dense = count > _LARGE_COVER and 32 * count >= 2 ** _inputs_used(node.data).bit_count()
        return self._factored(node.data, flat, {}) if is_dense else flat(node.data)

    def _factored(
        self,
        cubes: Sequence[Cube],
        flat: Callable[[Sequence[Cube]], Term],
        parts: dict[frozenset[Cube], Term],
    ) -> Term:
        used, key = _inputs_used(cubes), frozenset(cubes)
        if len(cubes) <= _FLAT_TERMS or not used:
            return flat(cubes)
        if key not in parts:
            bit = 1 << (used.bit_length() - 1)
            cases: dict[Cube, list[Cube]] = {}
            for mask, value in cubes:
                rest = Cube(mask & ~bit, value & ~bit)
                cases.setdefault(Cube(mask & bit, value & bit), []).append(rest)
            pairs = [(flat([c]), self._factored(rests, flat, parts)) for c, rests in cases.items()]
            parts[key] = self._many(z3.Z3_mk_or, [self._many(z3.Z3_mk_and, p) for p in pairs])
        return parts[key]

    def _at_most(self, args: list[Term], weights: Sequence[int], bound: int) -> Term:
        total, ref, keep = max(sum(weights), bound), self._ref, self._keep
        if total <= _MAX_NATIVE_SUM:
            array = (ctypes.c_int * len(weights))(*weights)
            return self._many(lambda *terms: z3.Z3_mk_pble(*terms, array, bound), args)
        sort = z3.BitVecSort(total.bit_length(), self._context)  # wide enough for every sum

        def number(value: int) -> Term:
            return keep(z3.Z3_mk_numeral(ref, str(value), sort.ast))

        zero = number(0)
        # Weights with no bit in common, such as the digits of one number, add without a carry.
        rows: list[tuple[int, Term]] = []
        for arg, weight in zip(args, weights, strict=True):
            self.budget.check()
            term = keep(z3.Z3_mk_ite(ref, arg, number(weight), zero))
            if rows and not rows[-1][0] & weight:
                rows[-1] = rows[-1][0] | weight, keep(z3.Z3_mk_bvor(ref, rows[-1][1], term))
            else:
                rows.append((weight, term))
        self._weight += len(args) * total.bit_length()
        added = self._balanced(z3.Z3_mk_bvadd, [term for _, term in rows])
        return keep(z3.Z3_mk_bvule(ref, added, number(bound)))

    def _balanced(self, make: Callable[..., Term], terms: list[Term]) -> Term:
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            odd = terms[-1:] if len(terms) % 2 else []
            terms = [self._keep(make(self._ref, a, b)) for a, b in pairs] + odd
        return terms[0]

    def _translate(self, node: Formula, args: list[Term]) -> Term:
        match node.op:
            case "var":
                return self._arg_of[node.data]
            case "const":
                return self._true if node.data else self._not(self._true)
            case "not":
                return self._not(args[0])
            case "and" | "or":
                return self._many(z3.Z3_mk_and if node.op == "and" else z3.Z3_mk_or, args)
            case "xor":
                return self._balanced(z3.Z3_mk_xor, args)
            case "cover":
                return self._cover(node, args)
            case "at_most":
                return self._at_most(args, *node.data)
        raise ValueError(f"cannot translate {node.op} {node.data!r}")

    def _assumption(self, formula: Formula) -> Term:
        if formula not in self._named:
            for node in walk([formula], self._terms):
                self.budget.check()
                term = self._translate(node, [self._terms[arg] for arg in node.args])
                depth = 1 + max((self._depth[arg] for arg in node.args), default=0)
                if depth > _MAX_DEPTH:
                    term, depth = self._name(term), 1
                self._depth[node], self._terms[node] = depth, term
            self._named[formula] = self._name(self._terms[formula])
        return self._named[formula]

    def differs_from_text(self, formula: Formula, text: str) -> bool:
        """Whether an SMT-LIB term over the inputs, as Z3's own parser reads it, is another set."""
        names = [z3.Z3_mk_string_symbol(self._ref, name) for name in self.inputs]
        inputs = [z3.Z3_get_app_decl(self._ref, z3.Z3_to_app(self._ref, a)) for a in self._args]
        arrays = (z3.Symbol * self.size)(*names), (z3.FuncDecl * self.size)(*inputs)
        try:
            script = f"(assert {text})"
            vector = z3.Z3_parse_smtlib2_string(
                self._ref, script, 0, None, None, self.size, *arrays
            )
        except z3.Z3Exception:
            return True
        parsed = z3.AstVector(vector, self._context)[0]
        written = Formula("const", (), None)
        self._terms[written], self._depth[written] = self._keep(parsed.ast), 1
        return self.find(Formula("xor", (formula, written))) is not None

    def find(self, *sets: Formula, fixed: Cube = EVERYWHERE) -> int | None:
        assumed = [self._assumption(formula) for formula in sets]
        assumed += [self._args[i] if p else self._negated[i] for i, p in fixed.literals(self.size)]
        solver, kept, array = self._solver, self._kept, (z3.Ast * len(assumed))(*assumed)

        def check() -> int:  # holds the solver and its terms alive, should it be abandoned
            return int(
                z3.Z3_solver_check_assumptions(kept.ctx.ref(), solver.solver, len(array), array)
            )

        try:
            verdict = run_interruptibly(check, self._context.interrupt, self.budget)
        except BaseException:
            self._restart()
            raise
        if verdict == z3.Z3_L_FALSE:
            return None
        if verdict != z3.Z3_L_TRUE:
            raise Stopped(f"Z3 gave up: {solver.reason_unknown()}")
        model, value, point = solver.model(), (z3.Ast * 1)(), 0
        for arg in self._args:
            z3.Z3_model_eval(self._ref, model.model, arg, True, value)
            point = point << 1 | (z3.Z3_get_bool_value(self._ref, value[0]) == z3.Z3_L_TRUE)
        return point


def _inputs_used(cubes: Sequence[Cube]) -> int:
    return reduce(or_, (cube.mask for cube in cubes), 0)
