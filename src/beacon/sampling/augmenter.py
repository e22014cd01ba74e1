"""Augment a binary training set. The result is always a count per original row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from beacon.config.parameters import Neighbours
from beacon.errors import BeaconError
from beacon.sampling.summary import SyntheticSet, build_training_set, describe_synthetics
from beacon.sampling.synthesis import Synthesizer, build_graph, count_required_synthetics


def get_minority_mask(labels: np.ndarray) -> np.ndarray:
    """Return the mask of the smaller class of boolean `labels`; on a tie, the positives."""
    return labels if labels.mean() <= 0.5 else ~labels


def count_missing_rows(labels: np.ndarray, ratio: float) -> int:
    """Return how many rows the minority of `labels` needs for minority / majority = `ratio`."""
    minority_count = int(get_minority_mask(labels).sum())
    return count_required_synthetics(minority_count, len(labels) - minority_count, ratio)


def build_training_graph(
    vectors: np.ndarray, labels: np.ndarray, settings: Neighbours, device: str | None = None
) -> dict[str, np.ndarray]:
    """Build one neighbour graph that serves every k, ratio, threshold and seed.

    Args:
        vectors: The training rows' embeddings, of shape [rows, width].
        labels: Their boolean labels, of shape [rows].
        settings: The largest k, `top_m` and the optional margin.
        device: A PyTorch device for the cosine search. None uses NumPy.

    Returns:
        The arrays of `build_graph`.

    Raises:
        BeaconError: If the minority class has fewer than two rows.
    """
    minority = get_minority_mask(labels)
    if minority.sum() < 2:
        raise BeaconError("The smaller class has one training row; SMOTE needs two. Add data.")
    indexed = {"minority": vectors[minority]}
    if settings.margin is not None:
        indexed["majority"] = vectors[~minority]
    max_k = min(settings.max_k, int(minority.sum()) - 1)
    return build_graph(indexed["minority"], max_k, settings.top_m, indexed, device)


@dataclass(frozen=True)
class Augmentation:
    """The synthetic points of one draw, and the row counts that result from them."""

    synthetics: pd.DataFrame  # `base`, `partner` and `target` index the training rows
    counts: np.ndarray  # [training rows]: 1, plus the accepted points that map to the row
    cut_off: float | None  # τ as a cosine


class Augmenter:
    """Draws augmentations of one training set.

    `graph` is the result of `build_training_graph` for the same `vectors`, `labels` and `settings`.
    """

    def __init__(
        self,
        vectors: np.ndarray,
        labels: np.ndarray,
        graph: dict[str, np.ndarray],
        settings: Neighbours,
    ) -> None:
        minority = get_minority_mask(labels)
        majority = None if settings.margin is None else vectors[~minority]
        self.synthesizer = Synthesizer(vectors[minority], settings.top_m, graph, majority)
        self._labels = labels
        self._rows = np.flatnonzero(minority)
        self._margin = settings.margin

    def draw_augmentation(
        self, k: int, ratio: float, threshold: float | None, scale: str, seed: int
    ) -> Augmentation:
        """Draw synthetic minority points, filter them and map them to training rows.

        Args:
            k: The number of neighbours from which a partner is drawn.
            ratio: The minority / majority ratio to reach, before filtering.
            threshold: τ. None disables both the cosine filter and the margin filter.
            scale: "cosine", or "quantile" if `threshold` is the fraction of points to reject.
            seed: The seed of the draws.

        Returns:
            The points and the resulting row counts.

        Raises:
            BeaconError: If `k` exceeds the graph's number of neighbours.
        """
        if k > self.synthesizer.max_k:
            raise BeaconError(
                f"The smaller class has {len(self._rows)} training rows, too few for {k} "
                f"neighbours. Add data, or set smote.k_neighbors={self.synthesizer.max_k}."
            )
        points = self.synthesizer.draw_points(count_missing_rows(self._labels, ratio), k, seed)
        cut_off = threshold
        if threshold is not None and scale == "quantile" and len(points.score):
            cut_off = float(np.quantile(points.score, threshold))
        accepted = points.get_acceptance_mask(cut_off, None if threshold is None else self._margin)
        rows = {name: self._rows[getattr(points, name)] for name in ("base", "partner", "target")}
        counts = 1 + np.bincount(rows["target"][accepted], minlength=len(self._labels))
        table = pd.DataFrame(vars(points) | rows | {"accepted": accepted}, copy=False)
        return Augmentation(table, counts, cut_off)

    def build_training_set(
        self, k: int, ratio: float, threshold: float | None, scale: str, seed: int
    ) -> SyntheticSet:
        """Return the training set, its summary and its synthetic points.

        `k`, `ratio`, `threshold`, `scale`, `seed` and the error are those of `draw_augmentation`.
        """
        augmented = self.draw_augmentation(k, ratio, threshold, scale, seed)
        details = describe_synthetics(augmented.synthetics, augmented.cut_off)
        rows = build_training_set(augmented.counts, k_neighbors=k, ratio=ratio, **details)
        return SyntheticSet(*rows, augmented.synthetics)
