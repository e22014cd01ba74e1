"""The active-learning loop that the page, the Python API and the simulations all run."""

from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from beacon.config.threads import get_thread_pools
from beacon.errors import BeaconError
from beacon.review.about import QuestionPhrases
from beacon.review.encoder import DEFAULT_ENCODER, ReviewEncoder, resolve_encoder_name
from beacon.review.learner import SAMPLE_SIZE, Learner, compute_score
from beacon.review.pool import Pool, Statement
from beacon.review.ranking import MAX_SMALL_POOL_SIZE, Ranker, find_top_indices
from beacon.review.stopping import StoppingTest
from beacon.review.store import Answer, Entry, ReviewStore, get_effective_entries, get_labels


class Review:
    """Find the rare statements that answer a question of yours, by reading few of the others.

    Args:
        criteria: A row per statement, with the column `text` and optionally `section`.
        about: Comma-separated phrases that describe what to look for. Default: those stored at
            `path`. Without any, the order is random until the first positive label.
        seed: The seed of that order, and of the sample of low-confidence negatives.
        path: An SQLite file that stores the answers. Without it they stay in memory.
        encoder: A hub name or a directory. None uses lexical features only.
        wait: Whether to block on the encoder, so that the same answers give the same order.
            Otherwise it runs in the background. Default: True for up to 30,000 statements.

    Raises:
        BeaconError: If `criteria`, `about` or `encoder` is invalid, or `path` is not a usable
            store.
    """

    def __init__(
        self,
        criteria: pd.DataFrame,
        about: str | None = None,
        seed: int = 0,
        *,
        path: str | Path | None = None,
        encoder: str | Path | None = DEFAULT_ENCODER,
        wait: bool | None = None,
    ) -> None:
        self.pool = Pool(criteria)
        self.store = ReviewStore(Path(path) if path else None)
        about = self.store.read_settings().get("about") if about is None else about
        self.about = QuestionPhrases(about)
        wait = len(self.pool) <= MAX_SMALL_POOL_SIZE if wait is None else wait
        self._learner = Learner(self.about, ReviewEncoder(str(encoder)) if encoder else None, wait)
        self._ranker = Ranker(self.pool, self._learner, seed, use_cache=bool(path))
        settings = {"about": self.about.text, "encoder": resolve_encoder_name(encoder)}
        self.store.write_settings(settings, self._ranker.sample_statements({}, 3 * SAMPLE_SIZE))
        self._offered: dict[Statement, int] = {}  # the order in which `next` returned them
        self._revision: object = None
        self._sync_with_store()

    def next(self, n: int = 1) -> list[int]:
        """Select the unlabelled rows with the highest scores.

        Args:
            n: The maximum number of rows.

        Returns:
            Their positions, best first. Of identical statements in one section, only the first row
            is returned.

        Raises:
            BeaconError: If `n` is not a non-negative integer.
        """
        if not isinstance(n, Integral) or n < 0:
            raise BeaconError(f"`n` must be a non-negative integer, not {n!r}.")
        margins = self._get_margins()
        count = min(n, int(self._is_unanswered.sum()))
        indices = find_top_indices(np.where(self._is_unanswered, margins, -np.inf), count)
        for index in indices.tolist():
            self._offered.setdefault(self.pool.statements[index], len(self._offered))
        return self.pool.first_positions[indices].tolist()

    def label(self, positions: Iterable[int], answers: Iterable[bool]) -> None:
        """Label rows and their duplicates. A new label replaces an earlier one.

        Args:
            positions: Row positions, as in `iloc`.
            answers: Whether each of those rows is positive.

        Raises:
            BeaconError: If a position or an answer is invalid, or the two lengths differ.
        """
        rows, labels = self._check_positions(positions), _to_list(answers)
        if len(labels) != len(rows):
            raise BeaconError(f"Give one answer per position, not {len(labels)} for {len(rows)}.")
        for answer in labels:
            if not isinstance(answer, Real | np.bool_) or answer not in (0, 1):
                raise BeaconError(f"Each answer must be True or False, not {answer!r}.")
        statements = [self.pool.statements[index] for index in self.pool.statement_indices[rows]]
        self.record_answers(statements, ["yes" if answer else "no" for answer in labels])

    def scores(self) -> np.ndarray:
        """Return a score per row: 1 or 0 if it is labelled, else a prediction between the two."""
        scores = compute_score(self._get_margins())
        for index, entry in self.answered.items():
            if entry.answer != "skip":
                scores[index] = entry.answer == "yes"
        return scores[self.pool.statement_indices]

    def can_stop(self, recall: float) -> bool:
        """Test the stopping rule.

        Args:
            recall: The target fraction of the distinct positive statements.

        Returns:
            Whether at least that fraction has been found, at 95% confidence.

        Raises:
            BeaconError: If `recall` is not in (0, 1].
        """
        if not isinstance(recall, Real) or not 0 < recall <= 1:
            raise BeaconError(f"`recall` must be in (0, 1], such as 0.9, not {recall!r}.")
        return self.get_stopping_test().supports_recall(recall)

    def record_answers(self, statements: Iterable[Statement], answers: Iterable[Answer]) -> int:
        """Store answers by statement instead of by position, as the page does.

        Args:
            statements: Statements that are in the pool or were answered before.
            answers: "yes", "no" or "skip" for each.

        Returns:
            The id of the last entry, for `undo_entry`.

        Raises:
            BeaconError: If a statement is not part of this review.
        """
        self._sync_with_store()
        pool, entries = self.pool, []
        for statement, answer in zip(statements, answers, strict=True):
            if (index := pool.index_by_statement.get(statement)) is not None:
                row = int(pool.first_positions[index])
                origin = pool.get_cell("trial_id", row), pool.get_cell("condition", row)
            elif earlier := self._effective.get(statement):
                origin = earlier.trial_id, earlier.condition
            else:
                raise BeaconError("That statement is not part of this review. Reload the page.")
            was_drawn = statement in self._offered and statement not in self._effective
            entries.append(Entry(statement, answer, *origin, pool.identity if was_drawn else ""))
        # Store them in the order offered, so that sorting a batch cannot bias the stopping rule.
        entries.sort(key=lambda entry: self._offered.get(entry.statement, -1))
        return self.store.add_entries(entries)

    def undo_entry(self, entry_id: int) -> int | None:
        """Remove the entry `entry_id`. Return its statement's position if now unanswered."""
        statements = [entry.statement for entry in self.entries if entry.id == entry_id]
        self.store.remove_entry(entry_id)
        index = self.pool.index_by_statement.get(statements[0]) if statements else None
        if index is None or index in self.answered:
            return None
        return int(self.pool.first_positions[index])

    @property
    def entries(self) -> list[Entry]:
        """The store's log, oldest first."""
        self._sync_with_store()
        return self._entries

    @property
    def answered(self) -> dict[int, Entry]:
        """The effective entry of each answered statement, by pool index, oldest first."""
        self._sync_with_store()
        return self._answered

    def get_stopping_test(self) -> StoppingTest:
        """Return the stopping test for the current answers."""
        answers = {self.pool.statements[n]: entry.answer for n, entry in self.answered.items()}
        # Only statements that the learner drew from this pool are evidence about the unread ones.
        drawn = dict.fromkeys(
            entry.statement for entry in self._entries if entry.drawn_from == self.pool.identity
        )
        draws = [answers[statement] for statement in drawn if answers[statement] != "skip"]
        outcomes = list(answers.values())
        unread = len(self.pool) - len(outcomes)
        is_positive = np.array([answer == "yes" for answer in draws], dtype=bool)
        return StoppingTest(is_positive, outcomes.count("yes"), outcomes.count("skip"), unread)

    def close(self) -> None:
        """Stop background encoding and close the store."""
        self._learner.close()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _sync_with_store(self) -> None:
        """Reload the answers if the store has changed, which another process may also cause."""
        revision = self.store.get_revision()
        if revision == self._revision:
            return
        self._revision = revision
        self._entries = self.store.read_entries()
        self._effective = answers = get_effective_entries(self._entries)
        # Answers to statements that are no longer in the pool remain training labels.
        self._labels = get_labels(answers)
        indices = self.pool.index_by_statement
        self._answered = {indices[s]: entry for s, entry in answers.items() if s in indices}
        self._is_unanswered = np.ones(len(self.pool), dtype=bool)
        self._is_unanswered[list(self._answered)] = False
        self._margins: np.ndarray | None = None

    def _get_margins(self) -> np.ndarray:
        self._sync_with_store()
        if self._margins is None:
            # The products are too small to parallelize, and the encoder may use the other core.
            with get_thread_pools().limit(limits=1, user_api="blas"):
                self._margins = self._ranker.compute_margins(self._labels, self._is_unanswered)
        return self._margins

    def _check_positions(self, positions: Iterable[int]) -> list[int]:
        candidates, row_count = _to_list(positions), len(self.pool.criteria)
        for position in candidates:
            is_integer = isinstance(position, Integral) and not isinstance(position, bool)
            if not is_integer or not 0 <= int(position) < row_count:
                raise BeaconError(
                    f"{position!r} is not a position. Use an integer from 0 to {row_count - 1:,}, "
                    "as in `iloc`."
                )
        return list(map(int, candidates))


def _to_list(values: Any) -> list[Any]:
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]
