"""Read-only datasets. Each has an identity, which the cache hashes without loading the data."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import DatasetError

from beacon.config.parameters import EncoderSettings, Source, SourceFile
from beacon.config.records import Provenance
from beacon.config.threads import RANDOM_STATE_LOCK
from beacon.curation.category_sources import hash_category_source, read_categories
from beacon.curation.sources import DEMO, Statements, hash_source_files, read_source
from beacon.datasets.base import SkippableDataset
from beacon.errors import BeaconError
from beacon.storage.hashing import hash_file
from beacon.training.hub import hash_encoder, locate_encoder
from beacon.vocabulary import Vocabulary, load_vocabulary

type Metadata = dict[str, Any] | None


class InputDataset(SkippableDataset):
    """A read-only dataset.

    Args:
        path: The local directory against which relative paths in its options are resolved.
        metadata: Arbitrary metadata, which kedro-viz reads.
    """

    def __init__(self, path: str, metadata: Metadata = None) -> None:
        if "://" in path:
            raise BeaconError(f"{type(self).__name__} needs a local path, not {path}.")
        self.path = Path(path)
        self.metadata = metadata

    @abstractmethod
    def get_identity(self) -> Any:
        """Return a JSON value that changes whenever the loaded data would."""

    def save(self, data: Any) -> None:
        raise DatasetError(f"{type(self).__name__} is read-only.")

    def resolve_path(self, name: str) -> Path:
        """Return the file `name`, resolved against `path` if it is relative."""
        return self.path / Path(name).expanduser()

    def _describe(self) -> dict[str, Any]:
        return {"path": str(self.path)}


class SourceDataset(InputDataset):
    """The labelled statements in `files`, read with the `Source` parameters in `options`."""

    def __init__(
        self, path: str, files: Any, options: dict[str, Any], metadata: Metadata = None
    ) -> None:
        super().__init__(path, metadata)
        if files and files != DEMO:
            entries = [
                SourceFile(**entry) if isinstance(entry, dict) else SourceFile(path=entry)
                for entry in (files if isinstance(files, list) else [files])
            ]
            files = [e.model_copy(update={"path": str(self.resolve_path(e.path))}) for e in entries]
        self._source = Source(**options | {"path": files})

    def get_identity(self) -> str:
        return hash_source_files(self._source)

    def load_data(self) -> Statements | tuple[pd.DataFrame, Provenance]:
        return read_source(self._source)


class CategorySourceDataset(SourceDataset):
    """The statements in `files`, with their categories."""

    def get_identity(self) -> str:
        return hash_category_source(self._source)

    def load_data(self) -> tuple[pd.DataFrame, Provenance]:
        return read_categories(self._source)


class VocabularyDataset(InputDataset):
    """The shipped vocabulary, extended by `files`."""

    def __init__(self, path: str, files: str | list[str] | None, metadata: Metadata = None) -> None:
        super().__init__(path, metadata)
        self._files = list(
            map(self.resolve_path, [files] if isinstance(files, str) else files or [])
        )

    def get_identity(self) -> list[str]:
        if missing := [file for file in self._files if not file.is_file()]:
            raise BeaconError(f"{missing[0]}: no such file. Check disease.vocabulary.")
        return list(map(hash_file, self._files))

    def load_data(self) -> Vocabulary:
        return load_vocabulary(self._files)


class EncoderDataset(InputDataset):
    """The pretrained encoder that `choice` names, on `device`; None if `choice` is null."""

    def __init__(
        self, path: str, choice: Any, device: str = "auto", metadata: Metadata = None
    ) -> None:
        super().__init__(path, metadata)
        self._choice, self._device = choice and EncoderSettings(**choice), device

    def _get_directory(self) -> Path:
        path = self.resolve_path(self._choice.name)
        return path if path.is_dir() else locate_encoder(self._choice.name, self._choice.revision)

    def get_identity(self) -> Any:
        if self._device not in ("auto", "cpu"):  # an unusable device fails before any node runs
            from beacon.training.devices import choose_device

            choose_device(self._device)
        options = self._choice and self._choice.model_dump(exclude={"name", "revision"})
        return options and [hash_encoder(self._get_directory()), options]

    def load_data(self) -> Any:
        from beacon.training.encoder import Encoder

        if not (choice := self._choice):
            return None
        with RANDOM_STATE_LOCK:
            encoder = Encoder.load(str(self._get_directory()), choice.max_length, choice.lowercase)
        if choice.layers is not None:
            encoder.keep_layers(choice.layers)
        encoder.name, encoder.device_name = choice.name, self._device
        return encoder


class MemberEncoderDataset(EncoderDataset):
    """The pretrained encoder of one ensemble member, if it has one."""

    def __init__(
        self, path: str, member: str, members: Any, device: str = "auto", metadata: Metadata = None
    ) -> None:
        super().__init__(path, members[member].get("encoder"), device, metadata)


class CheckpointDataset(InputDataset):
    """The `CheckpointStore` of a training node, saved `every_seconds`; None outside a run."""

    def __init__(self, path: str, every_seconds: float, metadata: Metadata = None) -> None:
        super().__init__(path, metadata)
        self._every_seconds = every_seconds
        self.file: Path | None = None  # the cache hook names it after the node's `work` key

    def get_identity(self) -> None:
        """Resuming changes no result."""

    def load_data(self) -> Any:
        from beacon.training.checkpoints import CheckpointStore

        return CheckpointStore(self.file, self._every_seconds) if self.file else None
