"""Every claim, as corrected, beside the function that measures it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cegis.learning.claims import boolean, classical, general, geometric
from cegis.learning.claims.measure import Finding
from cegis.runtime.errors import InputError, close_match


class Claim(NamedTuple):
    name: str
    measure: Callable[[], Finding]
    statement: str


CLAIMS = (
    Claim("prop2", general.proposition_2, "Codes of k points take k+1 queries, k if none nest"),
    Claim("remark5", general.remark_5, "MIN <= PROX <= MQ"),
    Claim("prop6", general.proposition_6, "PROX <= ceil(log(s+1)) MIN, for s distances"),
    Claim("ex1", geometric.example_1, "n thresholds: MIN=1, MQ=log n, PROX=ceil(log(n)/2)"),
    Claim("ex1-growth", geometric.example_1_growth, "Real thresholds: PROX, MQ ~ log(1/eps)"),
    Claim("ex2", geometric.example_2, "Boxes on a grid: MIN=2, below PROX, below MQ"),
    Claim(
        "ex2-growth",
        geometric.example_2_growth,
        "Real boxes: PROX ~ log(k/eps); MQ ~ k log(1/eps) once hit",
    ),
    Claim("ex3", boolean.example_3, "Monotone monomials: MQ=m, MIN=1, PROX=ceil(log m)"),
    Claim("ex4", boolean.example_4, "With one more variable XORed in: MQ=MIN=PROX=m"),
    Claim("thm7", boolean.theorem_7, "Monomials or clauses, m >= 2: MIN=2"),
    Claim("cor8", boolean.corollary_8, "Monomials or clauses, m >= 2: PROX <= 2 ceil(log m)"),
    Claim("ex5", boolean.example_5, "Parities: MQ=m, MIN=PROX=m-1"),
    Claim("cor9", general.corollary_9, "MIN <= MIN0 under every distance"),
    Claim("thm10", general.theorem_10, "EX-2 <= MIN0 <= EX"),
    Claim("ex6", boolean.example_6, "n singletons: MQ=n-1, MIN0=1"),
    Claim("thm12", general.theorem_12, "SD <= 2 MIN, by simulating each query"),
    Claim("ex7", general.example_7, "VCD=SD=1 does not give MIN=1"),
    Claim("thm14", general.theorem_14, "If VCD=1, some metric gives MIN <= 2"),
    Claim("lemma15", general.lemma_15, "Behind two variables, MIN >= MQ of the hidden class"),
    Claim("cor16", boolean.corollary_16, "Lists with two changes of bit: MIN >= 2^(m-2)-1"),
    Claim("thm17", boolean.theorem_17, "A list of k >= 1 blocks costs at most 4km mistakes"),
    Claim("thm19", boolean.theorem_19, "MDNF(m,s,z): SD <= s, MIN >= MQ of MDNF(m-2,s-1,z-1)"),
    Claim("thm20", general.theorem_20, "SD <= 2 MIN, also if the distance changes each round"),
    Claim("thm21", boolean.theorem_21, "MDNF under the version-space distance: s queries"),
    Claim("awareness", boolean.awareness, "Knowing the rule saves queries"),
    Claim("halfspaces", geometric.halfspaces, "One l2 query from off the boundary suffices"),
    Claim("vc-intervals", geometric.intervals_dimension, "Intervals have VCD=2"),
    Claim("vc-lines", geometric.lines_dimension, "Lines in the plane have VCD=3"),
    Claim("littlestone", classical.littlestone, "VCD, SD <= Ldim <= log|C|, counterexamples"),
    Claim("pac", classical.pac, "The PAC sample sizes fail with chance delta at most"),
    Claim("error-bounds", classical.error_bounds, "True error <= training error + the root"),
    Claim("srm", classical.structural_risk, "The lowest bound picks the program behind noise"),
    Claim("scores", classical.score_rankings, "Five active scores rank alike on hard votes"),
)


def check_claims(names: Sequence[str] = ()) -> Iterator[tuple[Claim, Finding]]:
    """Measure the named claims, or all. One that crashes has failed, and the others still run."""
    known = {claim.name: claim for claim in CLAIMS}
    for name in names:
        if name not in known:
            hint = close_match(name, tuple(known)) or f"; choose from {', '.join(known)}"
            raise InputError(f"unknown result {name!r}{hint}")
    for claim in [known[name] for name in names] or CLAIMS:
        try:
            finding = claim.measure()
        except Exception as error:
            finding = Finding(f"{type(error).__name__}: {error}", False)
        yield claim, finding
