"""Counterexample-guided synthesis of Boolean programs.

Its names are the public API, with those of `cegis.learning` and `cegis.experiments`. Each
loads on first use, so that an embedding tool pays only for what it calls.
"""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
