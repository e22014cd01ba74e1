"""Confidence intervals and tests that stay valid with few groups and few seeds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.stats import t

from beacon.stats.bootstrap import CONFIDENCE_LEVEL

MIN_P_VALUE = 1e-9
MAX_PERMUTATIONS = 4096  # exhaustive for up to 12 groups


class Estimate(NamedTuple):
    """A point estimate, its 95% interval and the two-sided p-value against zero."""

    value: float
    low: float
    high: float
    p_value: float


class SeedNoise(NamedTuple):
    """The between-seed `variance` of a score, and its degrees of freedom `dof`."""

    variance: float
    dof: int


def estimate_seed_noise(scores_by_system: Iterable[np.ndarray]) -> SeedNoise:
    """Return the between-seed variance, pooled over systems.

    Two or three seeds estimate one system's variance poorly, but all systems train the same
    network.

    Args:
        scores_by_system: One array of shape [seeds] per system. Duplicate arrays and those with a
            non-finite score are ignored.
    """
    distinct = [np.array(scores) for scores in dict.fromkeys(map(tuple, scores_by_system))]
    finite = [scores for scores in distinct if np.isfinite(scores).all()]
    dof = sum(len(scores) - 1 for scores in finite)
    return SeedNoise(sum(scores.var() * len(scores) for scores in finite) / max(1, dof), dof)


def estimate_across_seeds(
    draws: np.ndarray, group_count: int, noise: SeedNoise | None = None
) -> Estimate:
    """Estimate the mean of a score over seeds.

    Resampling three seeds would underestimate their variance, so the between-seed variance is added
    to the bootstrap variance, each with its own Student quantile: half width = sqrt(t_rows² · row
    variance + t_seeds² · seed variance).

    Args:
        draws: Each seed's observed value, then its resampled ones: [seeds, 1 + resamples].
        group_count: The number of groups that were resampled.
        noise: A pooled between-seed variance, used if it exceeds that of `draws`.

    Returns:
        The estimate. Its interval and p-value are NaN if the mean is not finite, or with fewer than
        two groups or finite resamples.
    """
    observed, resampled = draws[:, 0], draws[:, 1:]
    resampled = resampled[:, np.isfinite(resampled).all(axis=0)]
    value, seed_count = float(observed.mean()), len(observed)
    if not np.isfinite(value) or resampled.shape[1] < 2 or group_count < 2:
        return Estimate(value, np.nan, np.nan, np.nan)
    row_variance, seed_variance, dof = float(resampled.mean(axis=0).var(ddof=1)), 0.0, 1
    if seed_count > 1:
        noise = noise or SeedNoise(0.0, 0)
        seed_variance = max(observed.var(ddof=1), noise.variance) / seed_count
        dof = max(seed_count - 1, noise.dof)
        # Both variances include the seed-by-row interaction, so subtract it once.
        interaction = (resampled - observed[:, None]).var(axis=0, ddof=1).mean()
        row_variance = max(0.0, row_variance - interaction / seed_count)
    variances = np.array([row_variance * group_count / (group_count - 1), seed_variance])

    def compute_half_width(alpha: float) -> float:
        return float(np.sqrt(t.isf(alpha / 2, [group_count - 1, dof]) ** 2 @ variances))

    # The p-value is the alpha at which a bound of the interval equals zero.
    if value == 0 or compute_half_width(MIN_P_VALUE) <= abs(value):
        p_value = 1.0 if value == 0 else MIN_P_VALUE
    else:
        p_value = brentq(lambda alpha: compute_half_width(alpha) - abs(value), MIN_P_VALUE, 1)
    half_width = compute_half_width(1 - CONFIDENCE_LEVEL)
    return Estimate(value, value - half_width, value + half_width, p_value)


def run_permutation_test(
    labels: np.ndarray, groups: np.ndarray, first: np.ndarray, second: np.ndarray
) -> float:
    """Test a difference in mean F1 by swapping two systems' decisions within whole groups.

    Unlike the bootstrap, it is exact for few groups: if the systems differ in six trials, the
    p-value is at least 2 / 2⁶.

    Args:
        labels: Boolean labels, of shape [rows].
        groups: Each row's group id, of shape [rows].
        first: One system's boolean decisions, of shape [seeds, rows].
        second: The other's, of the same shape.

    Returns:
        The two-sided p-value.
    """
    groups = np.unique(groups, return_inverse=True)[1]

    def count_per_group(flagged: np.ndarray) -> np.ndarray:
        """Count the true positives and the flagged rows: [groups, 2, seeds]."""
        counts = [[np.bincount(groups, run * mask) for run in flagged] for mask in (labels, 1)]
        return np.moveaxis(np.array(counts), 2, 0)

    first_counts, second_counts = count_per_group(first), count_per_group(second)
    deltas = (second_counts - first_counts)[(second_counts != first_counts).any(axis=(1, 2))]
    if 2 ** len(deltas) <= MAX_PERMUTATIONS:
        swaps = (np.arange(2 ** len(deltas))[:, None] >> np.arange(len(deltas))) & 1
    else:
        swaps = np.random.default_rng(0).integers(0, 2, (MAX_PERMUTATIONS, len(deltas)), np.int8)
        swaps[0] = 0
    shifts = np.tensordot(swaps, deltas, 1)

    def compute_mean_f1(totals: np.ndarray) -> np.ndarray:
        return (2 * totals[:, 0] / np.maximum(totals[:, 1] + labels.sum(), 1)).mean(axis=1)

    first_f1 = compute_mean_f1(first_counts.sum(axis=0) + shifts)
    statistics = abs(first_f1 - compute_mean_f1(second_counts.sum(axis=0) - shifts))
    return float((statistics >= statistics[0] - 1e-12).mean())
