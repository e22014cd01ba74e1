"""Print, link and track a run's results, computed or cached."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
from kedro.pipeline import Pipeline

from beacon.cache.versions import is_local, link_as_latest, list_versions
from beacon.config.variants import get_title
from beacon.errors import BeaconError
from beacon.evaluation.results import StudyResults
from beacon.framework.caching import CatalogAdapter
from beacon.framework.tracking import log_models
from beacon.inference.discovery import find_model, get_experiment_directory, save_recommendation
from beacon.inference.record import ModelRecord
from beacon.reporting.terminal import format_external_results, format_results

OUTPUT_TITLES = {
    "categorizer": "Model",
    "category_submission": "Predictions for the unlabelled rows",
    **dict.fromkeys(["tables", "category_tables"], "Tables"),
    **dict.fromkeys(["report", "category_report"], "Report"),
}


def publish_results(pipeline: Pipeline, catalog: Any, data_directory: Path) -> None:
    """Print the scores and paths, update the links, and log the models to MLflow.

    Args:
        pipeline: The nodes that ran or were skipped.
        catalog: The run's catalog.
        data_directory: The directory that holds `latest/`.
    """
    outputs = pipeline.all_outputs()
    results = {name: catalog.load(name) for name in outputs & {"study", "category_results"}}
    for result in results.values():
        click.echo(format_results(result))
    if "external_scores" in outputs:
        click.echo(format_external_results(catalog.load("external_scores")))
    models = [name for name in sorted(outputs) if name.endswith(".model")]
    titles = {name: f"Model {get_title(name.removesuffix('.model'))}" for name in models}
    adapter, versions = CatalogAdapter(catalog), {}
    for name, title in (titles | OUTPUT_TITLES).items():
        if name in outputs and (artifact := adapter.get_artifact(name)):
            versions[name] = artifact.get_version()
            is_linked = name.endswith(("report", "categorizer"))
            _print_path(title, versions[name].data, data_directory if is_linked else None)
    stored = [versions[name] for name in models if name in versions]
    if "study" in results and (path := _find_recommended_model(adapter, results["study"])):
        save_recommendation(path)
        _print_path("Recommended model", path, data_directory)
    elif stored and is_local(stored[0].data):  # link the model that `screen` would take
        with suppress(BeaconError):
            experiment = get_experiment_directory(stored[0].data)
            _print_path("Recommended model", find_model(ModelRecord, experiment)[0], data_directory)
    stored += filter(None, [versions.get("categorizer")])
    if stored and catalog.load("params:tracking") and find_spec("mlflow"):
        log_models(stored, data_directory)


def _find_recommended_model(adapter: CatalogAdapter, study: StudyResults) -> Path | None:
    if not (run := study["recommended_run"]):
        return None
    if not (artifact := adapter.get_artifact(f"{run['variant']}.model")):
        return None
    seed_directory = f"seed_{adapter.catalog.load('params:seed')}"
    path = artifact.path.with_segments(
        str(artifact.path).replace(seed_directory, f"seed_{run['seed']}")
    )
    for version in list_versions(path):
        record = ModelRecord.read(version.data)
        if (record.seed, record.validation_f1) == (run["seed"], run["validation_f1"]):
            return version.data
    return None


def _print_path(title: str, path: Path, data_directory: Path | None) -> None:
    click.echo(f"{title}: {_shorten_path(path)}")
    if data_directory and (link := link_as_latest(path, data_directory)):
        click.echo(f"  also at {_shorten_path(link)}")


def _shorten_path(path: Path) -> Path:
    is_below = is_local(path) and path.is_relative_to(Path.cwd())
    return path.relative_to(Path.cwd()) if is_below else path
