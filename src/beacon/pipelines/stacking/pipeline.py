from kedro.pipeline import Node, Pipeline

from beacon.config.parameters import Stack
from beacon.config.variants import STACK
from beacon.config_loader import load_default_parameters
from beacon.pipelines.modelling.pipeline import create_decision_node
from beacon.pipelines.stacking import nodes


def create_pipeline(stack: Stack | None = None) -> Pipeline:
    """Create the stack's nodes, and those of each member under `stack__<member>`.

    Namespaces nested in `stack` would make a cycle of kedro-viz's layers.

    Args:
        stack: The parameters that name the members. Default: those in `conf/`.
    """
    stack = stack or load_default_parameters().stack
    namespaces = {name: name for name in stack.variants}
    namespaces |= {name: f"{STACK}__{name}" for name in stack.members}
    logits = {
        f"{name}.{output}": f"{namespace}.{output}"
        for name, namespace in namespaces.items()
        for output in ("logits", "pair_logits")
    }
    trained, histories = {}, {}
    for name, member in stack.members.items():
        trained[f"{name}.encoder"] = f"{STACK}__{name}.member_encoder"
        trained[f"{name}.weights"] = f"{STACK}__{name}.member_weights"
        histories[f"{STACK}__{name}.member_history"] = member.kind
    for name in stack.variants:
        trained |= {f"{name}.encoder": "pretrained_encoder", f"{name}.weights": f"{name}.weights"}
        histories[f"{name}.history"] = "transformer"
    # The report shows the learning curve of the first network.
    history = min(histories, key=lambda name: histories[name] != "transformer")
    shared = {name: name for name in ("corpus", "pair_rows", "every_disease_rows")}
    combination = Pipeline(
        [
            Node(
                nodes.combine_members,
                inputs=shared | logits,
                outputs=["logits", "pair_logits", "combination"],
                name="combine_members",
            ),
            create_decision_node(STACK, history, "combination"),
            Node(
                nodes.package_stack,
                inputs={name: name for name in ("predictions", "run_summary", "corpus_summary")}
                | {key: f"params:{key}" for key in ("stack", "model", "training", "fast_scoring")}
                | trained,
                outputs="model",
                name="package_stack",
            ),
        ],
        namespace=STACK,
        inputs={*shared, "corpus_summary", history, *logits.values(), *trained.values()},
        parameters={"stack", "model", "training", "decision", "fast_scoring", "seed"},
    )
    return Pipeline([combination, *map(_create_member_pipeline, stack.members)], tags="stacking")


def _create_member_pipeline(name: str) -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.train_on_every_disease,
                inputs=[
                    "corpus",
                    "every_disease_rows",
                    "member_encoder",
                    "checkpoints",
                    "params:member",
                    "params:training.f1_threshold",
                    "params:seed",
                ],
                outputs=["member_weights", "member_history"],
                name="train_on_every_disease",
                tags="training",
            ),
            Node(
                nodes.score_held_out_rows,
                inputs=["corpus", "pair_rows", "member_encoder", "member_weights", "params:member"],
                outputs=["logits", "pair_logits"],
                name="score_held_out_rows",
            ),
        ],
        namespace=f"{STACK}__{name}",
        inputs={"corpus", "pair_rows", "every_disease_rows"},
        parameters={
            "member": f"stack.members.{name}",
            "training.f1_threshold": "training.f1_threshold",
            "seed": "seed",
        },
    )
