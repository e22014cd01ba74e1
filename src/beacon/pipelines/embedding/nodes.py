"""The node that embeds statements with the pretrained encoder."""

import numpy as np
import pandas as pd

from beacon.config.parameters import Embedding
from beacon.pipelines.types import Encoder


def embed_statements(
    corpus: pd.DataFrame, encoder: Encoder, settings: Embedding
) -> dict[str, np.ndarray]:
    """Embed the training and validation rows. SMOTE and the surrogate may use no others.

    Args:
        corpus: The curated rows.
        encoder: The pretrained encoder.
        settings: The pooling and the precision.

    Returns:
        The vectors [rows, width] by split.
    """
    from beacon.curation.splits import select_split
    from beacon.training.networks import Network, Pooling
    from beacon.training.prediction import predict_outputs

    embedder = Network(encoder, Pooling(settings.pooling))
    embeddings = {}
    for split in ("train", "validation"):
        tokens = encoder.tokenize(select_split(corpus, split)["input"].tolist())
        title = f"Embedding {split} rows"
        embeddings[split] = predict_outputs(embedder, tokens, settings.precision, title)
    return embeddings
