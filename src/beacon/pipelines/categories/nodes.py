"""Combine and evaluate the members. Per-member inputs are named `<member>.<dataset>`."""

from typing import Any, TypedDict

import numpy as np
import pandas as pd

from beacon.config.parameters import Categories, Report
from beacon.config.records import CategorySummary, History
from beacon.evaluation.results import CategoryResults
from beacon.inference.categorizer import Categorizer, CategoryPrediction
from beacon.inference.combiners import Combiner
from beacon.inference.distillation import fit_word_ngrams
from beacon.inference.record import CategorizerRecord
from beacon.members.interface import Member, Weights
from beacon.pipelines.categories.member_nodes import build_members, create_multilingual_vote
from beacon.pipelines.types import Encoder
from beacon.reporting import page, tables


class CombinerChoice(TypedDict):
    """The chosen combiner and its macro F1, as stored in JSON."""

    combiner: dict[str, Any]  # a `Combiner`
    validation_f1: float  # cross-validated


def stack_members(
    corpus: pd.DataFrame, method: str, **logits: dict[str, np.ndarray]
) -> tuple[pd.DataFrame, CombinerChoice]:
    """Fit the combiners, and choose one.

    Args:
        corpus: The category corpus.
        method: A combiner method, or `best`.
        **logits: Each member's result of `score_member`.

    Returns:
        The class indices that each member and method predicts, and the choice.
    """
    from beacon.inference.choice import choose_for_categories

    predictions, combiner, f1 = choose_for_categories(corpus, _key_by_member(logits), method)
    return predictions, CombinerChoice(combiner=combiner.model_dump(), validation_f1=f1)


def stack_reduced_members(
    corpus: pd.DataFrame, method: str, **logits: dict[str, np.ndarray]
) -> pd.DataFrame:
    """Return the predictions for `corpus` from the data ablation's `logits` and `method`."""
    return stack_members(corpus, method, **logits)[0]


def package_categorizer(
    corpus: pd.DataFrame,
    summary: CategorySummary,
    settings: Categories,
    choice: CombinerChoice,
    seed: int,
    fast_scoring: list[str],
    student_encoder: Encoder | None = None,
    student_weights: Weights | None = None,
    student_rows: pd.DataFrame | None = None,
    **trained: Any,
) -> Categorizer:
    """Assemble the categorizer.

    Args:
        corpus: The category corpus.
        summary: Its summary.
        settings: The `categories` parameters.
        choice: The combiner from `stack_members`.
        seed: The run's seed, for the record.
        fast_scoring: The model gets a cascade if this contains `categories`.
        student_encoder: The student's pretrained encoder, if there is a student.
        student_weights: The result of `train_student`.
        student_rows: The result of `label_for_student`.
        **trained: Each member's encoder, final weights, history and logits.

    Returns:
        The model to store.
    """
    from beacon.curation.splits import select_split
    from beacon.inference.acceleration import add_category_cascade
    from beacon.members.network import NetworkMember

    members = build_members(settings.members, trained)
    hardware = {trained[f"{name}.member_history"]["hardware"] for name in members} - {""}
    record = CategorizerRecord(
        variant="categories",
        seed=seed,
        corpus=summary,
        hardware="; ".join(sorted(hardware)),
        validation_f1=choice["validation_f1"],
        combiner=Combiner(**choice["combiner"]),
        cleaning=settings.cleaning,
        foreign=create_multilingual_vote(settings.members),
    )
    exact, student = Categorizer(members, record), list[Member]()
    if record.variant not in fast_scoring:
        return exact
    if settings.student and student_encoder and student_weights:
        student = [
            NetworkMember.build(settings.student.network, student_encoder, student_weights),
            fit_word_ngrams(student_rows, len(summary["categories"])),
        ]
    logits = {name: trained[f"{name}.member_logits"]["validation"] for name in members}
    held_out_logits = None if settings.final_fit else logits
    return add_category_cascade(exact, select_split(corpus, "validation"), held_out_logits, student)


def apply_categorizer(corpus: pd.DataFrame, model: Categorizer) -> pd.DataFrame:
    """Return the stored `model`'s predictions for the test and unlabelled rows of `corpus`."""
    from beacon.curation.categories import UNLABELLED

    rows = corpus[corpus["part"].isin(["test", UNLABELLED])]
    predicted = model.categorize_inputs(rows["input"].tolist(), "Scoring", native_only=True)
    table = pd.DataFrame(predicted, columns=CategoryPrediction._fields)
    return rows[["id", "part"]].reset_index(names="row").join(table)


def write_submission(final: pd.DataFrame) -> str:
    """Format the unlabelled rows of the predictions `final` as lines of id, tab and category."""
    from beacon.curation.categories import UNLABELLED
    from beacon.curation.splits import select_split

    rows = select_split(final, UNLABELLED)
    return "".join(f"{row.id or row.row}\t{row.category}\n" for row in rows.itertuples())


def analyze_categories(
    corpus: pd.DataFrame,
    summary: CategorySummary,
    predictions: pd.DataFrame,
    choice: CombinerChoice,
    final: pd.DataFrame,
    settings: Report,
    reduced: pd.DataFrame | None = None,
    **histories: History,
) -> CategoryResults:
    """Compute the tables of the category report.

    Args:
        corpus: The category corpus.
        summary: Its summary.
        predictions: The predictions from `stack_members`.
        choice: The combiner from `stack_members`.
        final: The result of `apply_categorizer`.
        settings: The `report` parameters.
        reduced: The result of `stack_reduced_members`, if any member is ablated.
        **histories: Each member's training history.

    Returns:
        The results to render.
    """
    from beacon.evaluation import categories

    method, by_member = choice["combiner"]["method"], _key_by_member(histories)
    return categories.analyze_results(
        corpus, summary, predictions, reduced, final, method, by_member, settings.resamples
    )


def report_categories(
    results: CategoryResults, parameters: dict[str, Any]
) -> tuple[bytes, bytes, dict[str, str], str]:
    """Render `results` and `parameters` as two figures, the table files and the HTML report."""
    from beacon.reporting import category_figures

    images = category_figures.draw_figures(results)
    parameters_yaml = page.dump_parameters(
        parameters, include={"seed", "source", "split", "categories"}
    )
    report = page.render_page("category_report.html", results, images, parameters_yaml)
    return images["confusion"], images["losses"], tables.export_tables(results), report


def _key_by_member(inputs: dict[str, Any]) -> dict[str, Any]:
    return {name.partition(".")[0]: value for name, value in sorted(inputs.items())}
