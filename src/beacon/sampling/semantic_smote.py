"""BEACoN's augmentation as an imbalanced-learn sampler."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler
from sklearn import config_context
from sklearn.utils import check_scalar

from beacon.errors import BeaconError
from beacon.sampling.synthesis import Synthesizer, build_graph, count_required_synthetics

# The edge index costs about as much as scoring this many points per minority row directly.
INDEX_MIN_POINTS_PER_ROW = 3
INDEX_MIN_ROWS = 200  # with fewer, scoring a point directly is as fast as a lookup
AUTO_REJECT_RATE = 0.1  # fraction of the points drawn


class SemanticSMOTE(BaseOverSampler):
    """SMOTE, a cosine plausibility filter, and mapping back to existing rows.

    Each point `e = a + λ(b - a)` is kept if the mean cosine to its `top_m` nearest rows of
    its class reaches `threshold`, and is then replaced by the nearest of them. The output
    is the original rows, followed by those repeats: no new vector is returned.

    Parameters
    ----------
    sampling_strategy : float, str, dict or callable, default="auto"
        As in imbalanced-learn. A float is minority over majority before filtering; a ratio
        that is already met adds nothing.
    k_neighbors : int, default=5
        How many Euclidean neighbours a partner is drawn from.
    threshold : "auto", float or None, default="auto"
        τ. A float is a cosine, and points below it are dropped; the paper's 0.85 suits only
        anisotropic vectors, such as BERT's. "auto" adapts to the data: it draws a ninth more
        points than requested and drops the lowest-scoring tenth of them, so
        that `sampling_strategy` is met exactly. None accepts every point.
    top_m : int, default=5
        How many nearest rows the score averages over.
    random_state : int, RandomState or None
        The draws are those of `imblearn.over_sampling.SMOTE` under the same value, unless
        `threshold` is "auto".

    Attributes
    ----------
    sample_indices_ : ndarray of shape (n_output_rows,)
        The index in X of each output row. Use it to resample the corresponding texts.
    synthetics_ : dict of str to ndarray of shape (n_synthetics,)
        Each point's `base`, `partner` and `target` (rows of X), `step`, `score` and `accepted`.
    acceptance_rate_ : float
        The fraction of points accepted; NaN if none were drawn.
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        k_neighbors: int = 5,
        threshold: float | str | None = "auto",
        top_m: int = 5,
        random_state: Any = None,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.k_neighbors = k_neighbors
        self.threshold = threshold
        self.top_m = top_m
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        """Resample the dataset.

        Parameters
        ----------
        X : {array-like, dataframe, sparse matrix} of shape (n_samples, n_features)
            The vectors.
        y : array-like of shape (n_samples,)
            The class of each row.
        **params : dict
            Passed to imbalanced-learn's `fit_resample`.

        Returns
        -------
        X_resampled, y_resampled
            `X` and `y` with the accepted repeats appended, in the same container types.

        Raises
        ------
        BeaconError
            If `threshold` is invalid, or a class to oversample has at most `k_neighbors` rows.
        """
        ratio = self.sampling_strategy
        if isinstance(ratio, float) and 0 < ratio <= 1 and _is_ratio_met(y, ratio):
            # imbalanced-learn raises here, but a search over ratios must not fail.
            passthrough = type(self)(**self.get_params() | {"sampling_strategy": {}})
            resampled = passthrough.fit_resample(X, y, **params)
            self.__dict__.update(vars(passthrough), sampling_strategy=ratio)
            return resampled
        return super().fit_resample(X, y, **params)

    def _fit_resample(self, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
        self._check_parameters()
        dtypes: dict[str, type] = dict.fromkeys(("base", "partner", "target"), np.int64)
        dtypes |= {"step": float, "score": float, "accepted": bool}
        by_class = [
            self._synthesize_class(X, np.flatnonzero(y == label), count, label)
            for label, count in self.sampling_strategy_.items()
            if count
        ]
        self.synthetics_ = {
            name: np.concatenate([np.empty(0, dtype), *(points[name] for points in by_class)])
            for name, dtype in dtypes.items()
        }
        accepted = self.synthetics_["accepted"]
        self.acceptance_rate_ = float(accepted.mean()) if len(accepted) else float("nan")
        repeats = self.synthetics_["target"][accepted]
        self.sample_indices_ = np.concatenate([np.arange(len(y)), repeats])
        return X[self.sample_indices_], y[self.sample_indices_]

    def _check_parameters(self) -> None:
        for name in ("k_neighbors", "top_m"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        is_finite = isinstance(self.threshold, Real) and math.isfinite(self.threshold)
        if not is_finite and self.threshold not in ("auto", None):
            raise BeaconError(f"threshold is {self.threshold!r}. Give a cosine, 'auto' or None.")

    def _synthesize_class(
        self, X: Any, rows: np.ndarray, count: int, label: Any
    ) -> dict[str, np.ndarray]:
        if len(rows) <= self.k_neighbors:
            raise BeaconError(
                f"Class {label} has {len(rows)} rows, but k_neighbors={self.k_neighbors} needs "
                f"{self.k_neighbors + 1}. Lower k_neighbors, or add rows of that class."
            )
        vectors = X[rows].toarray() if hasattr(X, "toarray") else X[rows]
        if vectors.dtype != np.float32:
            vectors = vectors.astype(np.float64)
        use_index = count > INDEX_MIN_POINTS_PER_ROW * len(rows) and len(rows) >= INDEX_MIN_ROWS
        indexed = {"minority": vectors} if use_index else {}
        with config_context(assume_finite=True):  # X has been checked
            graph = build_graph(vectors, self.k_neighbors, self.top_m, indexed)
            synthesizer = Synthesizer(vectors, self.top_m, graph)
        reject_rate = AUTO_REJECT_RATE if self.threshold == "auto" else 0
        extra = round(count * reject_rate / (1 - reject_rate))
        points = synthesizer.draw_points(count + extra, self.k_neighbors, self.random_state)
        cut_off = None if isinstance(self.threshold, str) else self.threshold
        accepted = points.get_acceptance_mask(cut_off)
        accepted[np.argsort(points.score, kind="stable")[:extra]] = False
        indices = {name: rows[getattr(points, name)] for name in ("base", "partner", "target")}
        return vars(points) | indices | {"accepted": accepted}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags


def _is_ratio_met(y: Any, ratio: float) -> bool:
    labels = np.asarray(y)
    counts = np.unique(labels, return_counts=True, axis=0 if labels.ndim > 1 else None)[1].tolist()
    return len(counts) == 2 and count_required_synthetics(min(counts), max(counts), ratio) == 0
