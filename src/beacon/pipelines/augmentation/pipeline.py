from collections.abc import Callable, Iterable
from typing import Any

from kedro.pipeline import Node, Pipeline

from beacon.pipelines.augmentation import nodes

SMOTE_INPUTS = ["corpus", "embeddings", "neighbour_graph", "params:neighbours"]


def create_pipeline(samplers: Iterable[str] = ()) -> Pipeline:
    """Create one node per variant, which outputs `<variant>.training_set`.

    Args:
        samplers: The keys of the parameter `samplers`, each of which is a further variant.
    """
    return Pipeline(
        [
            Node(
                nodes.build_neighbour_graph,
                inputs=["corpus", "embeddings", "params:neighbours", "params:device"],
                outputs="neighbour_graph",
                name="build_neighbour_graph",
            ),
            create_variant_node("m1", nodes.keep_rows, ["corpus"]),
            create_variant_node(
                "m2",
                nodes.apply_smote,
                [*SMOTE_INPUTS, "params:smote", "params:seed"],
                extra_outputs=["synthetics"],
            ),
            create_variant_node(
                "m2_5",
                nodes.apply_smote,
                [*SMOTE_INPUTS, "params:smote", "params:seed", "params:filter"],
                extra_outputs=["synthetics"],
            ),
            create_variant_node("opposites", nodes.add_opposites, ["corpus", "corpus_summary"]),
            create_variant_node("class_weights", nodes.weight_classes, ["corpus", "params:smote"]),
            create_variant_node(
                "oversampling", nodes.oversample_randomly, ["corpus", "params:smote", "params:seed"]
            ),
            *(
                create_variant_node(
                    name,
                    nodes.apply_library_sampler,
                    ["corpus", "embeddings", f"params:samplers.{name}", "params:seed"],
                )
                for name in samplers
            ),
        ],
        tags="augmentation",
    )


def create_variant_node(
    variant: str, function: Callable[..., Any], inputs: list[str], extra_outputs: Iterable[str] = ()
) -> Node:
    """Create the node that defines a variant.

    Args:
        variant: The variant's name, which becomes the namespace of the node and its outputs.
        function: Returns the `training_set`, the `augmentation_summary` and any `extra_outputs`.
        inputs: The datasets and parameters that `function` takes.
        extra_outputs: The names of its further results.
    """
    names = ["training_set", "augmentation_summary", *extra_outputs]
    outputs = [f"{variant}.{name}" for name in names]
    return Node(function, inputs, outputs, name=function.__name__, namespace=variant)
