"""The record that is stored with a trained model."""

import pandas as pd

from beacon.config.records import CorpusSummary, RunSummary
from beacon.config.variants import STACK
from beacon.curation.preparation import Preparation
from beacon.evaluation.runs import get_slice_masks
from beacon.inference.combiners import Combiner
from beacon.inference.record import ModelRecord
from beacon.stats.decision import DecisionRule
from beacon.stats.metrics import compute_row_metrics


def describe_model(
    predictions: pd.DataFrame, run: RunSummary, corpus: CorpusSummary, weights: dict[str, float]
) -> ModelRecord:
    """Return the record of a trained model, with its test and calibration scores.

    Args:
        predictions: Its predictions on the held-out rows.
        run: The summary of its run.
        corpus: The summary of its corpus.
        weights: The combiner's weight of each member.
    """
    test = predictions[predictions["part"] == "test"]
    masks = get_slice_masks(test)
    positives = predictions[(predictions["part"] == "calibration") & predictions["label"]]
    return ModelRecord(
        variant=run["variant"],
        seed=run["seed"],
        combiner=Combiner(weights=weights),
        gated=run["variant"] == STACK,
        preparation=Preparation(**corpus["preparation"]),
        decision=DecisionRule(**run["decision"]),
        corpus=corpus,
        hardware=run["hardware"],
        validation_f1=run["validation_f1"],
        test_scores={name: dict(compute_row_metrics(test[mask])) for name, mask in masks.items()},
        calibration_scores=positives["probability"].tolist(),
        calibration_groups=pd.factorize(positives["group"])[0].tolist(),
    )
