"""List the stored runs, with the parameters in which they differ."""

import logging
from collections.abc import Iterator
from typing import Any

from beacon.cache.versions import MANIFEST, StoredVersion, read_versions
from beacon.errors import BeaconError
from beacon.inference.discovery import MODELS_DIRECTORY
from beacon.inference.record import CategorizerRecord, ModelRecord

logger = logging.getLogger(__name__)
RECORD_CLASSES: dict[str, Any] = {"model": ModelRecord, "categorizer": CategorizerRecord}
COLUMNS = ("experiment", "variant", "seed", "validation_f1", "test_f1", "test_auprc", "created")
IGNORED_KEYS = ("experiment", "seed", "checkpoint_seconds", "tracking", "report.", "external.")


def list_runs() -> list[dict[str, Any]]:
    """Return a row per model under ./data, oldest first. Earlier releases stored no parameters."""
    patterns = (f"*/*/seed_*/{name}/*/{MANIFEST}" for name in RECORD_CLASSES)
    versions = read_versions(path for each in patterns for path in MODELS_DIRECTORY.glob(each))
    runs = []
    for version in sorted(versions, key=lambda each: (each.directory.name[:24], each.directory)):
        try:
            runs.append((version, *describe_run(version)))
        except BeaconError as error:
            logger.warning("Skipping a run: %s", error)
    known = [parameters for *_, parameters in runs if parameters]
    differing = [
        key
        for key in dict.fromkeys(key for parameters in known for key in parameters)
        if not key.startswith(IGNORED_KEYS) and any(p.get(key) != known[0].get(key) for p in known)
    ]
    return [
        scores | {key: parameters.get(key) for key in differing} | {"model": str(version.data)}
        for version, scores, parameters in runs
    ]


def describe_run(version: StoredVersion) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the `COLUMNS` of the stored model `version`, and its parameters by dotted key.

    Raises:
        BeaconError: If the model's record is damaged or of a newer format.
    """
    record = RECORD_CLASSES[version.data.name].read(version.data)
    test: dict[str, float] = next(iter(getattr(record, "test_scores", {}).values()), {})
    metrics = (record.validation_f1, test.get("f1"), test.get("auprc"))
    scores = (None if value is None else round(value, 4) for value in metrics)
    experiment, name = version.directory.parents[3].name, version.directory.name
    values = (experiment, record.variant, record.seed, *scores, name.rpartition("-")[0])
    parameters = dict(_flatten_parameters(version.notes.get("parameters", {})))
    return dict(zip(COLUMNS, values, strict=True)), parameters


def _flatten_parameters(parameters: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in parameters.items():
        if isinstance(value, dict):
            yield from _flatten_parameters(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
