"""A linear SVM that is refitted after each answer."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.svm import LinearSVC

from beacon.review.about import QuestionPhrases
from beacon.review.embeddings import EmbeddingCache
from beacon.review.encoder import ReviewEncoder
from beacon.review.features import LEXICAL_WIDTH, FeatureRows, Features, LinearModel
from beacon.review.pool import Statement

SVM_C = 0.35
CLASS_WEIGHT_RATIO = 3.0  # the total weight of positives over that of negatives
# Random unlabelled statements are nearly all negative, so they serve as low-confidence negatives.
SAMPLE_SIZE, SAMPLE_WEIGHT = 100, 0.4
BOOST_STRENGTH = 0.5
RECENT_LABEL_COUNT, MAX_OLDER_LABELS = 100, 400  # per class, in an interactive fit


def compute_score(margins: np.ndarray) -> np.ndarray:
    """Map `margins` to scores between 0 and 1. A score from 0.5 predicts a positive."""
    return expit(4.0 * margins.astype(float))


class Learner:
    """Builds training sets, and caches the features of their statements.

    Args:
        about: The question's phrases.
        encoder: The source of embeddings, or None for lexical features only.
        wait: Whether to block on the encoder and train on all labels. Otherwise the encoder runs in
            the background, and the labels are subsampled to keep each fit fast.
    """

    def __init__(self, about: QuestionPhrases, encoder: ReviewEncoder | None, wait: bool) -> None:
        self.about = about
        self.encoder = encoder
        self._is_blocking = wait
        self.context = EmbeddingCache(encoder, wait) if encoder else None
        self._row_cache: dict[Statement, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def get_features(self, statements: Sequence[Statement]) -> Features:
        """Return the features of `statements`."""
        matches = [self.about.matches_text(text) for _, text in statements]
        return Features.from_statements(statements, matches, self.encoder)

    def close(self) -> None:
        """Stop background encoding."""
        if self.context:
            self.context.close()

    def build_training_inputs(
        self, labels: Mapping[Statement, bool], sample: Sequence[Statement]
    ) -> TrainingInputs | None:
        """Build a training set, in which the question's phrases weigh as much as one positive.

        Args:
            labels: Whether each labelled statement is positive, oldest first.
            sample: Unlabelled statements, used as low-confidence negatives.

        Returns:
            The training set, or None if it would lack one of the two classes.
        """
        examples = self.about.examples
        counts = dict.fromkeys(labels, 1.0) if self._is_blocking else _subsample_labels(labels)
        statements = [*counts, *examples, *sample]
        targets = np.array(
            [*map(labels.get, counts), *[True] * len(examples), *[False] * len(sample)]
        )
        if targets.all() or not targets.any():
            return None
        example_weights = [1 / len(examples) for _ in examples]
        weights = np.array([*counts.values()] + example_weights + [SAMPLE_WEIGHT] * len(sample))
        return TrainingInputs(statements, self._get_rows(statements), targets, weights)

    def _get_rows(self, statements: list[Statement]) -> FeatureRows:
        if missing := [statement for statement in statements if statement not in self._row_cache]:
            lexical, dense = self.get_features(missing).select_rows(range(len(missing)))
            for index, statement in enumerate(missing):
                row = slice(*lexical.indptr[index : index + 2])
                self._row_cache[statement] = lexical.data[row], lexical.indices[row], dense[index]
        values, columns, vectors = zip(*map(self._row_cache.__getitem__, statements), strict=True)
        indptr = np.cumsum([0, *map(len, values)], dtype=np.int32)
        content = (np.concatenate(values), np.concatenate(columns), indptr)
        lexical = sparse.csr_array(content, shape=(len(statements), LEXICAL_WIDTH))
        return FeatureRows(lexical, np.array(vectors))


def _subsample_labels(labels: Mapping[Statement, bool]) -> dict[Statement, float]:
    """Return each class's recent labels and a sample of the rest, with their sampling weights."""
    counts: dict[Statement, float] = {}
    for target in (True, False):
        members = [statement for statement, label in labels.items() if label == target]
        older = members[:-RECENT_LABEL_COUNT]
        kept = np.random.default_rng(len(labels)).permutation(len(older))[:MAX_OLDER_LABELS]
        counts |= {older[index]: len(older) / len(kept) for index in kept}
        counts |= dict.fromkeys(members[-RECENT_LABEL_COUNT:], 1.0)
    return counts


class TrainingInputs:
    """A training set, which can be fitted with or without contextual embeddings.

    Args:
        statements: The training statements.
        rows: Their features.
        targets: Whether each is positive, as a boolean array.
        weights: Their sample weights, before class balancing.
    """

    def __init__(
        self,
        statements: list[Statement],
        rows: FeatureRows,
        targets: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        self.texts = [text for _, text in statements]
        self._targets = targets
        self._dense = rows.dense
        self._weights = weights.copy()
        negative_total = weights[~targets].sum()
        self._weights[targets] *= CLASS_WEIGHT_RATIO * negative_total / weights[targets].sum()
        self._weights *= len(weights) / self._weights.sum()

        lexical = rows.lexical
        self._columns = np.flatnonzero(np.bincount(lexical.indices, minlength=LEXICAL_WIDTH))
        compact_index = np.zeros(LEXICAL_WIDTH, np.int32)
        compact_index[self._columns] = np.arange(len(self._columns))
        indices = compact_index[lexical.indices]
        # Boost features of many positives and few negatives, so that one distinctive word decides.
        positives, lengths = targets * weights, np.diff(lexical.indptr)
        positive_rate = np.bincount(indices, np.repeat(positives, lengths)) / (positives.sum() + 5)
        negative_rate = (np.bincount(indices, np.repeat(~targets, lengths)) + 1) / (~targets).sum()
        self._boost = 1 + BOOST_STRENGTH * np.log1p(positive_rate / negative_rate) * np.sqrt(
            positive_rate
        )
        content = (lexical.data * self._boost[indices], indices, lexical.indptr)
        self._lexical = sparse.csr_array(content, shape=(len(statements), len(self._columns)))

    def fit(self, context: np.ndarray | None = None) -> LinearModel:
        """Fit the SVM.

        Args:
            context: The contextual embeddings of `texts`, or None to fit without them.

        Returns:
            The fitted weights.
        """
        dense = self._dense if context is None else np.hstack([self._dense, context])
        rows, width = dense.shape
        columns = np.tile(np.arange(width, dtype=np.int32), rows)
        indptr = np.arange(rows + 1, dtype=np.int32) * np.int32(width)
        as_sparse = sparse.csr_array((dense.ravel(), columns, indptr), shape=dense.shape)
        svm = LinearSVC(C=SVM_C, dual=False, tol=0.01, intercept_scaling=3)
        svm.fit(sparse.hstack([self._lexical, as_sparse], "csr"), self._targets, self._weights)
        lexical_weights, dense_weights = np.split(svm.coef_[0], [len(self._columns)])
        lexical = np.zeros(LEXICAL_WIDTH, np.float32)
        lexical[self._columns] = lexical_weights * self._boost
        return LinearModel(lexical, dense_weights.astype(np.float32), float(svm.intercept_[0]))
