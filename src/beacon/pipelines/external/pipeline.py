from kedro.pipeline import Node, Pipeline

from beacon.pipelines.external.nodes import score_external_corpus


def create_pipeline() -> Pipeline:
    """Create the pipeline from `m3.model` and `external_source` to `external_scores`."""
    inputs = ["m3.model", "corpus", "external_source", "params:curation"]
    node = Node(score_external_corpus, inputs, "external_scores", name="score_external_corpus")
    return Pipeline([node], tags="external")
