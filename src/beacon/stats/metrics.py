"""Binary classification metrics (equations 16 to 20) and McNemar's test (equation 22)."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar


def compute_row_metrics(rows: pd.DataFrame) -> dict[str, float]:
    """Score binary predictions.

    Args:
        rows: Has the columns `label`, `probability` and `flagged`.

    Returns:
        Precision, recall, F1, accuracy, AUROC, AUPRC and the counts `fp` and `fn`. A metric that is
        undefined on `rows` is NaN.
    """
    labels, scores = rows["label"].to_numpy(), rows["probability"].to_numpy()
    tn, fp, fn, tp = np.bincount(2 * labels + rows["flagged"].to_numpy(), minlength=4).tolist()
    has_both_classes = 0 < tp + fn < len(rows)
    return {
        "precision": _divide_counts(tp, tp + fp),
        "recall": _divide_counts(tp, tp + fn),
        "f1": _divide_counts(2 * tp, 2 * tp + fp + fn),
        "accuracy": _divide_counts(tp + tn, len(rows)),
        "auroc": float(roc_auc_score(labels, scores)) if has_both_classes else np.nan,
        "auprc": float(average_precision_score(labels, scores)) if has_both_classes else np.nan,
        "fp": fp,
        "fn": fn,
    }


def _divide_counts(numerator: int, denominator: int) -> float:
    return numerator / denominator if denominator else np.nan


def run_mcnemar_test(n01: int, n10: int) -> tuple[float, float]:
    """Return the continuity-corrected statistic and its p-value.

    The statistic is (|n01 - n10| - 1)² / (n01 + n10), for the discordant counts `n01` and `n10`.
    """
    if n01 + n10 == 0:
        return 0.0, 1.0
    result = mcnemar([[0, n01], [n10, 0]], exact=False, correction=True)
    return float(result.statistic), float(result.pvalue)
