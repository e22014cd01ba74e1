from collections.abc import Iterable
from functools import partial, update_wrapper
from typing import Any

from kedro.pipeline import Node, Pipeline

from beacon.config.parameters import Categories
from beacon.config_loader import load_default_parameters
from beacon.pipelines.categories import member_nodes, nodes, student_nodes

# The namespace suffixes of the paper's ablations: its Table 3, and the loss function.
REDUCED, CROSS_ENTROPY = "__less_data", "__cross_entropy"
REDUCED_FRACTION = 0.75
CORPUS, SUMMARY = {"corpus": "category_corpus"}, {"summary": "category_corpus_summary"}
SETTINGS = {"settings": "params:categories", "seed": "params:seed"}


def create_pipeline(settings: Categories | None = None) -> Pipeline:
    """Create the ensemble's nodes, and those of each member with its name as their namespace.

    Args:
        settings: The parameters that name the members. Default: those in `conf/`.
    """
    settings = settings or load_default_parameters().categories
    members = settings.members
    reduced = [name for name, member in members.items() if member.ablate]
    cross_entropy = [name for name in reduced if members[name].kind == "transformer"]
    stacking = CORPUS | {"method": "params:categories.combiner"}
    packaging = CORPUS | SUMMARY | SETTINGS | {"fast_scoring": "params:fast_scoring"}
    packaging |= _map_datasets(
        members, "member_encoder", "final_weights", "member_history", "member_logits"
    )
    analysis = CORPUS | SUMMARY | {"settings": "params:report", "final": "final_categories"}
    analysis |= _map_datasets(
        [*members, *(n + CROSS_ENTROPY for n in cross_entropy)], "member_history"
    )
    parts: list[Node | Pipeline] = [
        *(_create_member_pipeline(name) for name in members),
        *(
            _create_member_pipeline(name, REDUCED, share=REDUCED_FRACTION).to_outputs(
                f"{name}{REDUCED}.member_logits"
            )
            for name in reduced
        ),
        *(
            _create_member_pipeline(name, CROSS_ENTROPY, gamma=0).to_outputs(
                f"{name}{CROSS_ENTROPY}.member_history"
            )
            for name in cross_entropy
        ),
    ]
    if settings.student and settings.student.path:
        teachers = [name for name, each in members.items() if getattr(each, "multilingual", False)]
        parts.append(_create_student_pipeline(teachers))
        packaging |= {name: name for name in ("student_encoder", "student_weights", "student_rows")}
    if reduced:
        logits = {f"{name}.logits": f"{name}{REDUCED}.member_logits" for name in reduced}
        parts.append(
            Node(
                nodes.stack_reduced_members,
                inputs=stacking | logits,
                outputs="reduced_predictions",
                name="stack_reduced_members",
            )
        )
        analysis["reduced"] = "reduced_predictions"
    return Pipeline(
        [
            Node(
                member_nodes.curate_categories,
                inputs=[
                    "category_source",
                    "params:categories.cleaning",
                    "params:categories.deduplicate",
                    "params:categories.redraw_validation",
                    "params:split",
                ],
                outputs=["category_corpus", "category_corpus_summary"],
                name="curate_categories",
            ),
            *parts,
            Node(
                nodes.stack_members,
                inputs=stacking | _map_datasets(members, "member_logits"),
                outputs=["category_predictions", "category_panels"],
                name="stack_members",
            ),
            Node(
                nodes.package_categorizer,
                inputs=packaging | {"choice": "category_panels"},
                outputs="categorizer",
                name="package_categorizer",
            ),
            Node(
                nodes.apply_categorizer,
                inputs=["category_corpus", "categorizer"],
                outputs="final_categories",
                name="apply_categorizer",
            ),
            Node(
                nodes.write_submission,
                inputs="final_categories",
                outputs="category_submission",
                name="write_submission",
            ),
            Node(
                nodes.analyze_categories,
                inputs=analysis
                | {"predictions": "category_predictions", "choice": "category_panels"},
                outputs="category_results",
                name="analyze_categories",
            ),
            Node(
                nodes.report_categories,
                inputs=["category_results", "parameters"],
                outputs=["confusion_figure", "losses_figure", "category_tables", "category_report"],
                name="report_categories",
            ),
        ],
        tags="categories",
    )


def _map_datasets(members: Iterable[str], *datasets: str) -> dict[str, str]:
    return {f"{name}.{dataset}": f"{name}.{dataset}" for name in members for dataset in datasets}


def _create_member_pipeline(name: str, suffix: str = "", **ablation: Any) -> Pipeline:
    shared = ["category_corpus", "member_encoder"]
    train = member_nodes.train_member
    return Pipeline(
        [
            Node(
                update_wrapper(partial(train, **ablation), train),
                inputs=[*shared, "checkpoints", "params:member", "params:seed"],
                outputs=["member_weights", "member_history"],
                name="train_member",
                tags="training",
            ),
            Node(
                member_nodes.score_member,
                inputs=[*shared, "member_weights", "params:member"],
                outputs="member_logits",
                name="score_member",
            ),
            Node(
                member_nodes.finish_member,
                inputs=[
                    *shared,
                    "checkpoints",
                    "member_weights",
                    "params:member",
                    "params:seed",
                    "params:final_fit",
                ],
                outputs="final_weights",
                name="finish_member",
                tags="training",
            ),
        ],
        namespace=name + suffix,
        inputs={"category_corpus": "category_corpus", "member_encoder": f"{name}.member_encoder"},
        parameters={
            "member": f"categories.members.{name}",
            "final_fit": "categories.final_fit",
            "seed": "seed",
        },
    )


def _create_student_pipeline(teachers: list[str]) -> Pipeline:
    return Pipeline(
        [
            Node(
                student_nodes.label_for_student,
                inputs={"student_source": "student_source", **SUMMARY, **SETTINGS}
                | _map_datasets(teachers, "member_encoder", "final_weights"),
                outputs="student_rows",
                name="label_for_student",
            ),
            Node(
                student_nodes.train_student,
                inputs=[
                    "student_rows",
                    "student_encoder",
                    "student_checkpoints",
                    *SETTINGS.values(),
                ],
                outputs="student_weights",
                name="train_student",
                tags="training",
            ),
        ]
    )
