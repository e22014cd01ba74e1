from collections.abc import Iterable

from kedro.pipeline import Node, Pipeline

from beacon.config.variants import TITLES
from beacon.pipelines.evaluation import nodes

FIGURES = (
    "errors",
    "reliability",
    "precision_recall",
    "roc",
    "workload",
    "swarm",
    "filter",
    "learning",
)


def create_pipeline(variants: Iterable[str] = TITLES) -> Pipeline:
    """Create the pipeline that reports on those of `variants` that have finished runs."""
    runs = {name: f"{name}.finished_runs" for name in variants}
    shared = {"baselines": "baseline_predictions", "corpus_summary": "corpus_summary"}
    figures = {name: f"{name}_figure" for name in FIGURES}
    return Pipeline(
        [
            Node(
                nodes.predict_baselines,
                inputs=["corpus", "every_disease_rows"],
                outputs="baseline_predictions",
                name="predict_baselines",
            ),
            Node(
                nodes.analyze_study,
                inputs={**shared, "settings": "params:report", **runs},
                outputs="study",
                name="analyze_study",
            ),
            Node(nodes.draw_figures, shared | runs, figures, name="draw_figures"),
            Node(nodes.export_tables, "study", "tables", name="export_tables"),
            Node(nodes.export_scores, "study", "scores", name="export_scores"),
            Node(
                nodes.render_report,
                inputs={"results": "study", "parameters": "parameters", **figures},
                outputs="report",
                name="render_report",
            ),
        ],
        tags="evaluation",
    )
