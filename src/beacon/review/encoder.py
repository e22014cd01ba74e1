"""The pretrained encoder: its static token embeddings, and contextual statement embeddings."""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from beacon.errors import BeaconError
from beacon.review.cache import get_cache_directory
from beacon.training.hub import hash_encoder, locate_encoder

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 128
KEYS_PER_QUERY = 500


def resolve_encoder_name(encoder: str | Path | None) -> str:
    """Return `encoder` as stored: a hub name, an absolute directory, or "" for None."""
    return str(Path(encoder).resolve() if encoder and Path(encoder).is_dir() else encoder or "")


class ReviewEncoder:
    """A BERT-like encoder with a disk cache. PyTorch is imported only on a cache miss.

    Args:
        name: A hub name or a directory.

    Attributes:
        identity: A hash of the encoder's files.
        token_embeddings: The input embeddings, of shape (tokens, width).
        width: The number of dimensions of an embedding.

    Raises:
        BeaconError: If the encoder cannot be found, or lacks a usable tokenizer or weights.
    """

    def __init__(self, name: str) -> None:
        try:
            self.directory = locate_encoder(name)
        except BeaconError as error:
            raise BeaconError(
                f"{str(error).splitlines()[0]}\nCheck the name and the connection, give a "
                "directory with --encoder, or use lexical features only with --encoder none."
            ) from error
        self.identity = hash_encoder(self.directory)
        try:
            self._tokenizer = Tokenizer.from_file(str(self.directory / "tokenizer.json"))
            with safe_open(self.directory / "model.safetensors", "np") as weights:
                names = weights.keys()
                (key,) = (key for key in names if key.endswith("word_embeddings.weight"))
                self.token_embeddings = weights.get_tensor(key).astype(np.float32, copy=False)
        except Exception as error:  # tokenizers raises a bare Exception
            raise BeaconError(
                f"A review cannot use the encoder {name} ({error}). It needs a BERT-like model "
                f"with tokenizer.json and model.safetensors, such as {DEFAULT_ENCODER}."
            ) from error
        self._tokenizer.no_padding()
        self.width = self.token_embeddings.shape[1]
        self._worker: subprocess.Popen[bytes] | None = None

    def tokenize_words(self, words: list[str]) -> list[list[int]]:
        """Return the token ids of each of `words`, without special tokens."""
        return [self._tokenizer.encode(word, add_special_tokens=False).ids for word in words]

    def encode_texts(self, texts: Sequence[str], in_subprocess: bool = False) -> np.ndarray:
        """Compute mean-pooled embeddings, or load them from the disk cache.

        Args:
            texts: The texts to encode.
            in_subprocess: Whether to encode in a subprocess, which keeps this process responsive.

        Returns:
            Unit vectors, of shape (len(texts), width).

        Raises:
            OSError, ValueError: If the subprocess has exited.
        """
        vectors = self._load_cached_vectors(texts)
        if missing := [text for text in dict.fromkeys(texts) if text not in vectors]:
            encode = self._encode_in_subprocess if in_subprocess else self._encode_in_process
            vectors.update(zip(missing, encode(missing), strict=True))
            rows = [(self._hash_text(text), vectors[text].tobytes()) for text in missing]
            with suppress(OSError, sqlite3.Error), closing(self._open_cache()) as cache, cache:
                cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, self.width)

    def _load_cached_vectors(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        vectors = {}
        with suppress(OSError, sqlite3.Error), closing(self._open_cache()) as cache:
            for batch in batched(texts, KEYS_PER_QUERY, strict=False):
                keys = {self._hash_text(text): text for text in batch}
                query = f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
                for key, vector in cache.execute(query, list(keys)):
                    vectors[keys[key]] = np.frombuffer(vector, np.float16)
        return vectors

    def close(self) -> None:
        """Kill the subprocess, if one was started."""
        if self._worker:
            self._worker.kill()
            self._worker.wait()

    def _hash_text(self, text: str) -> bytes:
        return hashlib.sha256(text.encode(errors="replace")).digest()[:16]

    def _open_cache(self) -> sqlite3.Connection:
        get_cache_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        cache = sqlite3.connect(get_cache_directory() / f"{self.identity}-{MAX_TOKENS}.vectors")
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        return cache

    @cached_property
    def _network(self) -> Any:
        from beacon.training.encoder import Encoder
        from beacon.training.networks import Network, Pooling

        return Network(Encoder.load(str(self.directory), MAX_TOKENS), Pooling("mean"))

    def _encode_in_process(self, texts: list[str]) -> np.ndarray:
        from beacon.training.prediction import predict_outputs

        title = "Encoding the statements" if len(texts) > 2000 else None
        tokens = self._network.encoder.tokenize(texts)
        vectors = predict_outputs(self._network, tokens, "full", title)
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)

    def _encode_in_subprocess(self, texts: list[str]) -> np.ndarray:
        if not self._worker:
            # Unlike a pool worker, it exits at EOF on stdin if this process is killed.
            program = f"from {__name__} import serve_vectors; serve_vectors()"
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-c", program, str(self.directory)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // 2))},
                start_new_session=True,  # only the parent receives Ctrl-C
            )
        assert self._worker.stdin and self._worker.stdout
        self._worker.stdin.write(f"{json.dumps(texts)}\n".encode())
        self._worker.stdin.flush()
        vectors = self._worker.stdout.read(2 * self.width * len(texts))
        return np.frombuffer(vectors, np.float16).reshape(len(texts), self.width)


def serve_vectors() -> None:
    """Run the subprocess: read a JSON list of texts per line, and write float16 vectors."""
    if hasattr(os, "nice"):
        os.nice(10)
    encoder = ReviewEncoder(sys.argv[1])
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as vectors:
        for line in sys.stdin:
            vectors.write(encoder._encode_in_process(json.loads(line)).tobytes())
            vectors.flush()
