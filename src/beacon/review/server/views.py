"""The JSON data of the review page."""

from typing import Any

import numpy as np

from beacon.review import Review
from beacon.review.exchange import find_conflicts
from beacon.review.pool import Statement
from beacon.review.store import Entry, get_effective_entries

CONTEXT_RADIUS = 100  # statements of a trial on each side of the current one
TRIAL_FIELDS = ("trial_id", "title", "condition", "url")
type Json = dict[str, Any]


def build_card(review: Review, position: int) -> Json:
    """Return the row at `position` of `review`, with its trial and the surrounding statements."""
    pool, answered = review.pool, review.answered
    positions = np.flatnonzero(pool.trial_indices == pool.trial_indices[position])
    has_section = pool.get_cell("section", position) not in ("", "unknown")
    if not has_section and not pool.get_cell("trial_id", position):
        positions = np.array([position])  # adjacent rows of a plain list are unrelated
    offset = int(np.searchsorted(positions, position))

    def build_line(row: int) -> Json:
        entry = answered.get(int(pool.statement_indices[row]))
        return {
            "section": pool.statements[pool.statement_indices[row]].section,
            "text": pool.get_cell("text", row),
            "answer": entry and entry.answer,
            "is_current": row == position,
        }

    is_duplicate = pool.statement_indices == pool.statement_indices[position]
    rows = positions[max(0, offset - CONTEXT_RADIUS) : offset + CONTEXT_RADIUS].tolist()
    return {
        **build_line(position),
        "position": position,
        "spans": review.about.find_spans(pool.get_cell("text", position)),
        "trial": {name: pool.get_cell(name, position) for name in TRIAL_FIELDS},
        "trials": len(np.unique(pool.trial_indices[is_duplicate])),
        "context": list(map(build_line, rows)),
    }


def build_progress(review: Review, recall: float) -> Json:
    """Return the counts of `review`, and the state of its stopping rule for the target `recall`."""
    pool, answered, test = review.pool, review.answered, review.get_stopping_test()
    is_positive = np.zeros(len(pool), dtype=bool)
    is_positive[[index for index, entry in answered.items() if entry.answer == "yes"]] = True
    return {
        "curve": "".join(entry.answer[0] for entry in answered.values() if entry.answer != "skip"),
        "found": test.found,
        "skipped": test.skipped,
        "statements": len(pool),
        "trials_found": len(np.unique(pool.trial_indices[is_positive[pool.statement_indices]])),
        "trials": int(pool.trial_indices.max()) + 1,
        "recall": recall,
        "recall_reached": test.compute_recall_bound(),
        "can_stop": test.supports_recall(recall),
        "negatives_needed": test.count_required_negatives(recall),
        "conflicts": len(find_conflicts(review.entries)),
    }


def list_answers(review: Review) -> list[Json]:
    """Return the effective answers of `review`, newest first, also those outside its pool."""
    sources = {s: other.imported_from for s, (_, other) in find_conflicts(review.entries).items()}

    def is_listed(statement: Statement, entry: Entry) -> bool:
        """List a label without a section under the sections that its text has in the pool."""
        in_pool = [target for target in entry.targets if target in review.pool.index_by_statement]
        return statement in (in_pool or [entry.statement])

    return [
        {
            **statement._asdict(),
            "answer": entry.answer,
            "trial_id": entry.trial_id,
            "imported_from": entry.imported_from,
            "disputed_by": sources.get(statement, ""),
        }
        for statement, entry in reversed(get_effective_entries(review.entries).items())
        if is_listed(statement, entry)
    ]
