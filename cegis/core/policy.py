"""A query policy chooses each question's anchor and radius, where the user has not fixed them."""

from abc import ABC, abstractmethod

from cegis.core.history import History
from cegis.runtime.plugins import Plugin


class QueryPolicy(Plugin, ABC):
    """Chooses where to ask. It cannot cause a false verdict, since the loop decides on those."""

    @abstractmethod
    def choose(self, history: History) -> tuple[int, int | None]:
        """The anchor and radius for `history.candidate`. A radius of None is unlimited."""
