"""Compare counterexample rules, synthesizers and query policies, on specs and on families.

    experiment = Experiment(families=["dnf"], sizes=[4, 6], rules=["random", "smallest"])
    comparison = compare(experiment, "results", jobs=2)

Names are imported on first use.
"""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
