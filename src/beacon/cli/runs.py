"""`beacon run`, `study`, `runs` and `clean`: train models, and manage the stored results."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

from beacon.cli.overwrite import is_run_table
from beacon.cli.tables import FileOptions, add_output_options
from beacon.framework.start import start_kedro


@click.command("run", add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def run_pipeline(options: tuple[str, ...]) -> None:
    """Train and evaluate. Takes the options of `kedro run`."""
    start_kedro()
    from kedro.framework.cli.project import run as kedro_run

    kedro_run.main(list(options), prog_name="beacon run", standalone_mode=False)


def _parse_seeds(_context: click.Context, _option: click.Parameter, value: str) -> list[int]:
    seeds = [seed.strip() for seed in value.split(",")]
    if not all(seed.isdecimal() and int(seed) < 2**32 for seed in seeds):
        raise click.BadParameter("give non-negative 32-bit integers, such as 42,100,2024")
    return list(dict.fromkeys(map(int, seeds)))


def _parse_params(_context: click.Context, _option: click.Parameter, value: str) -> Any:
    from omegaconf import OmegaConf

    pairs = [pair.strip() for pair in value.split(",") if pair.strip()]
    if not all(pair.find("=") > 0 for pair in pairs):
        raise click.BadParameter("give comma-separated key=value pairs")
    return OmegaConf.to_container(OmegaConf.from_dotlist(pairs))


def _parse_sweep(_context: click.Context, _option: click.Parameter, specs: tuple[str, ...]) -> Any:
    """Parse each key's values as a YAML list, so a value may be a list or a quoted string."""
    import yaml
    from omegaconf import OmegaConf

    sweep: dict[str, list[Any]] = {}
    for key, _, text in (spec.partition("=") for spec in specs):
        try:
            values: Any = OmegaConf.to_container(OmegaConf.create(f"[{text}]"))
        except yaml.YAMLError:
            values = []
        if not values or key.strip() in ("", *sweep):
            raise click.BadParameter("give each key once, with its values: smote.ratio=0.25,0.5,1")
        sweep[key.strip()] = [value for i, value in enumerate(values) if value not in values[:i]]
    return sweep


@click.command("study")
@click.option(
    "--sweep",
    metavar="KEY=A,B,C",
    multiple=True,
    callback=_parse_sweep,
    help="Run the study for each value of KEY. Repeat it to run every combination.",
)
@click.option("--seeds", default="42,100,2024", show_default=True, callback=_parse_seeds)
@click.option("--controls", is_flag=True, help="Also train with class weights and oversampling.")
@click.option("--stack", is_flag=True, help="Also train the ensemble of beacon_stack.")
@click.option("--cluster", metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
@click.option("-e", "--env", help="The configuration environment.")
@click.option(
    "--params", default="", callback=_parse_params, help="As in `kedro run`: key=value,..."
)
def compare_variants(
    sweep: dict[str, list[object]],
    seeds: list[int],
    controls: bool,
    stack: bool,
    cluster: str | None,
    env: str | None,
    params: dict[str, object],
) -> None:
    """Run every variant for every seed, and write one report."""
    from beacon.framework.study import Study, run_study

    study = Study(Path.cwd(), env, params)
    run_one_study = partial(run_study, seeds=seeds, controls=controls, stack=stack, cluster=cluster)
    if sweep:
        start_kedro()
        from beacon.framework.sweep import run_sweep

        click.echo(f"Sweep report: {os.path.relpath(run_sweep(study, sweep, run_one_study))}")
    else:
        run_one_study(study)


@click.command("runs")
@add_output_options
def write_run_table(options: FileOptions) -> None:
    """List the runs under ./data, with their scores and the parameters that differ."""
    from beacon.inference.listing import list_runs

    options.check_overwrite(is_run_table)
    if not (rows := list_runs()):
        raise click.ClickException("There is no run under ./data. Start one with `beacon run`.")
    options.write_table(rows)


@click.command("clean")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--yes", is_flag=True, help="Remove the listed items. Default: a dry run.")
def clean_results(paths: tuple[Path, ...], yes: bool) -> None:
    """List the checkpoints and stale caches under ./data, or the stored results in PATHS."""
    from beacon.cache.cleanup import count_freed_bytes, delete_removables, find_removables

    data_directory = Path("data")
    removables = find_removables(data_directory, paths)
    for item in removables:
        click.echo(f"{item.kind}: {item.path} ({count_freed_bytes([item]) / 1e6:,.1f} MB)")
    total = f"{len(removables)} in all, {count_freed_bytes(removables) / 1e6:,.1f} MB"
    if not removables:
        click.echo("Nothing to remove. To remove a model or a report, give its path.")
    elif yes:
        delete_removables(data_directory, removables)
        click.echo(f"Removed {total}.")
    else:
        click.echo(f"{total}. Add --yes to remove them; interrupted trainings then restart.")


COMMANDS = (run_pipeline, compare_variants, write_run_table, clean_results)
