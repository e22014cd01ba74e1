"""Kedro datasets."""

from beacon.datasets.formats import (
    CategorizerDataset,
    FigureDataset,
    FinishedRunsDataset,
    JsonDataset,
    ModelDataset,
    TableDataset,
    TensorDataset,
    TextDataset,
    TextDirectoryDataset,
)
from beacon.datasets.inputs import (
    CategorySourceDataset,
    CheckpointDataset,
    EncoderDataset,
    InputDataset,
    MemberEncoderDataset,
    SourceDataset,
    VocabularyDataset,
)
from beacon.datasets.stored import StoredDataset

__all__ = [
    "CategorizerDataset",
    "CategorySourceDataset",
    "CheckpointDataset",
    "EncoderDataset",
    "FigureDataset",
    "FinishedRunsDataset",
    "InputDataset",
    "JsonDataset",
    "MemberEncoderDataset",
    "ModelDataset",
    "SourceDataset",
    "StoredDataset",
    "TableDataset",
    "TensorDataset",
    "TextDataset",
    "TextDirectoryDataset",
    "VocabularyDataset",
]
