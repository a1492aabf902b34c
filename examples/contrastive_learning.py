"""What a contrast is worth: in theory, to a learner of your own, and beside plain labels."""

from cegis.formats import parse_program
from cegis.learning import Oracle, complexity, concept_class, learn, oracle_for, run_learner

# The fewest queries that any learner of monomials over 4 variables can promise.
monomials = concept_class("monomials", 4)
print("labels alone:        ", complexity(monomials, "mq").value)
print("contrasts, blind:    ", complexity(monomials, "min", aware=False).value)
print("contrasts, aware:    ", complexity(monomials, "min").value)

# The aware figure does not grow with the number of variables.
run = learn("monomial_or_clause", m=1000, seed=1)
print("1,000 variables:     ", run.status, dict(run.queries))


def relevant_inputs(oracle: Oracle, inputs: tuple[str, ...]) -> list[str]:
    """A learner of your own, for an AND of inputs: the nearest positive to 0...0 names them."""
    nearest = oracle.contrast(0).point or 0
    bits = format(nearest, f"0{len(inputs)}b")
    return [name for name, bit in zip(inputs, bits, strict=True) if bit == "1"]


alarm = parse_program("armed & door", ("armed", "test", "door", "window"))
oracle = oracle_for(alarm)
print("your own learner:    ", relevant_inputs(oracle, alarm.inputs), oracle.counts)

# Labels until a DNF is right, on average over ten seeds.
target = parse_program("a & b & !c | d & e & f | !a & g & h")
for name in ("random", "vote_entropy", "vote_entropy+contrast"):
    labels = [sum(run_learner(name, target, seed=seed).queries.values()) for seed in range(10)]
    print(f"{name:22}{sum(labels) / len(labels):.1f} labels")
