"""Select a threshold by a lower confidence bound on its recall on new trials."""

import numpy as np
from scipy.stats import beta, t

from beacon.errors import BeaconError

CONFIDENCE = 0.95


def find_recall_threshold(scores: np.ndarray, groups: np.ndarray, recall: float) -> float:
    """Return the highest threshold whose 95% lower bound on recall is at least `recall`.

    The bound is Clopper-Pearson on the effective sample size, which is Korn and Graubard's
    adaptation to clustered rows. Thresholds are tested in ascending order until the first failure
    (a fixed-sequence test), so no multiplicity correction is needed.

    Args:
        scores: The scores of the calibration split's positives, of shape [positives].
        groups: Each positive's trial or criterion group, of the same shape.
        recall: The target, between 0 and 1.

    Raises:
        BeaconError: If no threshold qualifies.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    best = None
    if len(sizes) > 1:
        # Few misses estimate the design effect poorly, so its value at `recall` is a floor.
        missed_at_target = scores <= np.quantile(scores, 1 - recall)
        target_effect = _compute_design_effect(missed_at_target, groups, sizes)
        dof_factor = (t.ppf(CONFIDENCE, len(scores) - 1) / t.ppf(CONFIDENCE, len(sizes) - 1)) ** 2
        for threshold in np.unique(scores):
            missed = scores < threshold
            effect = max(target_effect, _compute_design_effect(missed, groups, sizes))
            effective_size = len(scores) / effect * dof_factor
            misses = effective_size * missed.mean()
            if beta.ppf(1 - CONFIDENCE, effective_size - misses, misses + 1) < recall:
                break
            best = float(threshold)
    if best is None:
        required = int(np.ceil(np.log(1 - CONFIDENCE) / np.log(recall)))
        raise BeaconError(
            f"There are too few positives for a recall lower bound of {recall:g} at "
            f"{CONFIDENCE:.0%} confidence: the calibration split has {len(scores)}, from "
            f"{len(sizes)} trials or criteria, and {required} independent ones are required. "
            "Lower --recall, or train on more data or with a larger split.calibration."
        )
    return best


def _compute_design_effect(missed: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> float:
    """Return the factor, at least 1, by which clustering inflates the variance of the miss rate."""
    miss_rate = missed.mean()
    if miss_rate == 0:
        return 1.0
    if miss_rate == 1:  # all scores tie, so each group counts as one observation
        return float(sizes @ sizes / len(missed))
    residuals = np.bincount(groups, weights=missed) - miss_rate * sizes
    clustered = residuals @ residuals * len(sizes) / (len(sizes) - 1)
    independent = miss_rate * (1 - miss_rate) * len(missed) ** 2 / (len(missed) - 1)
    return max(1.0, float(clustered / independent))
