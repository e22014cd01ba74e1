"""The node that evaluates a trained model on a second corpus."""

import pandas as pd

from beacon.config.parameters import Curation
from beacon.curation.sources import Statements
from beacon.evaluation.results import ExternalResults
from beacon.inference.screener import Screener


def score_external_corpus(
    model: Screener, corpus: pd.DataFrame, external_source: Statements, settings: Curation
) -> ExternalResults:
    """Score a model on an external corpus.

    Args:
        model: The trained model.
        corpus: The corpus that it was trained on, to detect overlap.
        external_source: The external statements.
        settings: The `curation` parameters.

    Returns:
        The scores on the external corpus.
    """
    from beacon.evaluation import external

    return external.score_external(model, corpus, external_source, settings)
