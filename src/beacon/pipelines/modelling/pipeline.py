from collections.abc import Iterable
from functools import partial, update_wrapper

from kedro.pipeline import Node, Pipeline

from beacon.config.variants import VARIANTS
from beacon.pipelines.modelling import nodes

NETWORK_PARAMETERS = ["params:model", "params:training"]


def create_pipeline(variants: Iterable[str] = VARIANTS) -> Pipeline:
    """Create the same nodes for each of `variants`, with its name as their namespace."""
    return Pipeline(map(_create_variant_pipeline, variants), tags="modelling")


def _create_variant_pipeline(variant: str) -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.train_classifier,
                inputs=[
                    "corpus",
                    "training_set",
                    "pretrained_encoder",
                    "checkpoints",
                    *NETWORK_PARAMETERS,
                    "params:seed",
                ],
                outputs=["weights", "history"],
                name="train_classifier",
                tags="training",
            ),
            Node(
                nodes.score_held_out_rows,
                inputs=[
                    "corpus",
                    "pair_rows",
                    "training_set",
                    "pretrained_encoder",
                    "weights",
                    *NETWORK_PARAMETERS,
                    "params:seed",
                ],
                outputs=["logits", "pair_logits"],
                name="score_held_out_rows",
            ),
            create_decision_node(variant, "history", "augmentation_summary"),
            Node(
                nodes.package_model,
                inputs=[
                    "pretrained_encoder",
                    "weights",
                    "predictions",
                    "run_summary",
                    "corpus_summary",
                    *NETWORK_PARAMETERS,
                    "params:fast_scoring",
                ],
                outputs="model",
                name="package_model",
            ),
        ],
        namespace=variant,
        inputs={"corpus", "corpus_summary", "pair_rows", "pretrained_encoder"},
        parameters={"model", "training", "decision", "fast_scoring", "seed"},
    )


def create_decision_node(variant: str, history: str, summary: str) -> Node:
    """Create the node that turns `logits` into predictions.

    Args:
        variant: The name under which the run is reported.
        history: The dataset with the training history.
        summary: The dataset that describes the training set.
    """
    function = nodes.apply_decision_rule
    return Node(
        update_wrapper(partial(function, variant=variant), function),
        inputs=[
            "corpus",
            "pair_rows",
            "logits",
            "pair_logits",
            history,
            summary,
            "params:decision",
            "params:seed",
        ],
        outputs=["predictions", "run_summary", "finished_runs"],
        name="apply_decision_rule",
    )
