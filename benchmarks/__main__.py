"""`python -m benchmarks [NAME...] [--data DIRECTORY] [--model DIRECTORY]`"""

import sys
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import Inputs, Result, time_in_subprocess

BENCHMARKS = (
    *("swarm", "smote", "steps", "time_to_f1", "study"),
    *("screen", "bootstrap", "curation", "commands", "runs", "splitter", "ask", "review"),
)
DIRECTORY = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS))
@click.option(
    "--data", type=DIRECTORY, help="Holds registry/ and kaggle/. Default: the demo corpus."
)
@click.option("--model", type=DIRECTORY, help="A beacon_stack model for registry text.")
@click.option("--category-model", type=DIRECTORY, help="A `categories` model that reads English.")
def main(names: tuple[str, ...], **directories: Path | None) -> None:
    """Print a Markdown table. Exits with 1 if BEACoN and a baseline disagree."""
    click.echo("| Work | Baseline | BEACoN | Speed-up | Target | Notes |\n" + "|---" * 6 + "|")
    results: list[Result] = []
    for name in names or BENCHMARKS:
        module = import_module(f"benchmarks.{name}")
        for result in time_in_subprocess(module.run_benchmark, Inputs(**directories)).value:
            click.echo(result.to_markdown())
            results.append(result)
    sys.exit(0 if all(result.agrees for result in results) else 1)


if __name__ == "__main__":
    main()
