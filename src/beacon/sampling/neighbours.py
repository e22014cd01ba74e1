"""Exact cosine nearest neighbours of points that interpolate two known rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from beacon.config.threads import get_thread_pools, map_in_threads

LIST_LENGTH = 32
BLOCK_CELLS = 2**22
MIN_ROWS_FOR_THREADS = 256
MASKED_COSINE = -4.0  # below any cosine, also after interpolation


def find_smote_neighbours(rows: np.ndarray, k: int) -> np.ndarray:
    """Return the indices of the `k` Euclidean nearest neighbours of each of `rows`.

    The shape is [rows, k]. A row is not its own neighbour, as in imbalanced-learn.
    """
    search = NearestNeighbors(n_neighbors=k + 1).fit(rows)
    threads = 1 if len(rows) < MIN_ROWS_FOR_THREADS else None
    with get_thread_pools().limit(limits=threads, user_api="openmp"):
        return search.kneighbors(rows, return_distance=False)[:, 1:]


def split_queries(queries: np.ndarray, reference: np.ndarray) -> list[slice]:
    """Return slices of `queries` that bound the size of the cosine matrix with `reference`."""
    return list(gen_batches(len(queries), max(256, BLOCK_CELLS // len(reference))))


def select_largest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the `count` largest of each row of `values`, ascending. Reorders `values`."""
    values.partition(values.shape[1] - count, axis=1)
    return np.sort(values[:, -count:], axis=1)


def _to_device(rows: np.ndarray, device: str | None) -> Any:
    if device is None:
        return rows
    import torch

    return torch.from_numpy(rows).to(device)


def _to_numpy(values: Any) -> Any:
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


def _find_top_columns(values: Any, count: int) -> Any:
    if isinstance(values, np.ndarray):
        return np.argpartition(values, -count, axis=1)[:, -count:]
    return _to_numpy(values.topk(count, dim=1).indices)


@dataclass(frozen=True)
class EdgeIndex:
    """For each edge (a, b) of the SMOTE graph, the reference rows near a or near b.

    A synthetic point's direction is x·a + y·b for unit a, b and x, y ≥ 0, so its cosine to
    any row is the same linear combination of the parents' cosines. For a row in neither
    parent's list it is at most x·floor[a] + y·floor[b], which proves most lookups exact.
    """

    candidates: np.ndarray  # [parents, k, 2 * list length]: reference rows
    from_base: np.ndarray  # same shape: their cosines to a
    from_partner: np.ndarray  # same shape: their cosines to b
    floor: np.ndarray  # [parents]: no row outside the parent's list has a higher cosine

    @classmethod
    def build(
        cls,
        parents: np.ndarray,
        neighbours: np.ndarray,
        reference: np.ndarray,
        top_m: int,
        device: str | None = None,
    ) -> EdgeIndex:
        """Return the index of all edges.

        Args:
            parents: Unit vectors of the minority rows, of shape [parents, width].
            neighbours: Each parent's partners, of shape [parents, k].
            reference: The unit vectors to search, of shape [reference rows, width].
            top_m: The number of nearest rows that a lookup averages.
            device: A PyTorch device for computing and searching the cosines. None uses NumPy.
        """
        queries, transposed = _to_device(parents, device), _to_device(reference, device).T
        length = min(max(LIST_LENGTH, 2 * top_m), len(reference))
        lists = np.empty((len(parents), length), dtype=np.int32)
        list_cosines = np.empty(lists.shape, dtype=parents.dtype)

        def list_nearest(block: slice) -> None:
            cosines = queries[block] @ transposed
            lists[block] = _find_top_columns(cosines, length)
            list_cosines[block] = _to_numpy(cosines[np.arange(len(cosines))[:, None], lists[block]])

        map_in_threads(list_nearest, split_queries(parents, reference))
        shape = (*neighbours.shape, 2 * length)
        candidates = np.empty(shape, dtype=np.int32)
        from_base, from_partner = (np.empty(shape, parents.dtype) for _ in range(2))
        candidates[..., :length], candidates[..., length:] = lists[:, None], lists[neighbours]
        from_base[..., :length] = list_cosines[:, None]
        from_partner[..., length:] = list_cosines[neighbours]

        def fill_cross_cosines(block: slice) -> None:
            """A second matrix product is faster than gathering whole vectors."""
            cosines = queries[block] @ transposed
            bases, columns = np.nonzero((neighbours >= block.start) & (neighbours < block.stop))
            partners = neighbours[bases, columns] - block.start
            partner_cosines = cosines[partners[:, None], lists[bases]]
            from_partner[bases, columns, :length] = _to_numpy(partner_cosines)
            local = np.arange(len(cosines))[:, None]
            cosines[local, lists[block]] = MASKED_COSINE  # already in the base's list
            partner_lists = candidates[block, :, length:]
            from_base[block, :, length:] = _to_numpy(cosines[local[..., None], partner_lists])

        map_in_threads(fill_cross_cosines, split_queries(parents, reference))
        from_partner[from_base == MASKED_COSINE] = MASKED_COSINE

        is_exhaustive = length == len(reference)
        floor = np.full_like(list_cosines[:, 0], -1) if is_exhaustive else list_cosines.min(axis=1)
        return cls(candidates, from_base, from_partner, floor)

    def look_up(
        self, base: np.ndarray, column: np.ndarray, partner: np.ndarray, mix: np.ndarray, top_m: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Find the nearest reference rows of synthetic points.

        Args:
            base: Each point's first parent, of shape [points].
            column: The index of its edge among the neighbours of `base`.
            partner: Its second parent.
            mix: The coefficients x and y, of shape [2, points].
            top_m: The number of nearest rows to average.

        Returns:
            The mean top-m cosine, the nearest row and whether both are provably exact, each of
            shape [points].
        """
        x, y = mix
        cosines = self.from_base[base, column] * x[:, None]
        cosines += self.from_partner[base, column] * y[:, None]
        nearest = self.candidates[base, column, cosines.argmax(axis=1)]
        top = select_largest(cosines, top_m)
        is_exact = (top[:, 0] >= x * self.floor[base] + y * self.floor[partner]) & (x + y > 0)
        return top.mean(axis=1), nearest, is_exact
