"""Find and delete what a data directory does not need. Only files that a run wrote qualify."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from beacon.cache.versions import LAYERS, LOCKS, MANIFEST, StoredVersion, read_versions
from beacon.errors import BeaconError
from beacon.storage.hashing import hash_file

CACHE_LAYERS = ("02_intermediate", "04_feature")  # a run recomputes these without training
VERSION_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d.]+Z-([0-9a-f]{8}|untracke)")
TEMPORARY_NAME = re.compile(r"\.draft-[0-9a-f]{12}")
CHECKPOINT_PATH = re.compile(
    r"06_models/[^/]+/[^/]+/seed_\d+/checkpoints/"
    r"([0-9a-f]{20}|untracked|\.partial-[0-9a-f]{12})\.safetensors"
)


class Removable(NamedTuple):
    """A checkpoint, an interrupted save or a stored version, with the files to delete."""

    kind: str
    path: Path
    files: list[Path]


def find_removables(data_directory: Path, paths: Sequence[Path] = ()) -> list[Removable]:
    """Find checkpoints, interrupted saves and superseded caches.

    Args:
        data_directory: The project's `data` directory.
        paths: If given, find instead everything that runs stored under these.

    Returns:
        What may be deleted.

    Raises:
        BeaconError: One of `paths` holds nothing that a run stored.
    """
    entries = list(_walk_layers(data_directory))
    versions = read_versions(
        path
        for path in entries
        if path.name == MANIFEST and VERSION_NAME.fullmatch(path.parent.name)
    )
    found = [
        Removable("checkpoint", path, [path])
        for path in entries
        if CHECKPOINT_PATH.fullmatch(path.relative_to(data_directory).as_posix())
    ]
    for temporary_path in (path for path in entries if TEMPORARY_NAME.fullmatch(path.name)):
        files = [path for path in entries if temporary_path in path.parents and path.is_file()]
        found.append(Removable("interrupted save", temporary_path, files))
    if not paths:
        superseded = _find_superseded_caches(data_directory, versions)
        return found + [_create_removable("old cache", version) for version in superseded]
    selected: dict[Path, Removable] = {}
    for path in paths:
        root = path.resolve()
        matches = [item for item in found if item.path.resolve().is_relative_to(root)]
        results = (version for version in versions if version.data.resolve().is_relative_to(root))
        matches += [_create_removable("named result", version) for version in results]
        if not matches:
            raise BeaconError(f"{path} holds nothing that a run stored under {data_directory}.")
        selected |= {item.path: item for item in matches}
    return list(selected.values())


def _walk_layers(data_directory: Path) -> Iterator[Path]:
    for layer in sorted(path for path in data_directory.glob(LAYERS) if not path.is_symlink()):
        for parent, directories, files in os.walk(layer):
            paths = (Path(parent, name) for name in sorted(directories + files))
            yield from (path for path in paths if not path.is_symlink())


def _find_superseded_caches(
    data_directory: Path, versions: list[StoredVersion]
) -> Iterator[StoredVersion]:
    """Yield all but the most recently used intact version of each cache."""
    kept = set()
    for version in versions:
        if version.directory.relative_to(data_directory).parts[0] in CACHE_LAYERS:
            if version.directory.parent in kept:
                yield version
            elif version.is_intact():
                kept.add(version.directory.parent)


def _create_removable(kind: str, version: StoredVersion) -> Removable:
    """Leave out the files that the user has added, edited or moved behind a link."""
    resolved = version.directory.resolve()
    files = [
        file
        for name, checksum in version.files.items()
        if (file := version.data / name).is_file()
        and file.resolve() == resolved / file.relative_to(version.directory)
        and hash_file(file) == checksum
    ]
    # The manifest is deleted first, so that no run selects a partial version.
    return Removable(kind, version.directory, [version.directory / MANIFEST, *files])


def count_freed_bytes(removables: Sequence[Removable]) -> int:
    """Return the bytes that deleting `removables` frees, given the hard links that remain."""
    stats = [file.stat() for item in removables for file in item.files]
    links = Counter((stat.st_ino, stat.st_size, stat.st_nlink) for stat in stats)
    return sum(size for (_, size, link_count), found in links.items() if found == link_count)


def delete_removables(data_directory: Path, removables: Sequence[Removable]) -> None:
    """Delete `removables`, or raise `BeaconError` if a run holds a lock in `data_directory`."""
    for lock in data_directory.glob(f"{LAYERS}/{LOCKS}/*"):
        try:
            with FileLock(lock, blocking=False):
                pass
        except Timeout:
            raise BeaconError(f"A run is using {data_directory}. Retry when it ends.") from None
    for item in removables:
        for file in item.files:
            file.unlink()
        for directory, _, _ in os.walk(item.path, topdown=False):
            with suppress(OSError):  # it holds a file of the user's
                Path(directory).rmdir()
