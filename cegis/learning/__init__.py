"""Learning theory, runnable: concept classes, exact query complexity and learners.

The best worst case of a small class under a CEGIS rule::

    concepts = concept_class("decision_lists", 3, k=2)    # or ConceptClass.of_programs([...])
    found = complexity(concepts, rule="smallest", aware=False, timeout=5)
    found.value    # counterexamples, so one less than verifier calls; None if time ran out

Both calls raise `TooLarge`, an `InputError`, at once for what cannot be listed.

One seeded run of a contrastive or active learner, named in `LEARNERS`, on a Boolean target::

    run = run_learner("vote_entropy+contrast", spec_or_program, seed=0, program_class="dnf",
                      width=None, max_size=None, max_queries=None, timeout=None, log=None)
    run.status     # "solved", "unrealizable" or "unknown"; run.reason says why
    run.queries    # {kind of query: count}
    run.size       # of run.program
    run.curve      # ((queries so far, share of the points labelled wrongly), ...)

Arguments and results can be pickled. Names are imported on first use.
"""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
