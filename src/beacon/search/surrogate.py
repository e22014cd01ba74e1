"""The logistic-regression surrogate, refitted cheaply for each candidate."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.utils import gen_batches

# In whitened coordinates a gradient entry is an error in units of standard errors.
TOLERANCE = 0.01
ROWS_PER_BLOCK = 8192


class Surrogate:
    """scikit-learn's `LogisticRegression(C=1)` on repeated rows.

    Augmentation only repeats rows, so every candidate is a weighted fit on the same matrix. Each
    fit starts from the solution for `typical_counts`, in coordinates whitened by its Hessian, so
    its result does not depend on earlier fits.

    Args:
        vectors: The training embeddings, of shape [rows, width].
        labels: Boolean labels, of shape [rows].
        typical_counts: The row counts of a typical candidate, of shape [rows].
    """

    def __init__(self, vectors: np.ndarray, labels: np.ndarray, typical_counts: np.ndarray) -> None:
        self._vectors = vectors  # [rows, width]
        self._labels = labels
        self._typical_odds = self._compute_log_odds(typical_counts)
        self._start = np.append(np.zeros(vectors.shape[1]), self._typical_odds)
        self._update_whitening(typical_counts)
        self._start = self.fit(typical_counts)
        self._update_whitening(typical_counts)

    def fit(self, counts: np.ndarray) -> np.ndarray:
        """Return the coefficients and then the intercept, for rows repeated `counts` times."""
        start = self._start.copy()
        start[-1] += self._compute_log_odds(counts) - self._typical_odds

        def compute_objective(whitened: np.ndarray) -> tuple[float, np.ndarray]:
            solution = start + self._unwhiten @ whitened
            slopes = solution[:-1]
            logits = compute_linear_scores(self._vectors, solution)
            loss = counts @ (np.logaddexp(0, logits) - self._labels * logits) + slopes @ slopes / 2
            errors = counts * (expit(logits) - self._labels)
            gradient = errors.astype(self._vectors.dtype) @ self._vectors + slopes
            return float(loss), np.append(gradient, errors.sum()) @ self._unwhiten

        options = {"gtol": TOLERANCE, "ftol": 1e-9, "maxcor": 30, "maxiter": 1000}
        result = minimize(
            compute_objective, np.zeros_like(start), jac=True, method="L-BFGS-B", options=options
        )
        return np.asarray(start + self._unwhiten @ result.x)

    def _compute_log_odds(self, counts: np.ndarray) -> float:
        return float(np.log(counts[self._labels].sum() / counts[~self._labels].sum()))

    def _update_whitening(self, counts: np.ndarray) -> None:
        probability = expit(compute_linear_scores(self._vectors, self._start))
        curvature = counts * probability * (1 - probability) + 1e-12
        # Centring decouples the intercept from the slopes, and avoids cancellation in float32.
        centre = (curvature / curvature.sum()).astype(self._vectors.dtype) @ self._vectors
        width = len(centre)
        hessian = np.eye(width)
        for block in gen_batches(len(counts), ROWS_PER_BLOCK):
            scaled = self._vectors[block] - centre
            scaled *= np.sqrt(curvature[block, None]).astype(scaled.dtype)
            hessian += scaled.T @ scaled
        hessian += np.eye(width) * 1e-6 * hessian.diagonal().max()
        slopes = solve_triangular(cholesky(hessian), np.eye(width))
        self._unwhiten = np.block(
            [[slopes, np.zeros((width, 1))], [-centre @ slopes, curvature.sum() ** -0.5]]
        )


def compute_linear_scores(vectors: np.ndarray, solution: np.ndarray) -> np.ndarray:
    """Return the float64 logits of `vectors` under a `solution` of `Surrogate.fit`."""
    return (vectors @ solution[:-1].astype(vectors.dtype)).astype(np.float64) + solution[-1]
