"""The stored formats, with their previews for kedro-viz. None of them can hold code."""

import base64
import io
import json
from pathlib import Path
from typing import Any, ClassVar, NewType

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from beacon.cache.artifact import PooledArtifact
from beacon.config.threads import RANDOM_STATE_LOCK
from beacon.datasets.stored import StoredDataset
from beacon.evaluation.results import FinishedRun, FinishedRuns
from beacon.inference.categorizer import Categorizer
from beacon.inference.screener import Screener

PREVIEW_PIXELS = (1152, 864)
# kedro-viz chooses the renderer by the name of the return type of `preview`.
TablePreview = NewType("TablePreview", dict[str, Any])
JSONPreview = NewType("JSONPreview", str)
HTMLPreview = NewType("HTMLPreview", str)
ImagePreview = NewType("ImagePreview", str)


class TableDataset(StoredDataset):
    """A DataFrame, as Parquet."""

    DEFAULT_DATASET: ClassVar = {"type": "pandas.ParquetDataset", "save_args": {"index": False}}

    def preview(self, nrows: int = 10) -> TablePreview:
        return _preview_table(self.load().head(nrows))


class JsonDataset(StoredDataset):
    """A JSON value."""

    DEFAULT_DATASET: ClassVar = {"type": "json.JSONDataset"}

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load()))


class TextDataset(StoredDataset):
    """A string, as UTF-8."""

    DEFAULT_DATASET: ClassVar = {
        "type": "text.TextDataset",
        "fs_args": {key: {"encoding": "utf-8"} for key in ("open_args_load", "open_args_save")},
    }

    def preview(self) -> HTMLPreview:
        return HTMLPreview(self.load())


class TensorDataset(StoredDataset):
    """Named arrays, in one safetensors file."""

    def read_file(self, path: Path) -> dict[str, np.ndarray]:
        return load_file(path)

    def write_file(self, data: dict[str, np.ndarray], path: Path) -> None:
        save_file({name: np.ascontiguousarray(array) for name, array in data.items()}, path)

    def preview(self) -> JSONPreview:
        shapes = {name: f"{a.dtype} {list(a.shape)}" for name, a in self.load().items()}
        return JSONPreview(json.dumps(shapes))


class FigureDataset(StoredDataset):
    """The bytes of a PNG image."""

    def read_file(self, path: Path) -> bytes:
        return path.read_bytes()

    def write_file(self, data: bytes, path: Path) -> None:
        path.write_bytes(data)

    def preview(self) -> ImagePreview:
        """Pad the image, because kedro-viz stretches it to the window's height."""
        from PIL import Image, ImageOps

        image, padded = Image.open(self.get_local_path()), io.BytesIO()
        ImageOps.pad(image, PREVIEW_PIXELS, color="white").save(padded, "png")
        return ImagePreview(base64.b64encode(padded.getvalue()).decode())


class TextDirectoryDataset(StoredDataset):
    """Strings by file name, as a directory."""

    def read_file(self, path: Path) -> dict[str, str]:
        return {file.name: file.read_text(encoding="utf-8") for file in sorted(path.iterdir())}

    def write_file(self, data: dict[str, str], path: Path) -> None:
        path.mkdir()
        for name, text in data.items():
            (path / name).write_text(text, encoding="utf-8")

    def preview(self) -> TablePreview:
        return _preview_table(pd.read_csv(self.get_local_path() / "table2_scores.csv").round(3))


class ModelDataset(StoredDataset):
    """A `Screener`, as a self-contained model directory."""

    model_class: Any = Screener
    load_options: ClassVar[dict[str, Any]] = {}

    def read_file(self, path: Path) -> Any:
        with RANDOM_STATE_LOCK:
            return self.model_class.load(path, **self.load_options)

    def write_file(self, data: Any, path: Path) -> None:
        data.save(path, self.parameters)

    def set_parameters(self, parameters: dict[str, Any] | None) -> None:
        """Record `parameters` in the manifest too: a shared model holds another run's."""
        self.parameters, self.artifact.notes["parameters"] = parameters, parameters or {}

    def preview(self) -> JSONPreview:
        record = self.model_class.record_class.read(self.get_local_path())
        return JSONPreview(record.model_dump_json(exclude={"files"}))


class CategorizerDataset(ModelDataset):
    """A `Categorizer`. It loads without its cascade, because a pipeline reports the ensemble."""

    model_class = Categorizer
    load_options: ClassVar = {"exact": True}


class FinishedRunsDataset(StoredDataset):
    """Saves one `FinishedRun`, and loads those of all seeds of the same configuration."""

    artifact_class = PooledArtifact
    artifact: PooledArtifact

    def read_file(self, path: Path) -> FinishedRun:
        predictions = pd.read_parquet(path)
        return FinishedRun(predictions, json.loads(predictions.attrs.pop("summary")))

    def write_file(self, data: FinishedRun, path: Path) -> None:
        predictions = data.predictions.copy()
        predictions.attrs["summary"] = json.dumps(data.summary)
        predictions.to_parquet(path, index=False)

    def set_parameters(self, parameters: dict[str, Any] | None) -> None:
        """Also record the seed of `parameters` in the manifest, to pool the versions by it."""
        self.parameters, self.artifact.notes["seed"] = parameters, (parameters or {}).get("seed", 0)

    def load_data(self) -> FinishedRuns:
        versions, outdated_seeds = self.artifact.list_seeds()
        return FinishedRuns(map(self.read_file, map(self.get_local_path, versions)), outdated_seeds)


def _preview_table(table: pd.DataFrame) -> TablePreview:
    return TablePreview(json.loads(table.to_json(orient="split")))
