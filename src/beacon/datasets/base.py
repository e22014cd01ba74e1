"""The base of this project's datasets, which are not loaded for a node that the cache skips."""

from abc import abstractmethod
from contextvars import ContextVar
from typing import Any

from kedro.io import AbstractDataset

# Kedro loads every input before it runs a node. The cache hook sets this before a needless load.
skip_next_load = ContextVar("skip_next_load", default=False)


class Unchanged:
    """The value of each output of a skipped node."""


class SkippableDataset(AbstractDataset[Any, Any]):
    """A dataset whose `load` returns None for a node that the cache skips."""

    @abstractmethod
    def load_data(self) -> Any:
        """Return the dataset's content."""

    def load(self) -> Any:
        if not skip_next_load.get():
            return self.load_data()
        skip_next_load.set(False)
        return None
