"""The stopping rule: the hypergeometric test of Callaghan and Müller-Hansen (2020).

The null hypothesis is that recall is below the target, so the pool still holds some number of
positives. The last draws are treated as a random sample of the statements that were unread before
them, which is conservative if the ranking is no worse than random. The hypothesis is rejected if so
few positives in that sample are improbable.

The test is repeated on many windows and after every answer, and more often the more positives the
target may miss. At an uncorrected 5% level, it stops too early in up to half of all reviews with a
random ranking. So the level decreases with that number, at a rate calibrated by simulation.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

SIGNIFICANCE_LEVEL = 0.05
MAX_WINDOWS = 32


class StoppingTest(NamedTuple):
    """The state of a review that the stopping rule depends on."""

    draws: np.ndarray  # whether each statement that the learner drew was positive, in order
    found: int  # the pool's labelled positives, including imported and user-selected ones
    skipped: int  # counted as missed positives
    unread: int

    def supports_recall(self, recall: float, extra_negatives: int = 0) -> bool:
        """Return whether `recall` is reached at 95% confidence, after `extra_negatives` more."""
        missed = int(self.found / recall + 1e-9) + 1 - self.found - self.skipped
        if missed > self.unread - extra_negatives:  # too few remain to miss the target
            return True
        if missed <= 0:
            return False
        # The strongest windows start just after a positive. Each ends with the last draw.
        starts = np.append(0, np.flatnonzero(self.draws) + 1)[::-1][:MAX_WINDOWS]
        sizes, hits = len(self.draws) - starts, np.arange(len(starts))
        p_values = hypergeom.cdf(hits, self.unread + sizes, missed + hits, sizes + extra_negatives)
        return bool(p_values.min() < SIGNIFICANCE_LEVEL * 3 / (missed + 6))

    def compute_recall_bound(self) -> float:
        """Return the highest supported recall, in steps of 0.01."""
        percent = bisect_left(range(1, 101), True, key=lambda p: not self.supports_recall(p / 100))
        return percent / 100

    def count_required_negatives(self, recall: float) -> int | None:
        """Return how many more consecutive negatives would support `recall`.

        The result is None if skipped statements make the target unreachable.
        """
        counts = range(self.unread + 1)
        needed = bisect_left(counts, True, key=lambda count: self.supports_recall(recall, count))
        return needed if needed <= self.unread else None
