"""The objectives that the swarm maximizes."""

import numpy as np
from sklearn.metrics import average_precision_score, confusion_matrix_at_thresholds

from beacon.config.parameters import Search


def compute_fitness(labels: np.ndarray, scores: np.ndarray, settings: Search) -> float:
    """Return the value of the search objective; higher is better.

    Args:
        labels: Boolean validation labels, of shape [rows].
        scores: The surrogate's scores for the same rows.
        settings: Selects AUPRC (equation 14), the negated cost per row, or the precision at a
            minimum recall. The last two are taken at their optimal threshold.
    """
    if settings.objective == "auprc":
        return float(average_precision_score(labels, scores))
    _, fp, fn, tp, _ = confusion_matrix_at_thresholds(labels, scores)
    if settings.objective == "cost":
        costs = settings.false_positive_cost * fp + settings.false_negative_cost * fn
        all_negative_cost = settings.false_negative_cost * labels.sum()
        return -float(min(costs.min(), all_negative_cost)) / len(labels)
    precision = tp / (tp + fp)
    return float(precision[tp / labels.sum() >= settings.recall].max())
