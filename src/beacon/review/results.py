"""The result tables of a review. `answered_by` distinguishes manual labels from predictions."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from beacon.readers import DETAILS
from beacon.review.loop import Review
from beacon.writers.output import RowSpool, write_rows

BLOCK_SIZE = 10_000
TRIAL_COLUMNS = (
    *("trial_id", "answer", "answered_by", "evidence", "guessed_evidence", "condition"),
    *DETAILS,
)


def _build_verdicts(review: Review) -> pd.DataFrame:
    scores = review.scores()
    labelled = [index for index, entry in review.answered.items() if entry.answer != "skip"]
    is_manual = np.isin(review.pool.statement_indices, labelled)
    columns = {
        "answer": np.where(scores >= 0.5, "yes", "no"),
        "answered_by": np.where(is_manual, "person", "model"),
        "score": np.where(is_manual, np.nan, scores.round(4)),
        "rank": np.where(is_manual, 2 * scores - 0.5, scores),
    }
    return pd.DataFrame(columns)


def build_statement_table(review: Review) -> pd.DataFrame:
    """Return each input row of `review` with its `answer`, `answered_by` and `score`.

    Manual positives come first, then predictions by descending score, then manual negatives. An
    input column with one of those names gets the prefix `input_`.
    """
    verdicts = _build_verdicts(review)
    order = verdicts.pop("rank").sort_values(ascending=False, kind="stable").index
    table = review.pool.criteria.drop(columns="record", errors="ignore")
    for name in verdicts.columns.intersection(table.columns):
        new_name = name
        while new_name in table:
            new_name = f"input_{new_name}"
        table = table.rename(columns={name: new_name})
    leading = [name for name in ("trial_id", "condition", "section", "text") if name in table]
    return pd.concat([table[leading], verdicts, table.drop(columns=leading)], axis=1).loc[order]


def build_trial_table(review: Review) -> pd.DataFrame:
    """Return a row per trial of `review`, in input order, with `TRIAL_COLUMNS`.

    A trial is a manual negative only if all its statements are labelled.
    """
    pool, verdicts = review.pool, _build_verdicts(review)
    trials = pool.trial_indices
    is_positive, is_manual = verdicts["answer"] == "yes", verdicts["answered_by"] == "person"

    def join_evidence(mask: pd.Series) -> pd.Series:
        lines = pool.get_column("section")[mask] + ": " + pool.get_column("text")[mask]
        joined = lines.str.removeprefix(": ").groupby(trials[mask]).agg(_join_distinct_lines)
        return joined.reindex(range(trials.max() + 1), fill_value="")

    is_certain = (is_positive & is_manual).groupby(trials).any() | is_manual.groupby(trials).all()
    columns = {name: pool.get_column(name) for name in ("trial_id", "condition", *DETAILS)}
    details = pd.DataFrame(columns).groupby(trials).first()
    answers = {
        "answer": np.where(is_positive.groupby(trials).any(), "yes", "no"),
        "answered_by": np.where(is_certain, "person", "model"),
        "evidence": join_evidence(is_positive & is_manual),
        "guessed_evidence": join_evidence(is_positive & ~is_manual),
    }
    return details.assign(**answers)[list(TRIAL_COLUMNS)]


def _join_distinct_lines(lines: Any) -> str:
    return "\n".join(dict.fromkeys(lines))


def write_table(
    table: pd.DataFrame, destination: Path | None, file_format: str | None = None
) -> None:
    """Write a table.

    Args:
        table: The table to write.
        destination: A file, or None for standard output.
        file_format: The output format. Default: inferred from `destination`.

    Raises:
        BeaconError: If the table cannot be written.
    """
    with RowSpool(table.columns) as spool:
        for start in range(0, len(table), BLOCK_SIZE):
            spool.add_rows(table.iloc[start : start + BLOCK_SIZE].to_dict("records"))
        write_rows(spool, destination, file_format=file_format)
