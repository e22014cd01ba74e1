"""Contextual embeddings of statements, computed synchronously or in the background."""

import logging
import threading
from collections.abc import Sequence

import numpy as np

from beacon.review.encoder import ReviewEncoder
from beacon.review.features import CONTEXT_WEIGHT, strip_list_mark

BATCH_SIZE = 64  # about half a second, after which the priorities may have changed
logger = logging.getLogger(__name__)


class EmbeddingCache:
    """In-memory embeddings by text. `text in cache` tests whether one is available.

    Args:
        encoder: Computes the embeddings.
        wait: Whether requests block. Otherwise a thread serves them through a subprocess.
    """

    def __init__(self, encoder: ReviewEncoder, wait: bool) -> None:
        self._encoder = encoder
        self.is_blocking = wait
        self._vectors: dict[str, np.ndarray] = {}
        self._pending: list[str] = []
        self._lock = threading.Lock()
        self._is_running = False
        self._is_stopped = False

    def __contains__(self, text: str) -> bool:
        return text in self._vectors

    def get_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Return the embeddings of `texts`, of shape (len(texts), encoder width).

        Raises:
            KeyError: If a text has not been encoded yet.
        """
        return np.array([self._vectors[text] for text in texts]).reshape(-1, self._encoder.width)

    def compute_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Request and return the embeddings of `texts`, which a blocking cache always has."""
        self.request_vectors(texts)
        return self.get_vectors(texts)

    def request_vectors(self, texts: Sequence[str]) -> None:
        """Encode the missing `texts` in order, replacing any pending background request."""
        missing = list(dict.fromkeys(text for text in texts if text not in self._vectors))
        if missing and self.is_blocking:
            self._encode_batch(missing)
        elif missing:
            with self._lock:
                self._pending = missing
                if not self._is_running and not self._is_stopped:
                    self._is_running = True
                    threading.Thread(target=self._encode_pending, daemon=True).start()

    def close(self) -> None:
        """Stop background encoding."""
        self._is_stopped = True
        self._encoder.close()

    def _encode_batch(self, texts: list[str]) -> None:
        stripped = list(map(strip_list_mark, texts))
        vectors = self._encoder.encode_texts(stripped, in_subprocess=not self.is_blocking)
        self._vectors.update(zip(texts, vectors * np.float32(CONTEXT_WEIGHT**0.5), strict=True))

    def _encode_pending(self) -> None:
        while True:
            with self._lock:
                batch, self._pending = self._pending[:BATCH_SIZE], self._pending[BATCH_SIZE:]
                if not batch or self._is_stopped:
                    self._is_running = False
                    return
            try:
                self._encode_batch(batch)
            except OSError, ValueError:
                if not self._is_stopped:
                    logger.warning(
                        "The encoder has stopped. The review continues without embeddings."
                    )
                self._is_stopped = True
