"""Export a question's labels as a table, and import a colleague's."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from beacon.curation.labels import normalize_label
from beacon.errors import BeaconError
from beacon.readers import read_rows
from beacon.review.pool import Statement
from beacon.review.store import Answer, Entry, ReviewStore, get_effective_entries

LABEL_COLUMNS = ("trial_id", "condition", "section", "text", "label")
_ANSWERS: dict[str, Answer] = {
    **dict.fromkeys(("yes", "y", "true", "1"), "yes"),
    **dict.fromkeys(("no", "n", "false", "0"), "no"),
}


class Conflict(NamedTuple):
    """The entry in effect for a statement, and an imported entry that contradicts it."""

    kept: Entry
    other: Entry


def build_label_table(store: ReviewStore) -> pd.DataFrame:
    """Return the manual labels in `store`, with `LABEL_COLUMNS` and a row per statement."""
    rows = [
        (entry.trial_id, entry.condition, *entry.statement, entry.answer)
        for entry in dict.fromkeys(get_effective_entries(store.read_entries()).values())
        if entry.answer != "skip"
    ]
    return pd.DataFrame(rows, columns=list(LABEL_COLUMNS))


def read_labels(path: Path, encoding: str | None, outcomes: Counter[str]) -> list[Entry]:
    """Read a table of labels.

    Args:
        path: A table with the columns `text` and `label`, and optionally `section`.
        encoding: The file's encoding, or None to detect it.
        outcomes: Updated in place with the number of dropped rows by reason.

    Returns:
        An entry for each labelled row, marked as imported from `path`.

    Raises:
        BeaconError: If the file is not a table of labels, or a label is neither yes nor no.
    """
    entries = []
    for row in read_rows(path, encoding=encoding, dropped=outcomes):
        if "label" not in row or "answered_by" in row:
            raise BeaconError(
                f"{path} is not a table of labels. Use the file that --export-labels writes, "
                "or give one with the columns section, text and label."
            )
        label = "" if row["label"] is None else normalize_label(row["label"])
        if not label:
            outcomes["without a label"] += 1
        elif label in _ANSWERS:
            statement = Statement.from_text(row.get("section", ""), row["text"])
            origin = row.get("trial_id", ""), row.get("condition", "")
            entries.append(Entry(statement, _ANSWERS[label], *origin, imported_from=path.name))
        else:
            raise BeaconError(f"{path} has the label {row['label']!r}. Use yes or no.")
    return entries


def import_labels(store: ReviewStore, labels: list[Entry], outcomes: Counter[str]) -> None:
    """Add imported labels in one transaction, without overwriting any answer.

    Args:
        store: The question's store.
        labels: The result of `read_labels`.
        outcomes: Updated in place with the numbers of new, known and conflicting labels.
    """
    entries = store.read_entries()
    answers = get_effective_entries(entries)
    seen = {(entry.statement, entry.answer) for entry in entries if entry.imported_from}
    added = []
    # A label with a section takes precedence over one for the same text without a section.
    for entry in sorted(labels, key=lambda entry: len(entry.targets)):
        current = {s: answers[s].answer if s in answers else "skip" for s in entry.targets}
        if (entry.statement, entry.answer) in seen or set(current.values()) == {entry.answer}:
            outcomes["known already"] += 1
            continue
        outcomes["in conflict" if set(current.values()) - {"skip", entry.answer} else "new"] += 1
        answers |= {s: entry for s, answer in current.items() if answer == "skip"}
        seen.add((entry.statement, entry.answer))
        added.append(entry)
    store.add_entries(added)


def find_conflicts(entries: list[Entry]) -> dict[Statement, Conflict]:
    """Return the unresolved conflicts in `entries`. A later answer resolves a conflict."""
    imported = [entry for entry in entries if entry.imported_from]
    answers = get_effective_entries(entries) if imported else {}
    return {
        statement: Conflict(kept, entry)
        for entry in imported
        for statement in entry.targets
        if entry.answer != (kept := answers[statement]).answer and entry.id > kept.id
    }
