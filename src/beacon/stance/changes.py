"""Compare answers with an earlier table of `beacon ask`."""

import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

from beacon.errors import BeaconError
from beacon.readers import Row
from beacon.stance.answers import TrialAnswers
from beacon.stance.earlier_table import (
    EarlierAnswer,
    get_saved_forms,
    normalize_cell,
    read_earlier_answers,
)
from beacon.stance.table import build_long_rows

# In the order of precedence for a wide row.
_CHANGE_KINDS = ("changed", "new", "new topic", "changed status", "changed evidence")
_NUMBER = re.compile(r"\+?\d+(?:[.,]\d+)?(?:e[+-]?\d{1,3})?")
# Ids that a spreadsheet converts irreversibly, each with the pattern of the result.
_LOSSY_CONVERSIONS = {
    r"\d{12,}": r"\d(?:[.,]\d+)?e\+\d+|\d{15}0+",
    r"\d{1,4}[-/]\d{1,4}(?:[-/]\d{1,4})?": (
        r"\d+[-. ]+[a-z]{3}(?:-\d+)?|[a-z]{3}[- ]\d\d|\d\d?[/.]\d\d?[/.]\d+|.* 00:00:00"
    ),
}


class Changes:
    """Compares answers with an earlier table.

    Args:
        path: A table that `beacon ask` wrote.
        topics: The topics that are asked now.

    Raises:
        BeaconError: If `path` is not such a table.
    """

    def __init__(self, path: Path, topics: list[str]) -> None:
        self._path = path
        self._earlier = read_earlier_answers(path, topics)
        # A spreadsheet saves 007 as 7, and 1.10 as 1.1.
        self._aliases = {_get_alias(trial_id): trial_id for trial_id in self._earlier}
        self._converted = {
            original: trial_id
            for original, converted in _LOSSY_CONVERSIONS.items()
            for trial_id in filter(re.compile(converted).fullmatch, self._earlier)
        }
        self._matched: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def format_summary(self) -> str:
        """Return the numbers of trials by kind of change, as one line."""
        return (
            f"New trials: {self._counts['new']:,}. "
            f"With a changed answer: {self._counts['changed']:,}, "
            f"status: {self._counts['changed status']:,}, "
            f"evidence: {self._counts['changed evidence']:,}. "
            "Earlier trials that are not in this input: "
            f"{len(self._earlier) - len(self._matched):,}."
        )

    def compare_trial(self, answered: TrialAnswers) -> dict[str, Row]:
        """Compare one trial.

        Args:
            answered: The trial and its current answers.

        Returns:
            For each topic that differs, the columns that describe the change.

        Raises:
            BeaconError: If a spreadsheet has altered the earlier ids beyond recognition.
        """
        earlier = self._find_trial(answered.trial.trial_id.strip())
        changes, trial_kinds = {}, set()
        for row in build_long_rows(answered):
            before = (earlier or {}).get(row["topic"])
            new_kind = "new" if earlier is None else "new topic"
            if kinds := _compare_answers(before, row) if before else [new_kind]:
                answer, evidence, status = before or ("", "", "")
                changes[row["topic"]] = {
                    "change": kinds[0],
                    "earlier_answer": answer,
                    "earlier_status": status or "",
                    "earlier_evidence": evidence or "",
                }
                trial_kinds.update(kinds)
        self._counts.update(trial_kinds)
        return changes

    def _find_trial(self, trial_id: str) -> dict[str, EarlierAnswer] | None:
        aliases = [self._aliases.get(_get_alias(form)) for form in get_saved_forms(trial_id)]
        trial_id = trial_id.casefold()
        key = trial_id if trial_id in self._earlier else next(filter(None, aliases), None)
        if key is None:
            candidates = (v for k, v in self._converted.items() if re.fullmatch(k, trial_id))
            if (key := next(candidates, None)) is None:
                return None
        elif self._matched.setdefault(key, trial_id) == trial_id:
            return self._earlier[key]
        raise BeaconError(
            f"{self._path}: cannot tell whether its trial_id {key!r} is {trial_id!r}, since a "
            "spreadsheet converts such ids to numbers or dates. Write the earlier table with "
            "-o answers.xlsx, in which they stay text."
        )


def select_changed_rows(rows: list[Row], changes: dict[str, Row], wide: bool) -> list[Row]:
    """Select the rows of one trial that hold a change.

    Args:
        rows: The trial's rows.
        changes: The result of `Changes.compare_trial` for it.
        wide: Whether `rows` is one row with a column per topic.

    Returns:
        Those rows, with the columns that describe the change.
    """
    if not wide or not changes:
        return [row | changes[row["topic"]] for row in rows if changes and row["topic"] in changes]
    merged = {
        column: "\n".join(f"{topic}: {c[column]}" for topic, c in changes.items() if c[column])
        for column in ("earlier_answer", "earlier_evidence")
    }
    merged["change"] = min(
        (change["change"] for change in changes.values()), key=_CHANGE_KINDS.index
    )
    merged["earlier_status"] = max(change["earlier_status"] for change in changes.values())
    return [row | merged for row in rows]


def _get_alias(trial_id: str) -> Decimal | str:
    is_number = _NUMBER.fullmatch(trial_id)
    return Decimal(trial_id.replace(",", ".")) if is_number else normalize_cell(trial_id)


def _compare_answers(before: EarlierAnswer, row: Row) -> list[str]:
    """Return the kinds of change. An empty status or a deleted column is not compared."""
    differences = {
        "changed": before.answer != row["answer"],
        "changed status": row.get("status") and _is_different(before.status, row["status"]),
        "changed evidence": _is_different(before.evidence, row["evidence"]),
    }
    return [kind for kind, is_different in differences.items() if is_different]


def _is_different(earlier: str | None, current: str) -> bool:
    if earlier is None or normalize_cell(earlier) in get_saved_forms(current):
        return False
    # The same criteria in another order are not a change.
    lines = set(filter(None, map(normalize_cell, earlier.splitlines())))
    forms = [get_saved_forms(line) for line in current.splitlines()]
    return len(lines) != len(forms) or any(map(lines.isdisjoint, forms))
