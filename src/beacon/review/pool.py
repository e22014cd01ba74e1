"""The rows under review, and the distinct statements among them."""

import hashlib
from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from beacon.errors import BeaconError
from beacon.readers import DETAILS, read_rows
from beacon.readers.sections import SECTIONS
from beacon.readers.versions import OLDER_RECORD
from beacon.text.normalization import normalize_text

_POSITION = "\0position"


class Statement(NamedTuple):
    """The key of an answer, which is independent of file, trial and row."""

    section: str
    text: str

    @classmethod
    def from_text(cls, section: str, text: str) -> Statement:
        """Return a statement of normalized `text` and `section`, which defaults to "unknown"."""
        section = section.strip().lower()
        text = normalize_text(text)
        # Twice-escaped text must be the same statement after an export and an import.
        while "&" in text and (unescaped := normalize_text(text)) != text:
            text = unescaped
        return cls(section if section in SECTIONS else "unknown", text)


def _assemble_rows(criteria: pd.DataFrame) -> pd.DataFrame:
    """Add the trial id, condition and section that the readers infer, keeping the row order."""
    if {"trial_id", "record", *DETAILS} <= set(criteria.columns):
        versions = criteria[["trial_id", "record", "updated"]].drop_duplicates()["trial_id"]
        if versions[versions != ""].is_unique:
            return criteria  # assembled already
    dropped: Counter[str] = Counter()
    indexed = criteria.assign(**{_POSITION: criteria.index})
    rows = read_rows(indexed, columns={"text": "text"}, dropped=dropped, keep_names=True)
    roles = ("trial_id", "condition", "section")
    found = {row[_POSITION]: {role: row[role] for role in roles if role in row} for row in rows}
    if dropped[OLDER_RECORD]:
        raise BeaconError(
            "The table holds superseded records of a trial. Review "
            "beacon.read_criteria(table), which leaves them out."
        )
    resolved = pd.DataFrame(list(found.values()), list(found)).reindex(criteria.index)
    return criteria.assign(**resolved.fillna(""))


class Pool:
    """A table of criteria. A *position* identifies a row, and an *index* a distinct statement.

    Args:
        criteria: A row per statement, with the column `text`.

    Attributes:
        statements: The distinct statements, in order of first occurrence.
        index_by_statement: The inverse of `statements`.
        statement_indices: The statement index of each row.
        first_positions: The first row of each statement.

    Raises:
        BeaconError: If `criteria` is empty, lacks `text`, or holds superseded records.
    """

    def __init__(self, criteria: pd.DataFrame) -> None:
        if not isinstance(criteria, pd.DataFrame) or list(criteria.columns).count("text") != 1:
            raise BeaconError(
                "A review needs a DataFrame with one `text` column, such as "
                "beacon.read_criteria(FILE) gives."
            )
        if criteria.empty:
            raise BeaconError("The table has no rows. Give at least one statement to review.")
        self.criteria = _assemble_rows(criteria.reset_index(drop=True))
        sections, texts = (self.get_column(name).tolist() for name in ("section", "text"))
        rows = map(Statement.from_text, sections, texts, strict=True)
        indices: dict[Statement, int] = {}
        self.statement_indices = np.array([indices.setdefault(row, len(indices)) for row in rows])
        self.index_by_statement, self.statements = indices, list(indices)
        self.first_positions = np.unique(self.statement_indices, return_index=True)[1]

    def __len__(self) -> int:
        return len(self.statements)

    def get_column(self, name: str) -> pd.Series:
        """Return the column `name` as text, with "" for a missing value or column."""
        if name not in self.criteria:
            return pd.Series("", self.criteria.index, dtype=str)
        return self.criteria[name].astype(str).fillna("")

    def get_cell(self, name: str, position: int) -> str:
        """Return the value of column `name` at `position` as text, or "" if it is missing."""
        value = self.criteria[name].iat[position] if name in self.criteria else None
        return "" if pd.isna(value) is True else str(value)

    @cached_property
    def identity(self) -> str:
        """A hash of the distinct statements. Stores keep it, so it must not change."""
        content = "\n".join(map("\t".join, self.statements))
        return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:20]

    @cached_property
    def trial_indices(self) -> np.ndarray:
        """The trial index of each row. Rows without a trial id form one trial per record."""
        ids = self.get_column("trial_id")
        return pd.factorize(ids.where(ids != "", "\n" + self.get_column("record")))[0]
