"""Multiclass scores. A macro average includes every category, even an absent one."""

from functools import partial

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from beacon.stats.bootstrap import compute_percentile_interval


def compute_category_scores(
    labels: np.ndarray, predicted: np.ndarray, category_count: int
) -> np.ndarray:
    """Score `predicted` against `labels`, which are both indices below `category_count`.

    Returns:
        Precision, recall, F1 and support, of shape [4, category_count]. A category that is never
        predicted scores 0.
    """
    scores = precision_recall_fscore_support(
        labels, predicted, labels=range(category_count), zero_division=0
    )
    return np.array(scores)


def compute_macro_f1(
    labels: np.ndarray,
    predicted: np.ndarray,
    category_count: int,
    weights: np.ndarray | None = None,
) -> float:
    """Return the mean F1 over all categories.

    Args:
        labels: The true category indices, of shape [rows].
        predicted: The predicted indices, of the same shape.
        category_count: The number of categories. One that is absent from both arrays scores 0.
        weights: Optional sample weights, of shape [rows].
    """
    count = partial(np.bincount, minlength=category_count)
    true_positives = count(labels, (labels == predicted) * (1.0 if weights is None else weights))
    totals = count(labels, weights) + count(predicted, weights)
    return float((2 * true_positives / np.where(totals > 0, totals, 1)).mean())


def compute_macro_scores(
    labels: np.ndarray, predicted: np.ndarray, category_count: int, resamples: int
) -> dict[str, float]:
    """Return the ensemble paper's four scores, and a 95% interval for macro F1.

    The interval is a Bayesian bootstrap of `resamples` draws. Under the ordinary bootstrap, a
    category with three rows would often be absent from a resample and score 0. `labels`,
    `predicted` and `category_count` are as for `compute_macro_f1`.
    """
    precision, recall, f1, _ = compute_category_scores(labels, predicted, category_count).mean(1)
    rng = np.random.default_rng(0)
    draws = [
        compute_macro_f1(labels, predicted, category_count, rng.exponential(size=len(labels)))
        for _ in range(resamples)
    ]
    low, high = compute_percentile_interval(np.array([f1, *draws]))
    return {
        "accuracy": float((labels == predicted).mean()),
        "precision": precision,
        "recall": recall,
        "macro_f1": f1,
        "macro_f1_low": low,
        "macro_f1_high": high,
    }
