"""The JSON file of a model directory: everything but the weights. Cheap to import."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from beacon.config.parameters import Cleaning
from beacon.config.records import CategorySummary, CorpusSummary
from beacon.curation.preparation import Preparation
from beacon.errors import BeaconError
from beacon.inference.cascade import Stage
from beacon.inference.combiners import Combiner
from beacon.inference.migrations import upgrade_format_1
from beacon.members.interface import MemberRecord
from beacon.stats.decision import DecisionRule

FORMAT = 3  # format 2 lacks some fields, whose defaults preserve its behaviour


class Record(BaseModel):
    """The fields that all models store. Field names are part of the stored format."""

    FILE: ClassVar[str]
    CARD: ClassVar[str]  # the template of the model card, README.md
    PIPELINE: ClassVar[str]  # a pipeline that trains such a model

    format: int = FORMAT
    variant: str
    seed: int
    corpus: Any
    hardware: str
    validation_f1: float
    combiner: Combiner
    members: dict[str, MemberRecord] = {}  # each has a subdirectory; set by `Model.save`
    parameters: dict[str, Any] = {}  # all those of the run that saved it
    cascade_only: bool = False  # `beacon export` omitted the 32-bit members
    files: dict[str, str] = {}  # SHA-256 of the weights and tokenizers

    @property
    def demo(self) -> bool:
        """Whether the model was trained on the demo corpus."""
        return bool(self.corpus["demo"])

    @classmethod
    def read(cls, directory: Path) -> Self:
        """Read the record in the model directory `directory`, converted to the current format.

        Raises:
            BeaconError: If the file is missing, damaged or of a newer format.
        """
        try:
            stored = json.loads((directory / cls.FILE).read_bytes())
            if stored["format"] <= FORMAT:
                return cls(**upgrade_format_1(stored) if stored["format"] == 1 else stored)
        except OSError, ValueError, KeyError, TypeError, AttributeError:
            raise BeaconError(
                f"{directory / cls.FILE} is damaged. Copy the model directory again, "
                "or train again."
            ) from None
        raise BeaconError(
            f"{directory} has model format {stored['format']}, and this release reads up to "
            f"{FORMAT}. Upgrade BEACoN."
        )


class FastScoring(BaseModel):
    """A screener's cascade, with a threshold and calibration scores from its own outputs."""

    stages: list[Stage]
    decision: DecisionRule
    calibration_scores: list[float]  # the probabilities of the calibration positives
    last_stage_scores: list[float] | None = None  # the last stage's; None if it is exact
    f1: dict[str, float]  # on the validation and the test rows


class FastCategories(BaseModel):
    """A categorizer's cascades, for the training rows' script and for other scripts."""

    stages: list[Stage]
    foreign: list[Stage] | None  # None if only the exact members read other scripts
    f1: float  # on the validation rows


class ModelRecord(Record):
    """The record of a `Screener`."""

    FILE = "beacon_model.json"
    CARD = "model_card.md"
    PIPELINE = "beacon_m3"

    corpus: CorpusSummary
    gated: bool  # whether statements off the target disease get probability 0 unscored
    preparation: Preparation
    decision: DecisionRule
    test_scores: dict[str, dict[str, float | None]]  # by slice of the test rows
    calibration_scores: list[float]  # of the calibration split's positives
    calibration_groups: list[int]  # the trial or criterion of each of those positives
    fast: FastScoring | None = None


class CategorizerRecord(Record):
    """The record of a `Categorizer`."""

    FILE = "beacon_categorizer.json"
    CARD = "categorizer_card.md"
    PIPELINE = "categories"

    corpus: CategorySummary
    cleaning: Cleaning
    foreign: Combiner | None  # for text in a script that the training rows lack
    fast: FastCategories | None = None
