"""Score a trained model on another corpus. Only here may the text styles differ."""

import pandas as pd

from beacon.config.parameters import Curation
from beacon.config.variants import KEYWORD_RULE, get_title
from beacon.curation.corpus import curate_statements, infer_condition_use
from beacon.curation.sources import Statements
from beacon.evaluation.controls import predict_keyword_rule
from beacon.evaluation.results import DEMO_WARNING, ExternalResults, serialize_table
from beacon.evaluation.runs import get_slice_masks
from beacon.inference.screener import Screener
from beacon.stats.metrics import compute_row_metrics


def score_external(
    screener: Screener, corpus: pd.DataFrame, source: Statements, settings: Curation
) -> ExternalResults:
    """Score a model and the keyword rule on a source that the model was not trained on.

    Args:
        screener: The model. Its disease rule labels the rows, and its threshold decides them.
        corpus: Its training corpus, which determines the unseen slice.
        source: The statements to score.
        settings: The curation settings, including the caps.

    Returns:
        The scores by slice and system, with a description of the data.

    Raises:
        BeaconError: If `source` has no positive row.
    """
    record, summary = screener.record, source.summary
    trained, condition = record.preparation, infer_condition_use(source.rows, summary)
    preparation = trained.copy_with(style=summary["style"], condition=condition)
    rows, dropped, _ = curate_statements(source.rows, preparation, settings)
    rows["unseen"] = ~rows["wording"].isin(corpus.loc[corpus["part"] == "train", "wording"])
    probability = screener.score_inputs(rows["input"].tolist(), "Scoring")
    predictions = rows.assign(probability=probability, flagged=probability >= screener.threshold)
    systems = {get_title(record.variant): predictions, KEYWORD_RULE: predict_keyword_rule(rows)}
    scores = pd.DataFrame(
        {"slice": name, "system": system} | compute_row_metrics(scored[mask])
        for name, mask in get_slice_masks(rows).items()
        for system, scored in systems.items()
    )
    return {
        "warning": DEMO_WARNING if record.demo or summary["demo"] else None,
        "description": (
            f"A model trained on {trained.style} text ({', '.join(record.corpus['files'])}), "
            f"scored at its own threshold on {len(rows):,} statements of {preparation.style} text "
            f"({', '.join(summary['files'])}), {rows['label'].sum():,} of them positive."
        ),
        "dropped": summary["dropped"] | dropped,
        "scores": serialize_table(scores),
    }
