"""The paper's augmentation and surrogate, on imbalanced-learn and scikit-learn."""

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import normalize

Rows = tuple[np.ndarray, ...]  # vectors, labels
TOP_M = 5


def resample_rows(train: Rows, k: int, ratio: float, threshold: float, seed: int) -> np.ndarray:
    """Return the indices of the original rows, then of those that accepted points map to."""
    vectors, labels = train
    if labels.sum() + 1 >= ratio * (~labels).sum():
        return np.arange(len(labels))
    smote = SMOTE(sampling_strategy=ratio, k_neighbors=k, random_state=seed)
    points = normalize(smote.fit_resample(vectors, labels)[0][len(labels) :], copy=False)
    minority, chosen = np.flatnonzero(labels), [np.arange(len(labels))]
    reference = normalize(vectors[minority])
    for start in range(0, len(points), 1024):
        cosines = points[start : start + 1024] @ reference.T
        nearest = cosines.argmax(axis=1)
        cosines.partition(-TOP_M, axis=1)
        chosen.append(minority[nearest[cosines[:, -TOP_M:].mean(axis=1) >= threshold]])
    return np.concatenate(chosen)


def compute_fitness(train: Rows, validation: Rows, rows: np.ndarray) -> float:
    """Return the validation AUPRC of a logistic regression on the `rows` of `train`."""
    model = LogisticRegression(max_iter=1000).fit(train[0][rows], train[1][rows])
    return float(average_precision_score(validation[1], model.decision_function(validation[0])))


def compute_mismatch_rate(ours: np.ndarray, baseline: np.ndarray) -> float:
    """Compare two arrays of row counts. Rounding in float32 can break a near tie either way."""
    return float(np.abs(ours - baseline).sum() / max(1, (baseline - 1).sum()))
