"""Run every variant for several seeds, locally or on a Dask cluster, then the report."""

import logging
import threading
from pathlib import Path
from typing import Any, NamedTuple

from beacon.config.variants import STACK, VARIANTS, get_variant
from beacon.errors import BeaconError
from beacon.framework.start import start_kedro

logger = logging.getLogger(__name__)
_one_run_per_process = threading.Lock()  # Kedro and torch keep global state


class Study(NamedTuple):
    """The session options that all runs of a study share."""

    directory: Path  # holds data/ and any conf/; a cluster's workers must see it at this path
    env: str | None
    params: dict[str, Any]


def run_study(
    study: Study, seeds: list[int], controls: bool, stack: bool, cluster: str | None
) -> None:
    """Train every variant for every seed, and write the pooled report.

    Args:
        study: The session options.
        seeds: The values of the parameter `seed`.
        controls: Whether to train the controls too.
        stack: Whether to train the stack too.
        cluster: The address of a Dask scheduler, or None to run in this process.

    Raises:
        BeaconError: The parameters are invalid, the cluster is unreachable, or a run fails.
    """
    if "seed" in study.params:
        raise BeaconError("A study takes its seeds from --seeds. Remove seed from --params.")
    variants = _list_variants(study, controls, stack)
    if cluster:
        _run_on_cluster(cluster, study, variants, seeds)
    else:
        for number, seed in enumerate(seeds, start=1):
            logger.info("Seed %d (%d of %d)", seed, number, len(seeds))
            run_to_outputs(study, seed, [f"{variant}.model" for variant in variants])
    run_to_outputs(study, seeds[0], [], pipelines=["data_curation", "evaluation"])


def load_context(study: Study) -> Any:
    """Return the Kedro context of `study`, which validates its parameters."""
    with start_kedro().create(
        study.directory, env=study.env, runtime_params=study.params
    ) as session:
        return session.load_context()


def _list_variants(study: Study, controls: bool, stack: bool) -> dict[str, str | None]:
    """Map each variant to the one that must run first, whose training it may reuse."""
    parameters = load_context(study).config_loader.parameters
    from kedro.framework.project import pipelines  # after `start_kedro`, which sets its logging

    outputs = pipelines["all_variants"].all_outputs()
    found = sorted(name.removesuffix(".model") for name in outputs if name.endswith(".model"))
    table = {name: get_variant(name) for name in (*VARIANTS, *found) if name != STACK}
    variants = {
        name: each.predecessor for name, each in table.items() if controls or not each.is_control
    }
    return variants | ({STACK: next(iter(parameters.stack.variants), None)} if stack else {})


def run_to_outputs(
    study: Study,
    seed: int,
    outputs: list[str],
    *_dependencies: None,
    pipelines: list[str] | None = None,
) -> None:
    """Run the nodes that `outputs` need.

    Args:
        study: The session options.
        seed: The value of the parameter `seed`.
        outputs: Dataset names; if empty, every node runs.
        *_dependencies: Unused results of the Dask tasks that must finish first.
        pipelines: The pipelines to take the nodes from. Default: `all_variants`.
    """
    if not study.directory.is_dir():
        raise BeaconError(f"This worker cannot see {study.directory}. Run from a shared directory.")
    with _one_run_per_process:
        params = study.params | {"seed": seed}
        with start_kedro().create(study.directory, env=study.env, runtime_params=params) as session:
            session.run(pipeline_names=pipelines or ["all_variants"], to_outputs=outputs)


def _run_on_cluster(
    address: str, study: Study, variants: dict[str, str | None], seeds: list[int]
) -> None:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise BeaconError(
            "--cluster needs Dask. Install BEACoN with its `cluster` extra."
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BeaconError(f"No Dask scheduler answers at {address} ({error}).") from None
    with client:
        logger.info("Waiting for a worker at %s", address)
        client.wait_for_workers(1)
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        on_gpu = any("GPU" in worker["resources"] for worker in workers)
        options = {"resources": {"GPU": 1} if on_gpu else None, "pure": False}
        shared = client.submit(run_to_outputs, study, seeds[0], ["neighbour_graph"], **options)
        runs: dict[tuple[str, int], Any] = {}
        for seed in seeds:
            for variant in variants:
                earlier = runs.get((variants[variant] or "", seed), shared)
                outputs = [f"{variant}.model"]
                runs[variant, seed] = client.submit(
                    run_to_outputs, study, seed, outputs, earlier, **options
                )
        names = {future: name for name, future in runs.items()}
        for done, future in enumerate(as_completed(names, loop=client.loop), start=1):
            try:
                future.result()
            except KilledWorker:
                raise BeaconError(
                    f"Several workers died on {names[future]}. Give them more memory, and run "
                    "the same command again: it resumes."
                ) from None
            logger.info("Finished %s, seed %d (%d of %d)", *names[future], done, len(runs))
