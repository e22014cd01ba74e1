"""Rank a pool: static features for every statement, and contextual embeddings where available."""

from collections.abc import Iterable, Mapping

import numpy as np
from safetensors.numpy import load_file, save_file

from beacon.review.background import load_background
from beacon.review.cache import load_or_compute
from beacon.review.features import Features
from beacon.review.learner import SAMPLE_SIZE, Learner
from beacon.review.pool import Pool, Statement

MAX_SMALL_POOL_SIZE = 30_000  # a pool up to this size is encoded completely
SHORTLIST_SIZE = 3000  # the number of top-ranked statements to encode in a larger pool
MAX_STALE_FRACTION = 0.04  # the fraction of labels that may be newer than the shortlist
MIN_CACHED_POOL_SIZE = 10_000


class Ranker:
    """Scores every statement of a pool.

    Args:
        pool: The statements to rank.
        learner: Builds the training sets.
        seed: The seed of the random order and of the sample.
        use_cache: Whether to keep a large pool's features in the disk cache.
    """

    def __init__(self, pool: Pool, learner: Learner, seed: int, use_cache: bool) -> None:
        self._pool = pool
        self._learner = learner
        self._shuffled = np.random.default_rng(seed).permutation(len(pool))
        self._all_vectors: np.ndarray | None = None
        self._static_margins, self._label_count = np.empty(0), 0
        self._is_small = len(pool) <= MAX_SMALL_POOL_SIZE
        self._background: list[Statement] = []
        if len(pool) < SAMPLE_SIZE:
            with_sections = any(statement.section != "unknown" for statement in pool.statements)
            background = load_background(with_sections)
            self._background = [s for s in background if s not in pool.index_by_statement]
        if use_cache and len(pool) >= MIN_CACHED_POOL_SIZE:
            encoder = learner.encoder
            arrays = load_or_compute(
                "features",
                [pool.identity, learner.about.text, encoder and encoder.identity],
                lambda: learner.get_features(pool.statements).to_arrays(),
                save_file,
                load_file,
            )
            self._features = Features.from_arrays(arrays, encoder)
        else:
            self._features = learner.get_features(pool.statements)

    def sample_statements(
        self, labels: Mapping[Statement, bool], size: int = SAMPLE_SIZE
    ) -> list[Statement]:
        """Return up to `size` random statements that are not in `labels`, in a fixed order."""
        drawn = (self._pool.statements[n] for n in self._shuffled[: size + len(labels)])
        return [statement for statement in drawn if statement not in labels][:size]

    def compute_margins(
        self, labels: Mapping[Statement, bool], is_unanswered: np.ndarray
    ) -> np.ndarray:
        """Fit a model and score the pool.

        Args:
            labels: Whether each labelled statement is positive.
            is_unanswered: A mask of the statements that may still be offered.

        Returns:
            One margin per statement, which is above 0 for a predicted positive.
        """
        background = [statement for statement in self._background if statement not in labels]
        sample = background + self.sample_statements(labels)
        inputs = self._learner.build_training_inputs(labels, sample)
        if not inputs:  # only one class, so rank at random
            return -1 - np.argsort(self._shuffled) / len(self._pool)
        context = self._learner.context
        # Do not block on the encoder before the first positive, so that a review starts at once.
        if not context or (context.is_blocking and not any(labels.values())):
            return self._features.compute_margins(inputs.fit())
        if context.is_blocking and self._is_small and self._all_vectors is None:
            self._all_vectors = context.compute_vectors(self._get_texts(range(len(self._pool))))
        is_ready = all(text in context for text in inputs.texts)
        if self._all_vectors is not None and (is_ready or context.is_blocking):
            model = inputs.fit(context.compute_vectors(inputs.texts))
            return self._features.compute_margins(model) + self._all_vectors @ model.context_weights

        # Once the contextual model can be fitted, the static model only selects its shortlist.
        is_stale = abs(len(labels) - self._label_count) >= len(labels) * MAX_STALE_FRACTION
        if is_stale or not is_ready:
            self._static_margins = self._features.compute_margins(inputs.fit())
            self._label_count = len(labels)
        margins = self._static_margins.copy()
        depth = len(self._pool) if self._is_small else SHORTLIST_SIZE
        shortlist = find_top_indices(np.where(is_unanswered, margins, -np.inf), depth)
        texts = self._get_texts(shortlist.tolist())
        sampled = [text for _, text in self.sample_statements(labels, SAMPLE_SIZE + 20)]
        labelled = [text for _, text in labels]
        context.request_vectors([*inputs.texts, *sampled, *labelled, *texts])
        if is_ready or context.is_blocking:
            encoded = shortlist[[text in context for text in texts]]
            model = inputs.fit(context.get_vectors(inputs.texts))
            vectors = context.get_vectors(self._get_texts(encoded.tolist()))
            static_term = self._features.compute_margins(model, encoded)
            margins[encoded] = static_term + vectors @ model.context_weights
            if len(encoded) == len(self._pool):
                self._all_vectors = context.get_vectors(self._get_texts(range(len(self._pool))))
        return margins

    def _get_texts(self, indices: Iterable[int]) -> list[str]:
        return [self._pool.statements[index].text for index in indices]


def find_top_indices(values: np.ndarray, count: int) -> np.ndarray:
    """Return the indices of the `count` highest `values`, in descending order of value."""
    if count < len(values):
        indices = np.sort(np.argpartition(-values, count)[:count])
        return indices[np.argsort(-values[indices], kind="stable")]
    return np.argsort(-values, kind="stable")
