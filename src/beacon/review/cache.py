"""A cache of recomputable values in the user's cache directory. Deleting it costs only time."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path
from safetensors import SafetensorError

from beacon.errors import BeaconError
from beacon.storage.files import replace_atomically
from beacon.storage.hashing import hash_json

MAX_ENTRIES_PER_KIND = 4


def get_cache_directory() -> Path:
    """Return the directory of the review cache, which may not exist yet."""
    return user_cache_path("beacon", appauthor=False) / "review"


@cache
def _hash_installed_code() -> str:
    """Hash the sources' mtimes, since any edit may change how text is split or counted."""
    files = sorted(Path(__file__).parents[1].rglob("*"))
    return hash_json([file.stat().st_mtime_ns for file in files if file.suffix in (".py", ".yml")])


def load_or_compute[Value](
    kind: str,
    key: object,
    compute: Callable[[], Value],
    save: Callable[[Value, Path], object],
    load: Callable[[Path], Value],
) -> Value:
    """Load a value from the cache, or compute and cache it.

    An unreadable entry is recomputed, and a failed write is ignored. Only the most recently used
    entries of each kind are kept.

    Args:
        kind: The suffix of the cache file.
        key: JSON-serializable data that identifies the value.
        compute: Computes the value on a cache miss.
        save: Writes the value to a path.
        load: Reads the value from a path.

    Returns:
        The cached or computed value.
    """
    path = get_cache_directory() / f"{hash_json([key, _hash_installed_code()])}.{kind}"
    with suppress(OSError, ValueError, SafetensorError):
        value = load(path)
        path.touch()
        return value
    value = compute()
    with suppress(OSError, BeaconError, SafetensorError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replace_atomically(path) as temporary_path:
            save(value, temporary_path)
        oldest_first = sorted(path.parent.glob(f"*.{kind}"), key=lambda file: file.stat().st_mtime)
        for expired_path in oldest_first[:-MAX_ENTRIES_PER_KIND]:
            expired_path.unlink()
    return value
