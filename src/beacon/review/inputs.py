"""The rows of the files under review. Splitting many trials is slow, so large inputs are cached."""

from collections.abc import Callable, Iterable, Sequence
from itertools import batched
from pathlib import Path

import pandas as pd

from beacon.readers import Row, add_criteria_columns, expand_paths
from beacon.review.cache import load_or_compute
from beacon.storage.hashing import hash_file

MIN_CACHED_BYTES = 1_000_000
BLOCK_SIZE = 20_000


def load_criteria(
    files: Sequence[str], options: object, read: Callable[[], Iterable[Row]]
) -> pd.DataFrame:
    """Read the criteria of a review, or load them from the cache.

    Args:
        files: The input paths, whose content is part of the cache key. "-" is standard input.
        options: The JSON-serializable reader options, which are the rest of the key.
        read: Yields the rows. It is not called on a cache hit.

    Returns:
        A row per statement, with text in every column.
    """

    def read_table() -> pd.DataFrame:
        blocks = batched(map(add_criteria_columns, read()), BLOCK_SIZE, strict=False)
        tables = (pd.DataFrame(list(block), dtype=object).astype(str) for block in blocks)
        return pd.concat(tables, ignore_index=True)

    paths = [] if "-" in files else [path for name in files for path in expand_paths(name)]
    # A pipe can be read only once, so it cannot be hashed.
    if not all(map(Path.is_file, paths)) or sum(p.stat().st_size for p in paths) < MIN_CACHED_BYTES:
        return read_table()
    key = [[(str(path), hash_file(path)) for path in paths], options]
    return load_or_compute("rows", key, read_table, pd.DataFrame.to_parquet, pd.read_parquet)
