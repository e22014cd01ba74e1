"""Score a stream of rows into a review queue."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import TYPE_CHECKING

from tqdm import tqdm

from beacon.readers import Row

if TYPE_CHECKING:
    from beacon.inference.categorizer import Categorizer
    from beacon.inference.screener import Screener

ROWS_PER_CHUNK = 4096
UNVALIDATED_NOTE = "unvalidated: unknown section"
DECISION_BY_SECTION = {"inclusion": "eligible", "exclusion": "not_eligible"}


def iter_chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Yield `rows` in lists of up to `ROWS_PER_CHUNK`, with a progress bar in a terminal."""
    with tqdm(desc="Scoring", unit=" statements", disable=None, leave=False) as progress:
        for chunk in map(list, batched(rows, ROWS_PER_CHUNK, strict=False)):
            yield chunk
            progress.update(len(chunk))


def score_chunk(
    screener: Screener, chunk: list[Row], counts: Counter[str]
) -> tuple[list[Row], list[float]]:
    """Add `probability`, `decision` and, with a section or a disease gate, `note` to rows.

    Args:
        screener: The model.
        chunk: Rows with `text`, and optionally `condition` and `section`.
        counts: Updated in place at `truncated`, `positive`, `rejected` and `unvalidated`.

    Returns:
        The new rows, and their unrounded probabilities.

    Raises:
        BeaconError: If a statement does not fit the model; see `check_statement`.
    """
    preparation = screener.record.preparation
    conditions = [row.get("condition", "") for row in chunk]
    inputs = screener.prepare_inputs([row["text"] for row in chunk], conditions)
    probabilities = screener.score_inputs(inputs).tolist()
    counts["truncated"] += screener.count_truncated(inputs)
    rejection_note = f"turned away by the disease rule: not on {preparation.disease}"
    scored = []
    for row, probability, model_input in zip(chunk, probabilities, inputs, strict=True):
        is_rejected = model_input is None
        is_positive = probability >= screener.threshold
        added = {"probability": round(probability, 6), "decision": preparation.labels[is_positive]}
        # A model of a table's own labels did not learn from headings.
        is_unvalidated = row.get("section", "inclusion") not in DECISION_BY_SECTION
        is_unvalidated &= not preparation.has_own_labels
        if "section" in row or screener.has_disease_gate:
            notes = [UNVALIDATED_NOTE] * is_unvalidated + [rejection_note] * is_rejected
            added["note"] = "; ".join(notes)
        counts["positive"] += is_positive
        counts["rejected"] += is_rejected
        counts["unvalidated"] += is_unvalidated
        scored.append(_add_columns(row, added))
    return scored, probabilities


def categorize_chunk(categorizer: Categorizer, chunk: list[Row]) -> list[Row]:
    """Return the rows of `chunk` with the `category` and `confidence` that `categorizer` gives."""
    inputs = categorizer.prepare_inputs([row["text"] for row in chunk])
    predictions = categorizer.categorize_inputs(inputs)
    return [
        _add_columns(row, {"category": category, "confidence": round(confidence, 6)})
        for row, (category, confidence) in zip(chunk, predictions, strict=True)
    ]


def _add_columns(row: Row, added: Row) -> Row:
    """Merge `added` into `row`. An input column with a colliding name becomes `input_<name>`."""
    kept = {}
    for name, value in row.items():
        column = name
        while name in added and (column == name or column in row):
            column = f"input_{column}"
        kept[column] = value
    return kept | added
