"""The model that maps raw text to a probability of eligibility."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from beacon.errors import BeaconError
from beacon.inference.combiners import Combiner
from beacon.inference.discovery import find_model
from beacon.inference.input_checks import check_statement, get_conditions, get_statements
from beacon.inference.model import Model
from beacon.inference.record import ModelRecord
from beacon.members.interface import Member, compute_log_odds
from beacon.text.normalization import normalize_text


class Screener(Model[ModelRecord]):
    """A trained classifier, with the preparation and decision rule that it was trained with.

    Args:
        members: The members by name.
        record: The model's metadata.
        exact: As in `load`.
        recall: As in `load`.

    Attributes:
        threshold: The lowest probability at which a statement is classified as eligible.
    """

    record_class = ModelRecord

    def __init__(
        self,
        members: dict[str, Member],
        record: ModelRecord,
        exact: bool = False,
        recall: float | None = None,
    ) -> None:
        super().__init__(members, record)
        fast = None if exact else record.fast
        self.stages: Sequence[Combiner] = fast.stages if fast else [record.combiner]
        source = fast if fast and recall is None else record
        self.threshold = source.decision.threshold
        self._calibration_scores = source.calibration_scores
        self._verified_class, cutoff = None, record.decision.threshold
        if recall is not None:
            # Only the last stage may predict the negative class, so its lower bound holds.
            self._verified_class = 0
            if fast and fast.last_stage_scores is not None:
                self._calibration_scores = fast.last_stage_scores
            self.threshold = cutoff = self.threshold_for_recall(recall)
        self._class_thresholds = (0.0, record.decision.compute_logit(cutoff))

    @classmethod
    def load(
        cls, folder: str | Path | None = None, exact: bool = False, recall: float | None = None
    ) -> Screener:
        """Load a stored model, offline.

        Args:
            folder: A model directory, or a directory above several; see `find_model`.
            exact: Whether to disable the cascade.
            recall: If given, `threshold` is `threshold_for_recall(recall)`, and all members score
                the statements near and below it.

        Returns:
            The screener.

        Raises:
            BeaconError: If the model is missing, ambiguous, damaged or of a newer format, or
                `threshold_for_recall` rejects `recall`.
        """
        directory, record = find_model(ModelRecord, folder)
        screener = cls({}, record, exact, recall)
        return screener.load_members(directory, screener.stages)

    def drop_exact_members(self) -> Screener:
        """Return a copy whose exact combiner is the cascade's last stage, if it has one."""
        if not (fast := self.record.fast):
            return self
        last = Combiner(**fast.stages[-1].model_dump())
        scores = fast.last_stage_scores or self.record.calibration_scores
        changes = {"combiner": last, "calibration_scores": scores, "cascade_only": True}
        return Screener(self.members, self.record.model_copy(update=changes))

    def threshold_for_recall(self, recall: float) -> float:
        """Return the highest threshold whose one-sided 95% lower bound on recall meets `recall`.

        Raises:
            BeaconError: If `recall` is not in (0, 1), or the calibration positives are too few.
        """
        from beacon.stats.recall_bound import find_recall_threshold

        if not (isinstance(recall, float | np.floating) and 0 < recall < 1):
            raise BeaconError(f"Recall lies between 0 and 1, such as 0.95, not {recall!r}.")
        groups = self.record.calibration_groups
        return find_recall_threshold(np.array(self._calibration_scores), np.array(groups), recall)

    def predict_proba(self, texts: Any, condition: str | Iterable[str] | None = None) -> np.ndarray:
        """Estimate the probability of being an inclusion criterion of a target-disease trial.

        Args:
            texts: A list of statements, or a DataFrame with `text` and optionally `condition`, such
                as `read_criteria` returns.
            condition: The trial condition of statements that have none: one for all, or one each.

        Returns:
            The probabilities: [statements].

        Raises:
            BeaconError: If a statement is empty, is of another style than the training rows, or
                lacks a required condition.
        """
        statements = get_statements(texts)
        conditions = get_conditions(texts, condition, len(statements))
        return self.score_inputs(self.prepare_inputs(statements, conditions))

    def prepare_inputs(self, texts: list[str], conditions: list[str]) -> list[str | None]:
        """Compose inputs from `texts` and `conditions`; None where the disease gate rejects one.

        Raises:
            BeaconError: If a statement does not fit the model; see `check_statement`.
        """
        preparation = self.record.preparation
        inputs = []
        for text, condition in zip(texts, conditions, strict=True):
            statement = normalize_text(text)
            check_statement(preparation, condition, statement)
            passes = not self.has_disease_gate or preparation.is_target(condition, statement)
            inputs.append(preparation.compose_input(condition, statement) if passes else None)
        return inputs

    def score_inputs(
        self, inputs: Sequence[str | None], progress_title: str | None = None
    ) -> np.ndarray:
        """Score prepared inputs. A repeated input is scored once.

        Args:
            inputs: The result of `prepare_inputs`. None gets probability 0.
            progress_title: The title of a progress bar, or None for no bar.

        Returns:
            The probabilities: [inputs].
        """
        probability_by_input: dict[str | None, float] = {None: 0.0}
        if distinct := [text for text in dict.fromkeys(inputs) if text is not None]:
            scores = self.compute_scores(
                self.stages, distinct, self._class_thresholds, progress_title, self._verified_class
            )
            probabilities = self.record.decision.compute_probability(compute_log_odds(scores))
            probability_by_input.update(zip(distinct, probabilities.tolist(), strict=True))
        return np.array([probability_by_input[text] for text in inputs])

    @property
    def has_disease_gate(self) -> bool:
        """Whether the disease rule gives other diseases' statements probability 0, unscored."""
        return self.record.gated and bool(self.record.preparation.disease)

    @property
    def max_length(self) -> int | None:
        """The smallest token limit among the networks, or None if there is no network."""
        lengths = (getattr(member.record, "max_length", None) for member in self.members.values())
        return min(filter(None, lengths), default=None)

    def count_truncated(self, inputs: Sequence[str | None]) -> int:
        """Return the number of prepared `inputs` that are longer than `max_length` tokens."""
        limit = self.max_length or 0
        # A token covers at least one byte, so short inputs need no tokenizing.
        candidates = [text for text in inputs if text and len(text.encode()) + 3 > limit]
        shortest = (m for m in self.members.values() if getattr(m.record, "max_length", 0) == limit)
        return next(shortest).count_truncated(candidates)
