"""Check a query log against a spec, answer by answer, with Z3."""

from cegis.jobs.replay.api import replay

__all__ = ["replay"]
