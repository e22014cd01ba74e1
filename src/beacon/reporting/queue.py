"""The offline page of `beacon screen --html`."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from beacon.inference.record import ModelRecord
from beacon.inference.scoring import DECISION_BY_SECTION
from beacon.readers import Row
from beacon.reporting.queue_search import build_search_data
from beacon.reporting.templating import write_template
from beacon.text.normalization import normalize_text

TRIAL_FIELDS = ("trial_id", "title", "condition", "url")


def write_queue(
    model: ModelRecord,
    rows: Iterable[Row],
    threshold: float,
    categories: bool,
    destination: Path,
    ranked: bool = False,
    details: Mapping[str, Row] | None = None,
) -> None:
    """Write the queue as a self-contained page, with the rows as JSON data and never as markup.

    Args:
        model: The record of the model that scored the rows.
        rows: The scored rows in input order. They are streamed.
        threshold: The decision threshold.
        categories: Whether the rows have a `category` to show.
        destination: The HTML file.
        ranked: Whether the page opens sorted by descending probability.
        details: Titles and links by trial id, for rows that lack them.

    Raises:
        BeaconError: If `destination` cannot be written.
    """
    preparation = model.preparation
    trials: dict[tuple[str, ...], int] = {}
    chunks: set[str] = set()

    def iter_entries() -> Iterator[list[Any]]:
        for row in rows:
            extra = (details or {}).get(row.get("trial_id", ""), {})
            trial = tuple(str(extra.get(name) or row.get(name) or "") for name in TRIAL_FIELDS)
            section = row["section"] if row.get("section") in DECISION_BY_SECTION else "unknown"
            # The probability is rounded, so only the decision gives its side of the threshold.
            is_positive = row["decision"] == preparation.labels[1]
            disagrees = (
                not preparation.has_own_labels
                and section in DECISION_BY_SECTION
                and is_positive != (section == "inclusion")
                and preparation.is_target(row.get("condition", ""), normalize_text(row["text"]))
            )
            chunks.update(row["text"].split())
            yield [
                trials.setdefault(trial, len(trials)),
                section,
                row["text"],
                row["probability"],
                int(is_positive),
                int(disagrees),
                row.get("note", "") if _has_screening_note(row) else "",
                row["category"] if categories else "",
            ]

    write_template(
        "queue.html",
        destination,
        rows=iter_entries(),
        list_trials=lambda: list(trials),
        get_search_data=lambda: build_search_data(chunks),
        model=model,
        threshold=threshold,
        categories=categories,
        ranked=ranked,
    )


def _has_screening_note(row: Row) -> bool:
    """Return whether `note` follows `decision`. A `note` before it is an input column."""
    names = list(row)
    return "note" in names[names.index("decision") :]
