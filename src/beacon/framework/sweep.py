"""A study for each combination of some parameters' values, then one report of them all."""

import json
import logging
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from beacon.cache.versions import CacheKeys, link_as_latest
from beacon.errors import BeaconError
from beacon.evaluation.sweep import SweepPoint, compare_points
from beacon.framework.study import Study, load_context
from beacon.reporting import figures, page
from beacon.storage.hashing import hash_json

logger = logging.getLogger(__name__)


def run_sweep(study: Study, sweep: dict[str, list[Any]], run: Callable[[Study], None]) -> Path:
    """Run a study for each combination of values, and write one report of them all.

    Args:
        study: The session options that the studies share.
        sweep: The values of each swept parameter, by dotted key.
        run: Runs one study.

    Returns:
        The path of the report.

    Raises:
        BeaconError: A value is invalid, or a run fails.
    """
    if "seed" in sweep:
        raise BeaconError("A study takes its seeds from --seeds. Remove seed from --sweep.")
    settings = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
    studies = [_override_parameters(study, values) for values in settings]
    for each in studies:  # an invalid value fails before any training
        load_context(each)
    points = []
    for number, (values, each) in enumerate(zip(settings, studies, strict=True), start=1):
        labels = {key: v if isinstance(v, str) else json.dumps(v) for key, v in values.items()}
        logger.info("Setting %d of %d: %s", number, len(studies), labels)
        run(each)
        context = load_context(each)
        points.append(SweepPoint(labels, context.catalog.load("study")))

    results, swept = compare_points(points), ", ".join(sweep)
    figure = figures.draw_sweep(results["tables"], {each.title: each.values for each in points})
    images = {"sweep": figures.render_png(figure, bool(results["warning"]))}
    parameters = page.dump_parameters(context.params, exclude={"seed", "categories"})
    report = context.catalog.get("sweep_report")
    report.artifact.keys = CacheKeys(*[hash_json(results)] * 3)
    report.save(page.render_page("sweep_report.html", results, images, parameters, swept=swept))
    path = report.artifact.get_version().data
    return link_as_latest(path, study.directory / "data") or path


def _override_parameters(study: Study, values: dict[str, Any]) -> Study:
    merged = OmegaConf.create(study.params)
    for key, value in values.items():
        OmegaConf.update(merged, key, value)
    params: Any = OmegaConf.to_container(merged)
    return study._replace(params=params)
