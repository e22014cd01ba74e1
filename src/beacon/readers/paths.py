"""Expand a file name, directory or glob to the files to read."""

import glob
import os
from collections import Counter
from itertools import filterfalse
from pathlib import Path, PurePath

from beacon.errors import BeaconError
from beacon.readers import aact

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv")
BINARY_SUFFIXES = (".xlsx", ".docx", ".parquet", ".zip")
SUFFIXES = (*JSON_SUFFIXES, ".xml", *TABLE_SUFFIXES, ".txt", *BINARY_SUFFIXES)
SUPPORTED = f"{', '.join(SUFFIXES)}, or .gz of any of these"


def get_format_suffix(name: str) -> str:
    """Return the suffix of the file `name` that gives its format: ".csv" for Trials.CSV.gz."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_input(path: PurePath) -> bool:
    """Return whether to read the file at `path`, relative to its directory or archive."""
    return get_format_suffix(path.name) in SUFFIXES and not any(map(_is_hidden, path.parts))


def expand_paths(pattern: str | Path, dropped: Counter[str] | None = None) -> list[Path]:
    """List the files to read.

    Args:
        pattern: A file, a directory or a glob.
        dropped: Counts the entries of directories that are not read, by reason.

    Returns:
        The sorted files, including the AACT tables that are joined to any of them.

    Raises:
        BeaconError: If `pattern` matches no supported file, or a directory cannot be read.
    """
    dropped = Counter() if dropped is None else dropped
    # os.path, unlike pathlib, raises nothing on an unknown ~user or an over-long name.
    expanded = os.path.expanduser(pattern)  # noqa: PTH111
    if os.path.exists(expanded):  # noqa: PTH110
        path = Path(expanded)
        files = _list_files(path, dropped) if path.is_dir() else [path]
    else:
        matches = [Path(match) for match in glob.glob(expanded, recursive=True)]  # noqa: PTH207
        if not matches:
            raise BeaconError(
                f"{pattern}: no such file or directory. Check the path and its permissions."
            )
        files = [
            file
            for match in matches
            if "__MACOSX" not in match.parts
            for file in (_list_files(match, dropped) if os.path.isdir(match) else [match])  # noqa: PTH112
            if is_input(PurePath(file.name))
        ]
    if not files:
        raise BeaconError(f"{pattern}: holds no file to read. Give files in {SUPPORTED}.")
    return sorted({*files, *(table for path in files for table in find_side_tables(path).values())})


def find_side_tables(path: Path) -> dict[str, Path]:
    """Return the files to join to `path` by table name, if it is AACT's criteria table."""
    is_criteria = aact.get_table_name(path) == aact.CRITERIA
    return aact.find_joined_tables(path, sorted(path.parent.glob("*"))) if is_criteria else {}


def _list_files(directory: Path, dropped: Counter[str]) -> list[Path]:
    """Follow links, but visit each directory and file once, so that a cycle terminates."""
    files: list[Path] = []
    seen: set[str] = set()

    def mark_visited(path: Path) -> bool:
        """Return whether this is the first visit to the target of `path`."""
        seen_count = len(seen)
        seen.add(os.path.realpath(path))
        return len(seen) > seen_count

    def raise_error(error: OSError) -> None:
        raise BeaconError(
            f"{error.filename}: cannot be read ({error.strerror}). "
            "Check its permissions, or name the other files and directories."
        ) from error

    mark_visited(directory)
    for parent, directories, names in os.walk(directory, onerror=raise_error, followlinks=True):
        visible = sorted(filterfalse(_is_hidden, directories))
        directories[:] = [name for name in visible if mark_visited(Path(parent, name))]
        for path in (Path(parent, name) for name in sorted(names) if not _is_hidden(name)):
            if not os.path.exists(path) and os.path.islink(path):  # noqa: PTH110, PTH114
                dropped["broken link"] += 1
            elif not is_input(PurePath(path.name)) or _is_special_file(path):
                dropped["file of another kind"] += 1
            elif mark_visited(path):
                files.append(path)
    return files


def _is_special_file(path: Path) -> bool:
    """Return whether `path` is a pipe or a device, on which a read could block forever."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113


def _is_hidden(name: str) -> bool:
    # Contents.txt is the note in the registry's bulk downloads.
    return name.startswith((".", "~$", "__MACOSX")) or name == "Contents.txt"
