"""The stored versions of one node output."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from beacon.cache.versions import (
    LAYERS,
    MANIFEST,
    CacheKeys,
    StoredVersion,
    copy_files,
    list_versions,
    publish_version,
    read_versions,
)
from beacon.errors import BeaconError

UNTRACKED = CacheKeys("untracked", "untracked", "untracked")  # saved outside a run


class Artifact:
    """A directory of versions. A run pins the one that has the run's cache keys.

    Args:
        path: The directory, local or a `UPath`.
        timestamp: The prefix of the name of a new version.
        requested_version: The name of the version to load, whatever its keys.
    """

    def __init__(self, path: Path, timestamp: str, requested_version: str | None = None) -> None:
        self.path, self.timestamp, self.requested_version = path, timestamp, requested_version
        self.keys = UNTRACKED
        self.input_hashes: dict[str, str] = {}
        self.notes: dict[str, Any] = {}  # added to the manifest of a new version
        self.pinned: StoredVersion | None = None

    @property
    def layer(self) -> Path:
        """The numbered data directory, within which identical results are shared."""
        numbered = (parent for parent in self.path.parents if parent.match(f"data/{LAYERS}"))
        return next(numbered, self.path.parent)

    @property
    def save_version(self) -> str:
        """The name of a new version. Its suffix separates runs that start simultaneously."""
        return f"{self.timestamp}-{self.keys.fingerprint[:8]}"

    def get_version(self) -> StoredVersion:
        """Return the pinned version, else the requested one, else the most recently used.

        Raises:
            BeaconError: That version does not exist or is damaged.
        """
        if self.pinned:
            return self.pinned
        versions = {version.directory.name: version for version in list_versions(self.path)}
        if not versions:
            raise BeaconError(f"{self.path} has no version yet. Run the pipeline first.")
        if not (version := versions.get(self.requested_version or next(iter(versions)))):
            raise BeaconError(
                f"{self.path} has no version {self.requested_version}. Give --load-versions one "
                f"of {', '.join(list(versions)[:5])}."
            )
        if not version.is_intact():
            raise BeaconError(f"{version.data} is damaged. Run the pipeline again.")
        return version

    def pin_version(self, keys: CacheKeys, input_hashes: dict[str, str]) -> bool:
        """Pin the intact version that has `keys`, and return whether there is one.

        Args:
            keys: The cache keys of this run, which a new version also gets.
            input_hashes: The hashes behind `keys.work`, by input or module.
        """
        self.keys, self.input_hashes = keys, input_hashes
        matches = (v for v in list_versions(self.path) if v.keys == keys and v.is_intact())
        self.pinned = next(matches, None)
        if self.pinned:
            self.pinned.mark_used()
        return self.pinned is not None

    def find_cache_hit(self) -> StoredVersion | None:
        """Return a version with the same `work` key from any variant or experiment."""
        others = read_versions(self.layer.glob(f"**/{self.path.name}/*/{MANIFEST}"))
        return next((v for v in others if v.keys.work == self.keys.work and v.is_intact()), None)

    def list_changed_inputs(self) -> list[str]:
        """Return the inputs whose hashes differ from those of the most recently used version."""
        previous = next((v.notes.get("ingredients") for v in list_versions(self.path)), None)
        return [
            k for k, value in self.input_hashes.items() if previous and previous.get(k) != value
        ]

    def save_data(self, write: Callable[[Path], object]) -> None:
        """Publish and pin a new version, whose data `write` saves to a given local path."""
        notes = {"ingredients": self.input_hashes} | self.notes
        self.pinned = publish_version(self.path / self.save_version, self.keys, notes, write)

    def copy_version(self, version: StoredVersion) -> None:
        """Publish and pin a new version that has the data of `version`."""
        self.save_data(partial(copy_files, version.data, names=version.files))


class PooledArtifact(Artifact):
    """An artifact whose readers get one version per seed, all of one lineage."""

    lineage: str | None = None  # set by a run; None selects the most recently used lineage

    def list_seeds(self) -> tuple[list[StoredVersion], list[int]]:
        """Return the versions of `lineage` in seed order, and the seeds of other lineages only."""
        versions = list_versions(self.path)
        current: dict[int, StoredVersion] = {}
        for version in versions:
            is_match = version.keys.lineage == (self.lineage or versions[0].keys.lineage)
            if is_match and version.notes["seed"] not in current and version.is_intact():
                current[version.notes["seed"]] = version
        outdated = {version.notes["seed"] for version in versions} - current.keys()
        return [current[seed] for seed in sorted(current)], sorted(outdated)
