"""Cluster bootstrap of binary classification metrics."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

METRICS = ("f1", "auroc", "auprc")
RESAMPLES_PER_BLOCK = 64
CONFIDENCE_LEVEL = 0.95


def resample_metrics(
    labels: np.ndarray,
    groups: np.ndarray,
    runs: Sequence[tuple[np.ndarray, np.ndarray]],
    resamples: int,
    seed: int = 0,
) -> np.ndarray:
    """Bootstrap the `METRICS` of several runs on the same rows.

    Whole groups are drawn with replacement, and every run gets the same draws, so differences
    between runs are paired. A resample is a weight per group, so the scores are sorted only once.

    Args:
        labels: Boolean labels, of shape [rows].
        groups: Each row's group id, of shape [rows].
        runs: Each run's scores and boolean decisions, both of shape [rows].
        resamples: The number of resamples.
        seed: The seed of the draws.

    Returns:
        An array of shape [runs, METRICS, 1 + resamples]. Index 0 of the last axis is the observed
        value. A metric that is undefined on a resample is NaN.
    """
    group_ids, groups = np.unique(groups, return_inverse=True)
    group_count = len(group_ids)
    scorers = [_create_scorer(labels, groups, *run) for run in runs]
    rng = np.random.default_rng(seed)
    values = np.empty((len(runs), len(METRICS), 1 + resamples))
    for block in gen_batches(1 + resamples, RESAMPLES_PER_BLOCK):
        weights = np.empty((block.stop - block.start, group_count), dtype=np.float32)
        for row in weights:
            row[:] = np.bincount(rng.integers(group_count, size=group_count), minlength=group_count)
        if block.start == 0:
            weights[0] = 1
        weights = np.ascontiguousarray(weights.T)  # [groups, resamples]
        for run, scorer in enumerate(scorers):
            values[run, :, block] = scorer(weights)
    return values


def _create_scorer(
    labels: np.ndarray, groups: np.ndarray, scores: np.ndarray, flagged: np.ndarray
) -> Callable[[np.ndarray], list[np.ndarray]]:
    """Return a function from group weights [groups, resamples] to one run's `METRICS`.

    The rows are counted once, per group and per distinct score of a positive row.
    """
    levels = np.append(np.unique(-scores[labels]), np.inf)  # descending, then a catch-all
    level, group_count = np.searchsorted(levels, -scores), groups.max(initial=-1) + 1

    def count_cells(mask: np.ndarray, cell: np.ndarray, cell_count: int) -> sparse.csr_array:
        ones = np.ones(mask.sum(), dtype=np.float32)
        return sparse.csr_array((ones, (cell[mask], groups[mask])), shape=(cell_count, group_count))

    masks = labels, ~labels, ~labels & (levels[level] == -scores)
    positives, negatives, ties = (count_cells(mask, level, len(levels)) for mask in masks)
    flagged_by_label = count_cells(flagged, labels.astype(int), 2)

    @np.errstate(invalid="ignore", divide="ignore")
    def compute_metrics(weights: np.ndarray) -> list[np.ndarray]:
        weighted = positives @ weights  # [levels, resamples]
        tps, fps = weighted.cumsum(axis=0), (negatives @ weights).cumsum(axis=0)
        fp, tp = (flagged_by_label @ weights).astype(np.float64)
        positive_count = tps[-1].astype(np.float64)
        # AUROC and AUPRC are both means over the positive rows.
        outranking, precision = (
            (weighted * values).sum(axis=0, dtype=np.float64) / positive_count
            for values in (fps - ties @ weights / 2, tps / np.maximum(tps + fps, 1))
        )
        return [2 * tp / (tp + fp + positive_count), 1 - outranking / fps[-1], precision]

    return compute_metrics


def compute_percentile_interval(draws: np.ndarray) -> tuple[float, float]:
    """Return the bounds of the 95% percentile interval (equation 21).

    Args:
        draws: The observed value, then the resampled ones: [1 + resamples]. NaNs are ignored.
    """
    low, high = np.nanquantile(draws[1:], [(1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2])
    return float(low), float(high)
