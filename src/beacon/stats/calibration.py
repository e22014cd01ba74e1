"""Fit a decision rule on validation rows, and measure calibration."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix_at_thresholds, f1_score

from beacon.config.parameters import Decision
from beacon.stats.decision import DecisionRule

BIN_COUNT = 10


def fit_decision_rule(labels: np.ndarray, logits: np.ndarray, settings: Decision) -> DecisionRule:
    """Fit the calibration and the threshold of a binary classifier.

    Args:
        labels: Boolean labels, of shape [rows].
        logits: Finite logits, of shape [rows].
        settings: Whether to apply Platt scaling, and the threshold. None maximizes F1.

    Returns:
        The fitted rule.
    """
    if labels.all():  # the disease rule has already rejected every negative
        return DecisionRule(threshold=settings.threshold or 1e-9)
    slope, intercept = _fit_platt_scaling(labels, logits) if settings.calibrate else (1.0, 0.0)
    threshold = settings.threshold
    if threshold is None:
        probabilities = DecisionRule(slope=slope, intercept=intercept).compute_probability(logits)
        threshold = find_best_f1_threshold(labels, probabilities)
    return DecisionRule(slope=slope, intercept=intercept, threshold=threshold)


def compute_f1_at_threshold(
    threshold: float | None, labels: np.ndarray, logits: np.ndarray
) -> float:
    """Return the F1 of `logits` against boolean `labels`.

    `threshold` applies to the uncalibrated probability. None selects the one that maximizes F1.
    """
    rule = fit_decision_rule(labels, logits, Decision(threshold=threshold, calibrate=False))
    return float(f1_score(labels, rule.compute_probability(logits) >= rule.threshold))


def decide_rows(rows: pd.DataFrame, settings: Decision) -> tuple[pd.DataFrame, DecisionRule]:
    """Fit a decision rule on the validation rows, and apply it to all rows.

    Args:
        rows: Has `label`, `logit`, `part` and, under cross-validation, `fold`. A logit of minus
            infinity marks a row that the disease rule rejected.
        settings: As for `fit_decision_rule`.

    Returns:
        The rows with `probability` and `flagged`, and the rule. Under cross-validation each row is
        returned twice: as a validation row under the rule fitted on all rows, and as a test row
        under the rule fitted on the other folds.
    """

    def fit_rule(subset: pd.DataFrame) -> DecisionRule:
        subset = subset[np.isfinite(subset["logit"])]
        return fit_decision_rule(subset["label"].to_numpy(), subset["logit"].to_numpy(), settings)

    def apply_rule(subset: pd.DataFrame, rule: DecisionRule) -> pd.DataFrame:
        probability = rule.compute_probability(subset["logit"].to_numpy())
        return subset.assign(probability=probability, flagged=probability >= rule.threshold)

    if "fold" not in rows:
        rule = fit_rule(rows[rows["part"] == "validation"])
        return apply_rule(rows, rule), rule
    rows = rows[rows["part"] != "test"]  # drop the copies that an earlier call added
    rule, folds = fit_rule(rows), rows.groupby("fold")
    tested = pd.concat(apply_rule(fold, fit_rule(rows.drop(fold.index))) for _, fold in folds)
    validation = apply_rule(rows, rule).assign(part="validation")
    return pd.concat([validation, tested.sort_index().assign(part="test")], ignore_index=True), rule


def find_best_f1_threshold(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the threshold on `probabilities` that maximizes F1 against `labels`.

    It is the midpoint of two adjacent scores, so that rounding cannot change a decision.
    """
    _, fp, fn, tp, scores = confusion_matrix_at_thresholds(labels, probabilities)
    best = int(np.argmax(2 * tp / (2 * tp + fp + fn)))
    return float(np.append(scores, 0.0)[best : best + 2].mean())


def _fit_platt_scaling(labels: np.ndarray, logits: np.ndarray) -> tuple[float, float]:
    """Return the slope and intercept. Soft targets keep them finite on separable classes."""
    positives, negatives = labels.sum(), (~labels).sum()
    soft_targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    mean, std = float(logits.mean()), float(logits.std()) or 1.0
    standardized = (logits.astype(np.float64) - mean) / std
    regression = LogisticRegression(C=np.inf, tol=1e-8, max_iter=1000).fit(
        np.tile(standardized, 2)[:, None],
        np.repeat([True, False], len(labels)),
        sample_weight=np.concatenate([soft_targets, 1 - soft_targets]),
    )
    # Calibration must never reverse the model's ranking.
    slope = max(float(regression.coef_[0, 0]), 1e-3) / std
    return slope, float(regression.intercept_[0]) - slope * mean


def compute_reliability(labels: np.ndarray, probabilities: np.ndarray) -> pd.DataFrame:
    """Return the reliability diagram of `probabilities` against boolean `labels`.

    Returns:
        One row per non-empty equal-width bin, with the mean `predicted` probability, the `observed`
        fraction of positives and the number of `rows`.
    """
    bins = np.minimum((probabilities * BIN_COUNT).astype(int), BIN_COUNT - 1)
    grouped = pd.DataFrame({"predicted": probabilities, "observed": labels}).groupby(bins)
    return grouped.mean().assign(rows=grouped.size())


def compute_calibration_error(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the expected calibration error of `probabilities` against boolean `labels`.

    It is the mean of |predicted - observed| over the bins, weighted by their row counts.
    """
    table = compute_reliability(labels, probabilities)
    return float(np.average((table["predicted"] - table["observed"]).abs(), weights=table["rows"]))
