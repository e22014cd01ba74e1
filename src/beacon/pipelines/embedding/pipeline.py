from kedro.pipeline import Node, Pipeline

from beacon.pipelines.embedding.nodes import embed_statements


def create_pipeline() -> Pipeline:
    """Create the pipeline from `corpus` to `embeddings`."""
    inputs = ["corpus", "pretrained_encoder", "params:embedding"]
    node = Node(embed_statements, inputs, "embeddings", name="embed_statements")
    return Pipeline([node], tags="embedding")
