"""Readers for Parquet files and pandas DataFrames."""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

from beacon.readers.options import ReaderOptions, Row
from beacon.readers.tables import Table

if TYPE_CHECKING:
    import pandas as pd

_FRAME_BATCH_SIZE = 10_000


def read_frame(frame: pd.DataFrame, options: ReaderOptions) -> Iterator[Row]:
    """Yield the rows of `frame`, read with `options`. A named index counts as a column.

    Raises:
        BeaconError: If `frame` has no text or criteria column, or a row cannot be read.
    """
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    table = Table(list(map(str, frame.columns)), options, "row")
    return table.read_rows(enumerate(_iter_frame_cells(frame)))


def read_parquet(stream: IO[bytes], options: ReaderOptions) -> Iterator[Row]:
    """Yield the rows of the Parquet file in `stream`, read with `options`.

    Raises:
        BeaconError: If the file is damaged, or has no text or criteria column.
    """
    rows = _iter_parquet_cells(stream, options)
    return Table(next(rows), options, "row").read_rows(enumerate(rows, 1))


def _iter_frame_cells(frame: pd.DataFrame) -> Iterator[list[Any]]:
    import numpy as np

    for start in range(0, len(frame), _FRAME_BATCH_SIZE):
        batch = frame.iloc[start : start + _FRAME_BATCH_SIZE].astype(object)
        for cells in batch.where(batch.notna(), None).to_numpy().tolist():
            yield [list(cell) if isinstance(cell, np.ndarray | tuple) else cell for cell in cells]


def _iter_parquet_cells(stream: IO[bytes], options: ReaderOptions) -> Iterator[list[Any]]:
    """Yield the header, then the cells of each row."""
    from pyarrow.parquet import ParquetFile

    with options.translate_errors("Parquet file"):
        file = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        yield file.schema_arrow.names
        for batch in file.iter_batches(batch_size=1024, use_threads=False):
            yield from map(list, zip(*(column.to_pylist() for column in batch), strict=True))
