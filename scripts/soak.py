"""Kill a run at random moments, and check that it still ends with the same predictions.

    python scripts/soak.py [--kills 30] [-- OPTIONS OF beacon run]

It runs in a temporary directory, so paths in the options must be absolute.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from beacon.cache.versions import list_versions

FIRST_NODE = "INFO Running"


def time_run(
    directory: Path, options: tuple[str, ...], kill_after: float | None = None
) -> float | None:
    """Return the seconds of `beacon run` after start-up, or None if killed at `kill_after`."""
    command = [sys.executable, "-m", "beacon", "run", *options]
    with subprocess.Popen(
        command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr
        log = ""
        while FIRST_NODE not in log and (line := process.stderr.readline()):
            log += line
        start = time.monotonic()
        try:
            log += process.communicate(timeout=kill_after)[1]
        except subprocess.TimeoutExpired:
            process.kill()
            return None
    if process.returncode or "damaged" in log:
        raise click.ClickException(f"A run failed, or met a damaged result:\n{log[-2000:]}")
    return time.monotonic() - start


def hash_predictions(directory: Path) -> dict[Path, dict[str, str]]:
    """Return the file hashes of each predictions dataset in the project `directory`."""
    datasets = directory.glob("data/07_model_output/*/*/*/predictions.parquet")
    return {path.relative_to(directory): list_versions(path)[0].files for path in datasets}


@click.command()
@click.option("--kills", default=30, show_default=True)
@click.option("--kills-per-run", default=1, show_default=True, help="Kills before a run completes.")
@click.option("--seed", default=0, show_default=True)
@click.argument("options", nargs=-1)
def main(kills: int, kills_per_run: int, seed: int, options: tuple[str, ...]) -> None:
    options = options or ("--pipeline=beacon_m3", "--params=checkpoint_seconds=1")
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        duration = time_run(directory, options) or 0.0
        expected = hash_predictions(directory)
        if not expected:
            raise click.ClickException("These options make no predictions to compare.")
        kill_count = 0
        while kill_count < kills:
            shutil.rmtree(directory / "data")
            for _ in range(min(kills_per_run, kills - kill_count)):
                delay = rng.uniform(0, duration / kills_per_run**0.5)
                kill_count += time_run(directory, options, delay) is None
            time_run(directory, options)
            if hash_predictions(directory) != expected:
                raise click.ClickException(f"The predictions differ after {kill_count} kills.")
            click.echo(f"{kill_count} of {kills} kills: identical predictions")


if __name__ == "__main__":
    main()
