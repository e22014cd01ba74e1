"""The learner's features. Those of a statement do not depend on the other statements.

Character n-grams and static embeddings are sums over a statement's words. So they are stored once
per distinct word, and a linear model scores the words first and the statements from those.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count, product
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy import sparse

from beacon.criteria.marks import split_marker
from beacon.review.encoder import ReviewEncoder
from beacon.review.pool import SECTIONS, Statement

WORD_PATTERN = re.compile(r"[^\W\d_\u3400-\u9fff]{1,40}|\d{1,12}|[<>=%\u3400-\u9fff]")
HASH_BUCKETS = 1 << 19  # columns for character n-grams, and as many for word bigrams
FLAG_OFFSET = 2 * HASH_BUCKETS  # then one column for each section, and one for a phrase match
LEXICAL_WIDTH = FLAG_OFFSET + len(SECTIONS) + 1
# The squared norm of each block of features.
NGRAM_WEIGHT, BIGRAM_WEIGHT = 0.3, 0.09
STATIC_WEIGHT, CONTEXT_WEIGHT = 0.3, 0.36
SECTION_WEIGHT, MATCH_WEIGHT = 0.1, 0.1
BLOCK_SIZE = 8192
_SECTION_INDICES = {section: index for index, section in enumerate((*SECTIONS, ""))}
_MATRICES = ("counts", "ngrams", "tokens", "direct")
_NO_EMBEDDINGS = np.zeros((1, 0), np.float32)
_CSR_FIELDS = ("data", "indices", "indptr", "shape")


class FeatureRows(NamedTuple):
    """The materialized features of a few statements."""

    lexical: sparse.csr_array  # [rows, LEXICAL_WIDTH]
    dense: np.ndarray  # [rows, encoder width]: static embeddings


class LinearModel(NamedTuple):
    """Weights for `FeatureRows`. If fitted with contextual embeddings, `dense` has two halves."""

    lexical: np.ndarray
    dense: np.ndarray
    bias: float

    @property
    def context_weights(self) -> np.ndarray:
        """The second half of `dense`, which applies to contextual embeddings."""
        return self.dense[len(self.dense) // 2 :]


def strip_list_mark(text: str) -> str:
    """Return `text` without a leading bullet or number, unless nothing else would remain."""
    return split_marker(text)[1] or text


class Features(NamedTuple):
    """The features of many statements, factorized by word."""

    counts: sparse.csr_array  # [statements, words]
    ngrams: sparse.csr_array  # [words, LEXICAL_WIDTH]
    tokens: sparse.csr_array  # [words, tokens]
    direct: sparse.csr_array  # [statements, LEXICAL_WIDTH]: word bigrams and flags
    scales: np.ndarray  # [statements, 2]: row factors of the n-gram and static blocks
    embeddings: np.ndarray  # [tokens, width]

    @classmethod
    def from_statements(
        cls, statements: Sequence[Statement], matches: Sequence[bool], encoder: ReviewEncoder | None
    ) -> Features:
        """Extract features.

        Args:
            statements: The statements, one per row.
            matches: Whether each statement contains one of the question's phrases.
            encoder: The source of static embeddings, or None for lexical features only.

        Returns:
            The features of `statements`.
        """
        word_indices: dict[str, int] = defaultdict(count().__next__)
        tokenized = (WORD_PATTERN.findall(strip_list_mark(text).lower()) for _, text in statements)
        sequence = _build_indicators([word_indices[w] for w in row] for row in tokenized)
        words = list(word_indices)
        sequence.resize(len(statements), len(words))
        sections = np.array([_SECTION_INDICES[section] for section, _ in statements], np.int32)
        direct = _build_direct_features(sequence, words, sections, matches)
        counts = sequence
        counts.sum_duplicates()
        counts.data = 1 + np.log(counts.data)

        ngrams = _build_indicators(map(_hash_ngrams, words), LEXICAL_WIDTH)
        ngrams = _scale_rows(ngrams, _compute_row_scales(ngrams, 1.0))
        embeddings = encoder.token_embeddings if encoder else _NO_EMBEDDINGS
        token_ids = encoder.tokenize_words(words) if encoder else [[] for _ in words]
        tokens = _build_indicators(token_ids, len(embeddings))
        vectors = tokens @ embeddings
        unit = _compute_row_scales(vectors, 1.0)
        vectors *= unit[:, None]
        scales = np.zeros((len(statements), 2), np.float32)
        for start in range(0, len(statements), BLOCK_SIZE):
            block = slice(start, start + BLOCK_SIZE)
            scales[block, 0] = _compute_row_scales(counts[block] @ ngrams, NGRAM_WEIGHT)
            scales[block, 1] = _compute_row_scales(counts[block] @ vectors, STATIC_WEIGHT)
        return cls(counts, ngrams, _scale_rows(tokens, unit), direct, scales, embeddings)

    def select_rows(self, indices: Sequence[int] | np.ndarray) -> FeatureRows:
        """Return the materialized features of the statements at `indices`."""
        indices = np.asarray(indices, dtype=int)
        counts, scales = self.counts[indices], self.scales[indices]
        lexical = _scale_rows(counts, scales[:, 0]) @ self.ngrams
        static = (_scale_rows(counts, scales[:, 1]) @ self.tokens) @ self.embeddings
        return FeatureRows(lexical + self.direct[indices], static)

    def compute_margins(self, model: LinearModel, indices: np.ndarray | None = None) -> np.ndarray:
        """Compute margins, without the term for contextual embeddings.

        Args:
            model: The fitted weights.
            indices: The statements to score, or None for all.

        Returns:
            One margin per scored statement.
        """
        counts, direct, scales = self.counts, self.direct, self.scales
        if indices is not None:
            counts, direct, scales = counts[indices], direct[indices], scales[indices]
        static = self.tokens @ (self.embeddings @ model.dense[: self.embeddings.shape[1]])
        ngram_term = counts @ (self.ngrams @ model.lexical) * scales[:, 0]
        return ngram_term + counts @ static * scales[:, 1] + direct @ model.lexical + model.bias

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the features as named arrays for safetensors, without `embeddings`."""
        return {"scales": self.scales} | {
            f"{name}.{field}": np.asarray(getattr(getattr(self, name), field))
            for name, field in product(_MATRICES, _CSR_FIELDS)
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], encoder: ReviewEncoder | None) -> Features:
        """Return the features that `to_arrays` stored in `arrays`, for the same `encoder`."""
        matrices = {}
        for name in _MATRICES:
            *content, shape = (arrays[f"{name}.{field}"] for field in _CSR_FIELDS)
            matrices[name] = sparse.csr_array(tuple(content), shape=tuple(shape))
        embeddings = encoder.token_embeddings if encoder else _NO_EMBEDDINGS
        return cls(**matrices, scales=arrays["scales"], embeddings=embeddings)


def _build_indicators(rows: Iterable[Sequence[int]], width: int = 2**31 - 1) -> sparse.csr_array:
    """Return a matrix with a 1 at each listed column, keeping their order and duplicates."""
    indices, indptr = array("i"), array("i", [0])
    for row in rows:
        indices.extend(row)
        indptr.append(len(indices))
    content = (np.ones(len(indices), np.float32), np.array(indices), np.array(indptr))
    return sparse.csr_array(content, shape=(len(indptr) - 1, width))


@lru_cache(20_000)
def _hash_ngrams(word: str) -> tuple[int, ...]:
    padded = f" {word} ".encode()
    grams = (padded[i : i + size] for size in (3, 4, 5) for i in range(len(padded) - size + 1))
    return tuple({crc32(gram) % HASH_BUCKETS for gram in grams})


def _build_direct_features(
    sequence: sparse.csr_array, words: list[str], sections: np.ndarray, matches: Sequence[bool]
) -> sparse.csr_array:
    """Return hashed bigrams and flags. A statement's first word is paired with its section."""
    hashes = np.array([crc32(b"0" if w.isdigit() else w.encode()) for w in words], np.uint32)
    second = hashes[sequence.indices]
    first = np.roll(second, 1)
    lengths = np.diff(sequence.indptr)
    first[sequence.indptr[:-1][lengths > 0]] = sections[lengths > 0]
    buckets = (first * np.uint32(2_654_435_761) + second) % HASH_BUCKETS
    columns = (HASH_BUCKETS + buckets).astype(np.int32)
    shape = (len(sections), LEXICAL_WIDTH)
    pairs = sparse.csr_array((sequence.data, columns, sequence.indptr), shape=shape)
    pairs = _scale_rows(pairs, np.sqrt(BIGRAM_WEIGHT / np.maximum(lengths, 1), dtype=np.float32))
    in_section = sections[:, None] == np.arange(len(SECTIONS))
    flags = np.column_stack([in_section * SECTION_WEIGHT, np.multiply(matches, MATCH_WEIGHT)])
    return sparse.hstack([pairs[:, :FLAG_OFFSET], sparse.csr_array(flags**0.5)], "csr", np.float32)


def _scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    data = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def _compute_row_scales(matrix: sparse.csr_array | np.ndarray, squared_norm: float) -> np.ndarray:
    """Return the factors that scale each row of `matrix` to `squared_norm`."""
    if isinstance(matrix, np.ndarray):
        squared_norms = np.einsum("ij,ij->i", matrix, matrix)
    else:
        squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
        squared_norms = squares.sum(axis=1)
    return np.sqrt(squared_norm / np.maximum(squared_norms, 1e-12), dtype=np.float32)
