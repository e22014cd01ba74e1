"""The dataset that stores a node's output in the cache."""

import atexit
import shutil
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Any, ClassVar

from kedro.io import AbstractDataset, AbstractVersionedDataset, Version
from kedro.io.core import generate_timestamp

from beacon.cache.artifact import Artifact
from beacon.cache.versions import StoredVersion, copy_files, is_local, list_versions
from beacon.datasets.base import SkippableDataset, Unchanged


class StoredDataset(AbstractVersionedDataset[Any, Any], SkippableDataset):
    """A versioned dataset whose versions are atomic, checksummed and cached.

    A run pins it to the version of the run's configuration. Outside a run (a notebook,
    kedro-viz) it loads the most recently used version.

    Args:
        filepath: A local path or any fsspec URL.
        dataset: The stock dataset that reads and writes the file: its type, such as
            "pandas.CSVDataset", or a catalog entry without `filepath`. Subclasses have a default.
        version: Set by Kedro from `versioned: true` and `--load-versions`.
        credentials: Credentials for the file system.
        fs_args: Further arguments for the file system.
        metadata: Arbitrary metadata, which kedro-viz reads.
    """

    DEFAULT_DATASET: ClassVar[dict[str, Any]] = {"type": "pandas.ParquetDataset"}
    artifact_class: ClassVar[type[Artifact]] = Artifact

    def __init__(
        self,
        filepath: str,
        dataset: str | dict[str, Any] | None = None,
        version: Version | None = None,
        credentials: dict[str, Any] | None = None,
        fs_args: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        version = version or Version(None, None)
        super().__init__(PurePosixPath(filepath), version)
        path: Any = Path(filepath.removeprefix("file://"))
        if "://" in filepath.removeprefix("file://"):
            from upath import UPath

            # Another process may publish a version at any time, so listings are not cached.
            options: Any = {"use_listings_cache": False} | (credentials or {}) | (fs_args or {})
            path = UPath(filepath, **options)
            path.fs  # noqa: B018 - raises now if the protocol's package is missing
        self.artifact = self.artifact_class(
            path, version.save or generate_timestamp(), version.load
        )
        self.metadata = metadata
        self.parameters: dict[str, Any] | None = None  # those of the current run
        self._entry = {"type": dataset} if isinstance(dataset, str) else dataset

    def read_file(self, path: Path) -> Any:
        """Read the data of one version from the local `path`."""
        return self._create_delegate(path).load()

    def write_file(self, data: Any, path: Path) -> None:
        """Write `data` to the local `path`."""
        self._create_delegate(path).save(data)

    def set_parameters(self, parameters: dict[str, Any] | None) -> None:
        """Set the `parameters` of the run that starts, or None when it ends."""
        self.parameters = parameters

    def get_local_path(self, version: StoredVersion | None = None) -> Path:
        """Return the path of `version` (default: the current one), downloading it if remote."""
        version = version or self.artifact.get_version()
        if is_local(version.data):
            return version.data
        directory = mkdtemp()
        atexit.register(shutil.rmtree, directory, ignore_errors=True)  # readers may map the files
        copy_files(version.data, Path(directory, version.data.name), version.files)
        return Path(directory, version.data.name)

    def load_data(self) -> Any:
        return self.read_file(self.get_local_path())

    def save(self, data: Any) -> None:
        if not isinstance(data, Unchanged):
            self.artifact.save_data(lambda path: self.write_file(data, path))

    def resolve_load_version(self) -> str:
        return self.artifact.get_version().directory.name

    def resolve_save_version(self) -> str:
        pinned = self.artifact.pinned
        return pinned.directory.name if pinned else self.artifact.save_version

    def _create_delegate(self, path: Path) -> AbstractDataset[Any, Any]:
        entry = (self._entry or self.DEFAULT_DATASET) | {"filepath": str(path)}
        return AbstractDataset.from_config(path.name, entry)

    def _exists(self) -> bool:
        # During a run the cache decides, or --only-missing-outputs would accept a stale version.
        return self.parameters is None and bool(list_versions(self.artifact.path))

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.artifact.path)}
