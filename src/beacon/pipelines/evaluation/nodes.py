"""The report's nodes. Each variant's finished runs are an input named after the variant."""

from typing import Any

import pandas as pd

from beacon.config.parameters import Report
from beacon.config.records import CorpusSummary
from beacon.curation.preparation import Preparation
from beacon.evaluation.results import FinishedRuns, StudyResults
from beacon.reporting import page, tables


def predict_baselines(corpus: pd.DataFrame, every_disease_rows: pd.DataFrame) -> pd.DataFrame:
    """Predict `corpus` with the keyword rule, and with TF-IDF fitted to `every_disease_rows`."""
    from beacon.evaluation.controls import predict_keyword_rule, predict_tfidf_regression

    rows = predict_tfidf_regression(corpus, every_disease_rows)
    return pd.concat([rows, predict_keyword_rule(rows)])


def analyze_study(
    baselines: pd.DataFrame,
    corpus_summary: CorpusSummary,
    settings: Report,
    **finished: FinishedRuns,
) -> StudyResults:
    """Compute the tables and the conclusion of the report.

    Args:
        baselines: The result of `predict_baselines`.
        corpus_summary: The summary of the corpus.
        settings: The `report` parameters.
        **finished: Each variant's finished runs.

    Returns:
        The results to render.
    """
    from beacon.evaluation import study

    return study.analyze_runs(finished, baselines, corpus_summary, settings.resamples)


def draw_figures(
    baselines: pd.DataFrame, corpus_summary: CorpusSummary, **finished: FinishedRuns
) -> dict[str, bytes]:
    """Return the figures by name for the `finished` runs, `baselines` and `corpus_summary`."""
    from beacon.evaluation.curves import compute_slice_curves
    from beacon.evaluation.runs import gather_systems, sort_runs
    from beacon.reporting import figures

    runs = sort_runs(finished)
    curves = compute_slice_curves(gather_systems(runs, baselines))
    return figures.draw_figures(curves, [run.summary for run in runs], corpus_summary["demo"])


def export_scores(results: StudyResults) -> pd.DataFrame:
    """Return Table 2 of `results`, the scores of each system."""
    return pd.DataFrame(results["tables"]["table2_scores"])


def export_tables(results: StudyResults) -> dict[str, str]:
    """Return the tables of `results` as text, by file name."""
    return tables.export_tables(results)


def render_report(results: StudyResults, parameters: dict[str, Any], **images: bytes) -> str:
    """Return the HTML report of `results`, with the run's `parameters` and the `images` by name."""
    parameters_yaml = page.dump_parameters(parameters, exclude={"seed", "categories"})
    subject = Preparation(**results["corpus"]["preparation"]).subject
    return page.render_page("report.html", results, images, parameters_yaml, subject=subject)
