from kedro.pipeline import Node, Pipeline

from beacon.pipelines.data_curation import nodes


def create_pipeline() -> Pipeline:
    """Create the pipeline from `source` to `corpus`."""
    return Pipeline(
        [
            Node(
                nodes.read_statements,
                inputs="source",
                outputs=["statements", "source_summary"],
                name="read_statements",
            ),
            Node(
                nodes.build_corpus,
                inputs=[
                    "statements",
                    "source_summary",
                    "vocabulary",
                    "params:disease",
                    "params:curation",
                    "params:split",
                ],
                outputs=["corpus", "corpus_summary"],
                name="build_corpus",
            ),
            Node(
                nodes.gather_every_disease,
                inputs=[
                    "statements",
                    "corpus",
                    "corpus_summary",
                    "params:stack.spare_rows",
                    "params:stack.target_repeats",
                    "params:stack.opposites",
                ],
                outputs="every_disease_rows",
                name="gather_every_disease",
            ),
            Node(nodes.compose_pairs, "corpus_summary", "pair_rows", name="compose_pairs"),
        ],
        tags="data_curation",
    )
