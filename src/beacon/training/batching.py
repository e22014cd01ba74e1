"""Token storage, and batches that hold no padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

# A bucket holds the statements with at least this fraction of its longest one's length.
MIN_BUCKET_LENGTH_RATIO = 0.7
# The CPU compiles its kernels anew for each shape, so a few filler tokens make shapes recur.
TOKEN_MULTIPLE = 32
# Each shape needs its own CUDA graph, so an accelerator's shapes are rounded up further.
ACCELERATOR_TOKEN_MULTIPLE = 256
ACCELERATOR_LENGTH_MULTIPLE = 32


@dataclass(frozen=True)
class Tokens:
    """The concatenated token ids of many statements."""

    ids: np.ndarray  # [total]
    starts: np.ndarray  # [statements]
    lengths: np.ndarray  # [statements]
    truncated: np.ndarray  # [statements]

    @classmethod
    def join(cls, chunks: Sequence[Tokens]) -> Tokens:
        """Return the concatenation of `chunks`."""
        lengths = np.concatenate([chunk.lengths for chunk in chunks])
        return cls(
            np.concatenate([chunk.ids for chunk in chunks]),
            np.cumsum(lengths) - lengths,
            lengths,
            np.concatenate([chunk.truncated for chunk in chunks]),
        )

    @classmethod
    def from_lists(cls, ids: Sequence[Sequence[int]], truncated: Sequence[bool]) -> Tokens:
        """Build an instance from each statement's token `ids` and its `truncated` flag."""
        lengths = np.array([len(row) for row in ids], dtype=np.int64)
        flat = np.fromiter(chain.from_iterable(ids), dtype=np.int32)
        return cls(flat, np.cumsum(lengths) - lengths, lengths, np.array(truncated, dtype=bool))

    def __len__(self) -> int:
        return len(self.lengths)


class BatchShape(NamedTuple):
    """The sizes that determine every tensor shape of a `Batch`."""

    token_count: int  # including filler tokens
    buckets: tuple[tuple[int, int], ...]  # (statement count, padded length), longest first


class DeviceTokens:
    """`Tokens` copied to a device once, so that building a batch transfers no token.

    Args:
        tokens: The tokenized statements.
        device: The device on which batches are built.
    """

    def __init__(self, tokens: Tokens, device: torch.device) -> None:
        self.device = device
        self.ids, self.starts, self.lengths = (
            torch.from_numpy(values).to(device)
            for values in (tokens.ids, tokens.starts, tokens.lengths)
        )
        self._host_lengths = tokens.lengths
        self._max_length = int(tokens.lengths.max())

    def get_shape(self, rows: np.ndarray) -> BatchShape:
        """Return the shape of the batch of the statement indices `rows`, computed on the host."""
        lengths = self._host_lengths[rows]
        if self.device.type == "cpu":
            buckets = tuple(_split_into_buckets(np.sort(lengths)[::-1]))
            return BatchShape(_round_up(lengths.sum(), TOKEN_MULTIPLE), buckets)
        # One bucket: another kernel launch costs more than the padding that it saves.
        length = min(_round_up(lengths.max(), ACCELERATOR_LENGTH_MULTIPLE), self._max_length)
        token_count = _round_up(lengths.sum(), ACCELERATOR_TOKEN_MULTIPLE)
        return BatchShape(token_count, ((len(rows), length),))

    def build_batch(self, rows: np.ndarray) -> Batch:
        """Return the batch of the statement indices `rows`, which are copied to the device."""
        return Batch(self, torch.from_numpy(rows).to(self.device), self.get_shape(rows))


class Batch:
    """Statements laid end to end, longest first.

    Linear layers run on the real tokens alone. Attention and the LSTM need rectangles, so
    they see buckets of statements of about one length, through `pad` and `unpad`.
    Construction reads no tensor value on the host, so a CUDA graph can capture it.

    Args:
        tokens: All statements.
        rows: The indices of this batch's statements, on the device of `tokens`.
        shape: The result of `tokens.get_shape` for those indices.
    """

    def __init__(self, tokens: DeviceTokens, rows: torch.Tensor, shape: BatchShape) -> None:
        self.lengths, order = tokens.lengths[rows].sort(descending=True, stable=True)
        ends = self.lengths.cumsum(0)
        self.starts = ends - self.lengths  # [statements]
        # Filler tokens repeat the last one. No bucket reads them, so they change nothing.
        indices = torch.arange(shape.token_count, device=rows.device).minimum(ends[-1] - 1)
        statements = torch.searchsorted(ends, indices, right=True)  # [tokens]
        self.positions = indices - self.starts[statements]  # [tokens]
        self.ids = tokens.ids[tokens.starts[rows[order]][statements] + self.positions].long()

        self.masks = []  # per bucket: [statements, length]
        forward, backward, padded_lengths = [], [], []
        sizes = [size for size, _ in shape.buckets]
        for (size, length), starts, last in zip(
            shape.buckets,
            self.starts[:, None].split(sizes),
            (self.lengths[:, None] - 1).split(sizes),
            strict=True,
        ):
            steps = torch.arange(length, device=rows.device)
            clamped_steps = steps.minimum(last)  # padding repeats a real token, and is masked
            self.masks.append(steps <= last)
            forward.append((starts + clamped_steps).ravel())
            backward.append((starts + last - clamped_steps).ravel())
            padded_lengths.append(rows.new_full((size,), length))
        self._forward, self._backward = torch.cat(forward), torch.cat(backward)
        widths = torch.cat(padded_lengths)
        self._unpadded_indices = (widths.cumsum(0) - widths)[statements] + self.positions
        self._inverse_order = order.argsort()

    def pad(self, values: torch.Tensor, reverse: bool = False) -> list[torch.Tensor]:
        """Gather `values` [tokens, ...] into right-padded buckets [statements, length, ...].

        With `reverse`, each statement's tokens are in reverse order.
        """
        gathered = values.index_select(0, self._backward if reverse else self._forward)
        pieces = gathered.split([mask.numel() for mask in self.masks])
        return [p.unflatten(0, m.shape) for p, m in zip(pieces, self.masks, strict=True)]

    def unpad(self, buckets: Sequence[torch.Tensor]) -> torch.Tensor:
        """Return the tokens [tokens, ...] of `buckets`: the inverse of `pad`."""
        return torch.cat([bucket.flatten(0, 1) for bucket in buckets]).index_select(
            0, self._unpadded_indices
        )

    def restore_order(self, per_statement: torch.Tensor) -> torch.Tensor:
        """Return `per_statement` [statements, ...] in the order of the constructor's `rows`."""
        return per_statement.index_select(0, self._inverse_order)


def _split_into_buckets(descending: np.ndarray) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(descending):
        stop = int(np.count_nonzero(descending >= MIN_BUCKET_LENGTH_RATIO * descending[start]))
        yield stop - start, int(descending[start])
        start = stop


def _round_up(value: int, multiple: int) -> int:
    return int(value + -value % multiple)


def batch_by_length(tokens: Tokens, token_budget: int) -> list[np.ndarray]:
    """Split the row indices of `tokens`, longest first, into batches of about `token_budget`."""
    order = np.argsort(-tokens.lengths, kind="stable")
    batch_of_row = np.cumsum(tokens.lengths[order]) // token_budget
    return np.split(order, np.flatnonzero(np.diff(batch_of_row)) + 1)
