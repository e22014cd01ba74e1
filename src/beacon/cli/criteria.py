"""`beacon fetch` and `beacon criteria`: download trials, and split them into criteria."""

from pathlib import Path
from typing import Any

import click

from beacon.cli.overwrite import check_overwrite, force_option, is_criteria_table, is_study_download
from beacon.cli.tables import PATH, FileOptions, add_file_options, print_message


@click.command("criteria")
@add_file_options
def split_trials(options: FileOptions) -> None:
    """Split trials into one row per criterion. FILE may be a directory, a glob or -."""
    from beacon.readers import add_criteria_columns

    rows = options.read_rows()
    options.check_overwrite(is_criteria_table)
    options.write_table(map(add_criteria_columns, rows), is_criteria_table)


@click.command("fetch")
@click.option("--condition", required=True, help="The condition to search the registry for.")
@click.option("-o", "--output", type=PATH, required=True, help="A .jsonl or .jsonl.gz file.")
@click.option(
    "--status",
    "statuses",
    multiple=True,
    help="Only studies with this status, such as recruiting. Repeatable.",
)
@click.option(
    "--updated-since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="Only studies whose last update was posted on or after this date.",
)
@click.option("--limit", type=click.IntRange(min=1), help="The maximum number of studies.")
@click.option("--base-url", help="The API root of a mirror.")
@force_option
def download_studies(
    condition: str, output: Path, base_url: str | None, force: bool, **filters: Any
) -> None:
    """Download studies from ClinicalTrials.gov."""
    from beacon.readers.fetch import API_URL, fetch_studies

    check_overwrite(output, is_study_download, force)
    count = fetch_studies(condition, output, base_url=base_url or API_URL, **filters)
    print_message(f"Wrote {count:,} studies to {output}.")


COMMANDS = (split_trials, download_studies)
