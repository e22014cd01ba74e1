"""Equations 5 to 10: draw synthetic points, score them, filter them and map them back."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state, gen_batches

from beacon.sampling.neighbours import (
    EdgeIndex,
    find_smote_neighbours,
    select_largest,
    split_queries,
)

POINTS_PER_BLOCK = 4096


@dataclass(frozen=True)
class Synthetics:
    """Synthetic points, as arrays of shape [points]. Indices refer to the minority rows."""

    base: np.ndarray
    partner: np.ndarray
    step: np.ndarray  # λ of equation 5
    score: np.ndarray  # equation 8
    separation: np.ndarray  # `score` minus the same among majority rows; NaN without them
    target: np.ndarray  # equation 6

    def get_acceptance_mask(self, cut_off: float | None, margin: float | None = None) -> np.ndarray:
        """Return which points have a score ≥ `cut_off` (equation 9) and a separation ≥ `margin`.

        None disables either condition.
        """
        accepted = np.full(len(self.score), True) if cut_off is None else self.score >= cut_off
        return accepted if margin is None else accepted & (self.separation >= margin)


def count_required_synthetics(minority_count: int, majority_count: int, ratio: float) -> int:
    """Return how many points raise `minority_count` / `majority_count` to `ratio`, at least 0."""
    return max(0, int(majority_count * ratio - minority_count))


class Synthesizer:
    """Draws SMOTE points for any k up to the graph's, without materializing their vectors.

    Args:
        minority: The minority vectors, of shape [rows, width].
        top_m: The number of nearest rows that a point's score averages.
        graph: The result of `build_graph` for `minority`.
        majority: The majority vectors. If given, each point's separation is computed too.
    """

    def __init__(
        self,
        minority: np.ndarray,
        top_m: int,
        graph: dict[str, np.ndarray],
        majority: np.ndarray | None = None,
    ) -> None:
        self._neighbours = graph["neighbours"]
        self._edge_cosines = graph["edge_cosines"]
        self._top_m = top_m
        self._norms = np.linalg.norm(minority, axis=1).astype(np.float64)
        self._references = {"minority": normalize(minority)}
        if majority is not None:
            self._references["majority"] = normalize(majority)
        self._indexes = {
            name: EdgeIndex(*(graph[f"{name}.{field.name}"] for field in fields(EdgeIndex)))
            for name in self._references
            if f"{name}.floor" in graph
        }

    @property
    def max_k(self) -> int:
        """The number of neighbours per row in the graph."""
        return int(self._neighbours.shape[1])

    def draw_points(self, count: int, k: int, random_state: Any) -> Synthetics:
        """Draw and score `count` points, each between a row and one of its `k` neighbours.

        The random numbers are those of imbalanced-learn's SMOTE with the same `random_state`.
        """
        rng = check_random_state(random_state)
        base, column = np.divmod(rng.randint(0, len(self._norms) * k, size=count), k)
        step = rng.uniform(size=count)
        partner = self._neighbours[base, column]

        x, y = (1 - step) * self._norms[base], step * self._norms[partner]
        length = np.sqrt(np.abs(x * x + y * y + 2 * x * y * self._edge_cosines[base, column]))
        mix = np.array([x, y]) / np.where(length > 0, length, 1)
        mix = mix.astype(self._references["minority"].dtype)

        score, target = self._find_nearest("minority", base, column, mix)
        separation = np.full_like(score, np.nan)
        if "majority" in self._references:
            separation = score - self._find_nearest("majority", base, column, mix)[0]
        return Synthetics(base, partner, step, score, separation, target)

    def _find_nearest(
        self, name: str, base: np.ndarray, column: np.ndarray, mix: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each point's mean top-m cosine to the class `name`, and its nearest row there."""
        parents, reference = self._references["minority"], self._references[name]
        top_m = min(self._top_m, len(reference))
        partner = self._neighbours[base, column]
        score, nearest = np.empty(len(base), mix.dtype), np.empty(len(base), np.int64)
        is_exact = np.zeros(len(base), dtype=bool)
        if name in self._indexes and len(base):
            for block in gen_batches(len(base), POINTS_PER_BLOCK):
                score[block], nearest[block], is_exact[block] = self._indexes[name].look_up(
                    base[block], column[block], partner[block], mix[:, block], top_m
                )
        inexact = np.flatnonzero(~is_exact)
        for start in range(0, len(inexact), POINTS_PER_BLOCK):
            rows = inexact[start : start + POINTS_PER_BLOCK]
            x, y = mix[:, rows, None]
            points = x * parents[base[rows]] + y * parents[partner[rows]]
            for block in split_queries(points, reference):
                cosines = points[block] @ reference.T
                nearest[rows[block]] = cosines.argmax(axis=1)
                score[rows[block]] = select_largest(cosines, top_m).mean(axis=1)
        return score, nearest


def build_graph(
    minority: np.ndarray,
    max_k: int,
    top_m: int,
    indexed: dict[str, np.ndarray],
    device: str | None = None,
) -> dict[str, np.ndarray]:
    """Build the SMOTE neighbour graph.

    Args:
        minority: The minority vectors, of shape [rows, width].
        max_k: The number of neighbours per row.
        top_m: The number of nearest rows that a point's score averages.
        indexed: The vectors of each class ("minority", "majority") that gets an `EdgeIndex`.
        device: A PyTorch device for the cosine search. None uses NumPy.

    Returns:
        `neighbours` and `edge_cosines`, of shape [rows, max_k], and each index's arrays as
        `<class>.<field>`.
    """
    neighbours = np.ascontiguousarray(find_smote_neighbours(minority, max_k))
    parents = normalize(minority)
    edge_cosines = [np.einsum("ij,ij->i", parents, parents[column]) for column in neighbours.T]
    graph = {"neighbours": neighbours, "edge_cosines": np.stack(edge_cosines, axis=1)}
    for name, rows in indexed.items():
        index = EdgeIndex.build(parents, neighbours, normalize(rows), top_m, device)
        graph |= {f"{name}.{field}": values for field, values in vars(index).items()}
    return graph
