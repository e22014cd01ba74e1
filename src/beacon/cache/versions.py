"""Stored versions: `<artifact>/<version>/` holds the data and the manifest `version.json`.

A path is local or, for any other fsspec file system, a `UPath`.
"""

import json
import logging
import os
import secrets
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from beacon.errors import BeaconError
from beacon.storage.files import WRITE_ERRORS, describe_cause
from beacon.storage.hashing import hash_tree

logger = logging.getLogger(__name__)
FORMAT = 1
MANIFEST = "version.json"
LAYERS = "0[2-8]_*"  # the directories under data/ that runs write
LOCKS = ".locks"


@dataclass(frozen=True)
class CacheKeys:
    """Three hashes of a node's code, parameters and inputs."""

    fingerprint: str  # over the inputs' fingerprints: identifies the configuration
    lineage: str  # the same without the seed: identifies the runs that may be pooled
    work: str  # over the inputs' bytes: identifies the computation in any configuration


@dataclass(frozen=True)
class StoredVersion:
    """One published version of an artifact."""

    directory: Path
    keys: CacheKeys
    files: dict[str, str]  # SHA-256 by relative path
    notes: dict[str, Any]  # `ingredients` (the input hashes), `seed`, and a model's `parameters`

    @property
    def data(self) -> Path:
        """The stored file or directory."""
        return self.directory / self.directory.parent.name

    def mark_used(self) -> None:
        """Update the manifest's modification time, which orders the versions."""
        manifest = self.directory / MANIFEST
        with suppress(OSError):  # a read-only version is still usable
            # An object store updates the time only on a write, which is atomic there.
            manifest.touch() if is_local(manifest) else manifest.write_bytes(manifest.read_bytes())

    def is_intact(self) -> bool:
        """Return whether every file has its recorded checksum. Additional files are ignored."""
        if self.files.items() <= hash_tree(self.data).items():
            return True
        logger.warning("%s is damaged (its checksum differs) and is not used.", self.data)
        return False


def is_local(path: Path) -> bool:
    """Return whether `path` is on the local file system."""
    return not getattr(path, "protocol", "")


def read_versions(manifests: Iterable[Path]) -> list[StoredVersion]:
    """Read version manifests, skipping unpublished and damaged ones.

    Args:
        manifests: Paths of `version.json` files.

    Returns:
        The versions, most recently used first.

    Raises:
        BeaconError: A manifest has a newer format than this release reads.
    """
    versions = []
    for path in (path for path in manifests if not path.parent.name.startswith(".")):
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise BeaconError(f"{path.parent} was stored by a newer release. Upgrade BEACoN.")
            files, notes = dict(manifest["files"]), dict(manifest.get("notes", {}))
            versions.append(StoredVersion(path.parent, CacheKeys(**manifest["keys"]), files, notes))
        except BeaconError:
            raise
        except ValueError, KeyError, TypeError:
            logger.warning("%s is damaged, so its version is not used.", path)
    versions.sort(key=lambda v: ((v.directory / MANIFEST).stat().st_mtime, v.directory.name))
    return versions[::-1]


def list_versions(artifact_path: Path) -> list[StoredVersion]:
    """Return the versions under `artifact_path`, most recently used first."""
    return read_versions(artifact_path.glob(f"*/{MANIFEST}"))


def publish_version(
    directory: Path, keys: CacheKeys, notes: dict[str, Any], write: Callable[[Path], object]
) -> StoredVersion:
    """Store a version atomically: by one rename, or remotely by uploading the manifest last.

    Args:
        directory: The new version's directory.
        keys: Its cache keys.
        notes: JSON values for its manifest.
        write: Writes the data to the local path that it is given.

    Returns:
        The published version.

    Raises:
        BeaconError: The data cannot be written.
    """
    parent = directory.parent if is_local(directory) else Path(gettempdir())
    temporary_path = parent / f".draft-{secrets.token_hex(6)}"
    data, manifest = temporary_path / directory.parent.name, temporary_path / MANIFEST
    try:
        temporary_path.mkdir(parents=True)
        write(data)
        files = hash_tree(data)
        content = {"format": FORMAT, "keys": asdict(keys), "files": files, "notes": notes}
        manifest.write_text(json.dumps(content, indent=1), encoding="utf-8")
        for file in temporary_path.rglob("*.safetensors"):  # safetensors writes with mode 0600
            if file.is_file() and file.stat().st_nlink == 1:
                shutil.copymode(manifest, file)
        if is_local(directory):
            temporary_path.rename(directory)
        else:
            copy_files(data, directory / data.name, files)
            copy_files(manifest, directory / MANIFEST, ["."])
    except WRITE_ERRORS as error:
        raise BeaconError(
            f"Cannot write to {directory.parent}: {describe_cause(error)}. Free some space or "
            "check the permissions, then run the same command again."
        ) from error
    finally:
        shutil.rmtree(temporary_path, ignore_errors=True)
    return StoredVersion(directory, keys, files, notes)


def copy_files(source: Path, destination: Path, names: Iterable[str]) -> None:
    """Copy files between any two file systems, as hard links where possible.

    Args:
        source: A file or directory.
        destination: The path of its copy.
        names: Paths relative to `source`; "." stands for `source` itself.
    """
    for name in names:
        old, new = (path.joinpath(*Path(name).parts) for path in (source, destination))
        if is_local(new):
            new.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(old, new)
        except OSError, TypeError:  # another device, or a remote path
            with old.open("rb") as reader, new.open("wb") as writer:
                shutil.copyfileobj(reader, writer)


def link_as_latest(path: Path, data_directory: Path) -> Path | None:
    """Point the symbolic link `data_directory`/latest/<name> at `path`.

    Returns:
        The link, or None if it cannot be created.
    """
    link = data_directory / "latest" / path.name
    temporary_path = link.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        link.parent.mkdir(parents=True, exist_ok=True)
        temporary_path.symlink_to(os.path.relpath(path, link.parent), path.is_dir())
        temporary_path.replace(link)
    except OSError, TypeError:  # read-only, Windows without the privilege, or a remote path
        with suppress(OSError):
            temporary_path.unlink()
        return None
    return link
