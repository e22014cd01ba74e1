"""A combiner turns its members' logits into one score per class, by voting or stacking."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import BaseModel

from beacon.inference.boosting import run_lightgbm

Method = Literal["voting", "lightgbm", "linear"]
type Logits = Mapping[str, np.ndarray]  # member -> [rows, classes]

METHODS: dict[Method, str] = {
    "voting": "Voting",
    "lightgbm": "LightGBM",
    "linear": "Linear stacker",
}
FOLD_COUNT = 5
OFFSET_PENALTY = 4.0


def softmax(scores: np.ndarray) -> np.ndarray:
    """Return the softmax of `scores` over the last axis. Importing SciPy would slow `screen`."""
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=-1, keepdims=True))


class Combiner(BaseModel):
    """A fitted rule that combines members' logits.

    Attributes:
        method: A key of `METHODS`.
        weights: A weight per member name. Only the linear stacker uses the values.
        offsets: The linear stacker's offset per class.
        trees: LightGBM's model in text format.
    """

    method: Method = "linear"
    weights: dict[str, float]
    offsets: list[float] = [0.0]
    trees: str | None = None

    def combine_logits(self, logits: Logits) -> np.ndarray:
        """Combine `logits` into scores [rows, classes], whose softmax is the probability."""
        stacked = np.stack([logits[name] for name in self.weights]).astype(np.float64)
        if self.method == "linear":  # not a matrix product, whose rounding depends on the rows
            weights = np.array(list(self.weights.values()))[:, None, None]
            return np.asarray((weights * stacked).sum(axis=0) + self.offsets)
        votes = softmax(stacked)
        mean = run_lightgbm(np.hstack(list(votes)), self.trees)[1] if self.trees else votes.mean(0)
        return np.asarray(np.log(np.maximum(mean, 1e-300)))


def fit_combiner(method: Method, logits: Logits, labels: np.ndarray) -> Combiner:
    """Fit a combiner.

    Args:
        method: A key of `METHODS`.
        logits: Each member's logits for rows that no member trained on.
        labels: Class indices: [rows].

    Returns:
        The combiner.
    """
    stacked = np.stack(list(logits.values())).astype(np.float64)
    if method == "linear":
        return fit_linear(logits, np.eye(stacked.shape[2])[labels])
    trees = None
    if method == "lightgbm":
        features = np.hstack(list(softmax(stacked)))
        trees, _ = run_lightgbm(features, labels=labels, class_count=stacked.shape[2])
    return Combiner(method=method, weights=dict.fromkeys(logits, 1.0), trees=trees)


def cross_validate(method: Method, logits: Logits, labels: np.ndarray) -> np.ndarray:
    """Return the out-of-fold class indices [rows] of `method`, fitted to `logits` and `labels`."""
    folds = np.empty(len(labels), dtype=int)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % FOLD_COUNT  # stratified
    predicted = np.empty(len(labels), dtype=int)
    for fold in np.unique(folds):
        is_test = folds == fold
        train = {name: values[~is_test] for name, values in logits.items()}
        test = {name: values[is_test] for name, values in logits.items()}
        combiner = fit_combiner(method, train, labels[~is_test])
        predicted[is_test] = combiner.combine_logits(test).argmax(axis=1)
    return predicted


def fit_linear(logits_by_member: Logits, targets: np.ndarray) -> Combiner:
    """Fit scores = Σ weight[member] · logits[member] + offsets, with non-negative weights.

    The loss is the summed cross-entropy, plus an L2 penalty towards the unweighted mean.

    Args:
        logits_by_member: Each member's logits: [rows, classes].
        targets: The probabilities to match: [rows, classes].

    Returns:
        The linear combiner.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    logits = np.stack(list(logits_by_member.values())).astype(np.float64)
    member_count, _, class_count = logits.shape
    initial = np.append(np.full(member_count, 1 / member_count), np.zeros(class_count))
    penalty = np.append(np.ones(member_count), np.full(class_count, OFFSET_PENALTY))

    def compute_loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, offsets = np.split(values, [member_count])
        scores = log_softmax(np.tensordot(weights, logits, 1) + offsets, axis=1)
        errors = np.exp(scores) - targets
        gradient = np.append(np.tensordot(logits, errors, 2), errors.sum(axis=0))
        penalty_gradient = penalty * (values - initial)
        loss = penalty_gradient @ (values - initial) / 2 - (scores * targets).sum()
        return float(loss), gradient + penalty_gradient

    bounds = [(0, None)] * member_count + [(None, None)] * class_count
    fitted = minimize(
        compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B", bounds=bounds
    ).x
    weights = dict(zip(logits_by_member, fitted[:member_count].tolist(), strict=True))
    return Combiner(weights=weights, offsets=fitted[member_count:].tolist())
