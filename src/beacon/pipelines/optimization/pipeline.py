from kedro.pipeline import Pipeline

from beacon.pipelines.augmentation.pipeline import SMOTE_INPUTS, create_variant_node
from beacon.pipelines.optimization.nodes import search_and_augment


def create_pipeline() -> Pipeline:
    """Create the pipeline that outputs `m3.training_set`."""
    node = create_variant_node(
        "m3",
        search_and_augment,
        [*SMOTE_INPUTS, "params:search", "params:seed"],
        extra_outputs=["synthetics", "swarm_evaluations"],
    )
    return Pipeline([node], tags="optimization")
