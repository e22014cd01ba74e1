"""The JSON-serializable results that an evaluation passes to the reports."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

import pandas as pd

from beacon.config.records import CategorySummary, CorpusSummary, Epoch, RunSummary

DEMO_WARNING = "Demo corpus: the data is made up, and the scores are no evidence of quality."
type Records = list[dict[str, Any]]  # the rows of a table


class FinishedRun(NamedTuple):
    """The held-out predictions and the summary of one variant and seed."""

    predictions: pd.DataFrame
    summary: RunSummary


class FinishedRuns(list[FinishedRun]):
    """The `runs` of one variant that have the current configuration, one per seed.

    Attributes:
        outdated_seeds: The seeds that ran only with other code, data or parameters.
    """

    def __init__(self, runs: Iterable[FinishedRun], outdated_seeds: Iterable[int] = ()) -> None:
        super().__init__(runs)
        self.outdated_seeds = list(outdated_seeds)


class Results(TypedDict):
    """The fields that every report shows."""

    warning: str | None
    conclusion: list[str]
    hardware: list[str]
    tables: dict[str, Records]


class StudyResults(Results):
    """The results of a study of eligibility models."""

    recommended: str | None  # the title of a variant
    recommended_run: dict[str, Any] | None  # its `variant`, `seed` and `validation_f1`
    slices: dict[str, dict[str, int]]  # the rows and positives of each
    corpus: CorpusSummary


class CategoryResults(Results):
    """The results of the category ensemble."""

    corpus: CategorySummary
    epochs: dict[str, list[Epoch]]  # by member
    confusion: list[list[int]]


class ExternalResults(TypedDict):
    """A model's scores on another corpus."""

    warning: str | None
    description: str
    dropped: dict[str, int]
    scores: Records


def serialize_table(table: pd.DataFrame) -> Records:
    """Convert `table` to a list of JSON records, in which NaN is None."""
    return json.loads(table.to_json(orient="records"))


def convert_to_records(tables: dict[str, pd.DataFrame]) -> dict[str, Records]:
    """Convert the non-empty `tables` to lists of JSON records."""
    return {name: serialize_table(table) for name, table in tables.items() if len(table)}
