"""Log stored models to MLflow, each as one MLflow run."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock

from beacon.cache.versions import LOCKS, StoredVersion
from beacon.inference.listing import describe_run
from beacon.storage.hashing import hash_json

logger = logging.getLogger(__name__)
STORE = "mlflow.db"
SCORES = ("validation_f1", "test_f1", "test_auprc")
CLIENT_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    # With MLflow's own values, an unreachable server blocks for minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
}


def log_models(versions: list[StoredVersion], data_directory: Path) -> None:
    """Log each model once. A failure is a warning, because the models are already stored.

    Args:
        versions: The stored models.
        data_directory: Holds the store, unless `MLFLOW_TRACKING_URI` names another.
    """
    for name, value in CLIENT_DEFAULTS.items():
        os.environ.setdefault(name, value)
    store, uri = data_directory / STORE, os.environ.get("MLFLOW_TRACKING_URI")
    # Importing MLflow takes longer than a cached run. The local store's own time of modification
    # shows that nothing has changed since these models were logged.
    marker = data_directory / LOCKS / f"{STORE}-{hash_json([str(v.data) for v in versions])}"
    with suppress(OSError):
        if not uri and marker.read_text() == str(store.stat().st_mtime_ns):
            return
    try:
        from mlflow import MlflowClient

        with FileLock(data_directory / LOCKS / STORE):  # concurrent runs would each create tables
            client = MlflowClient(uri or f"sqlite:///{quote(store.as_posix(), safe='/:')}")
            for version in versions:
                _log_model(client, version)
            if not uri:
                marker.write_text(str(store.stat().st_mtime_ns))
    except Exception as error:  # the client also raises those of SQLAlchemy, requests and plugins
        logger.warning(
            "The models are stored, but logging to MLflow failed (%s). Check "
            "MLFLOW_TRACKING_URI and run the same command again, or set tracking=false.",
            str(error).partition("\n")[0],
        )


def _log_model(client: Any, version: StoredVersion) -> None:
    from mlflow.entities import Metric, Param

    run, parameters = describe_run(version)
    known = client.get_experiment_by_name(run["experiment"])
    experiment = known.experiment_id if known else client.create_experiment(run["experiment"])
    tags = {"variant": run["variant"], "fingerprint": version.keys.fingerprint}
    query = " and ".join(f"tags.{name} = '{value}'" for name, value in tags.items())
    if client.search_runs([experiment], f"{query} and attributes.status = 'FINISHED'"):
        return
    name = f"{run['variant']}, seed {run['seed']}"
    created = client.create_run(experiment, tags=tags | {"model": str(version.data)}, run_name=name)
    run_id, time = created.info.run_id, created.info.start_time
    client.log_batch(
        run_id,
        [Metric(score, run[score], time, 0) for score in SCORES if run[score] is not None],
        [Param(key, str(value)) for key, value in parameters.items()],
    )
    client.set_terminated(run_id)
