"""Equations 2 and 3: from a logit to a probability and a decision."""

import numpy as np
from pydantic import BaseModel


class DecisionRule(BaseModel, frozen=True):
    """The calibration and the threshold of a binary classifier.

    probability = σ(`slope` · logit + `intercept`). A row is positive if its probability is at least
    `threshold`.
    """

    slope: float = 1.0
    intercept: float = 0.0
    threshold: float = 0.5

    def compute_probability(self, logits: np.ndarray) -> np.ndarray:
        """Return the calibrated probability of each of `logits`, as float64."""
        scaled = self.slope * logits.astype(np.float64) + self.intercept
        return np.asarray(np.exp(-np.logaddexp(0, -scaled)))  # SciPy's import would slow screening

    def compute_logit(self, probability: float) -> float:
        """Return the logit that maps to `probability`, clipped to ±1e9."""
        with np.errstate(divide="ignore"):
            scaled = np.log(probability) - np.log1p(-probability)
        return float(np.clip((scaled - self.intercept) / self.slope, -1e9, 1e9))
