"""`beacon screen`, `categorize` and `export`: the commands that use a trained model."""

from collections import Counter
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

import click

import beacon
from beacon.cli.overwrite import check_overwrite, is_category_table, is_queue_page, is_screen_table
from beacon.cli.tables import PATH, FileOptions, add_file_options, print_message

model_option = click.option(
    "--model",
    type=PATH,
    help="A model directory. Default: the best of the only experiment in ./data.",
)
exact_option = click.option("--exact", is_flag=True, help="Score in 32 bits with every member.")


def _load_model(model_class: Any, directory: Path | None, **options: Any) -> Any:
    model = model_class.load(directory, **options)
    print_message(f"Model: {model.directory}")
    if model.record.demo:
        print_message(
            "This model was trained on the demo corpus. Its output means nothing for real trials."
        )
    return model


def _read_trial_details(options: FileOptions) -> dict[str, Any]:
    """Read titles and links by trial id in a second pass, so that the table gains no columns."""
    from beacon.readers import expand_paths

    # Standard input and pipes can be read only once.
    names = (name for name in options.files if name != "-")
    files = tuple(name for name in names if all(path.is_file() for path in expand_paths(name)))
    if not files:
        return {}
    with redirect_stderr(StringIO()):  # the first pass has reported the dropped rows
        rows = options._replace(files=files, condition=None).read_rows(details=True)
        return {row["trial_id"]: row for row in rows if row.get("trial_id")}


@click.command("screen")
@add_file_options
@model_option
@click.option(
    "--recall",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Use the threshold whose 95% lower confidence bound on recall reaches this value.",
)
@click.option("--rank", is_flag=True, help="Sort by descending probability, not in input order.")
@exact_option
@click.option("--html", "page", type=PATH, help="Also write the review queue as an offline page.")
@click.option("--categories", is_flag=True, help="Also add each statement's category.")
@click.option("--category-model", type=PATH, help="A categorizer directory. Implies --categories.")
def screen_statements(
    options: FileOptions,
    model: Path | None,
    recall: float | None,
    rank: bool,
    exact: bool,
    page: Path | None,
    categories: bool,
    category_model: Path | None,
) -> None:
    """Score trials or statements. FILE may be a directory, a glob or -."""
    from beacon.inference.scoring import categorize_chunk, iter_chunks, score_chunk
    from beacon.writers.output import RowSpool, write_rows

    rows = options.read_rows(page)
    options.check_overwrite(is_screen_table)
    check_overwrite(page, is_queue_page, options.force)
    screener = _load_model(beacon.Screener, model, exact=exact, recall=recall)
    record, threshold = screener.record, screener.threshold
    print_message(f"It is a model for {record.preparation.subject}.")
    categorizer = None
    if categories or category_model:
        categorizer = _load_model(beacon.Categorizer, category_model, exact=exact)
    counts: Counter[str] = Counter()
    with RowSpool() as spool:
        for chunk in iter_chunks(rows):
            scored, ranks = score_chunk(screener, chunk, counts)
            spool.add_rows(categorize_chunk(categorizer, scored) if categorizer else scored, ranks)
        options.check_overwrite(is_screen_table, input_columns=spool.columns)
        if page:
            from beacon.reporting.queue import write_queue

            details = _read_trial_details(options)
            write_queue(
                record, spool.iter_rows(), threshold, bool(categorizer), page, rank, details
            )
        write_rows(spool, options.output, file_format=options.file_format, ranked=rank)
    _print_counts(screener, counts, len(spool))


def _print_counts(screener: beacon.Screener, counts: Counter[str], total: int) -> None:
    preparation, threshold = screener.record.preparation, screener.threshold
    positive = f"Labelled {preparation.labels[1]}" if preparation.has_own_labels else "Eligible"
    print_message(f"{positive} at threshold {threshold:.4f}: {counts['positive']:,} of {total:,}.")
    if screener.has_disease_gate:
        print_message(
            f"Rejected by the disease rule, as not on {preparation.disease}: "
            f"{counts['rejected']:,} of {total:,}. `beacon conditions` lists its matches."
        )
    if count := counts["unvalidated"]:
        print_message(f"Unknown section, so unvalidated scores: {count:,}.")
    if count := counts["truncated"]:
        limit = screener.max_length
        print_message(f"Too long, so truncated to {limit} tokens for scoring: {count:,}.")


@click.command("categorize")
@add_file_options
@model_option
@exact_option
def categorize_criteria(options: FileOptions, model: Path | None, exact: bool) -> None:
    """Predict each criterion's category. FILE may be a directory, a glob or -."""
    from beacon.inference.scoring import categorize_chunk, iter_chunks

    chunks = iter_chunks(options.read_rows())
    options.check_overwrite(is_category_table)
    categorizer = _load_model(beacon.Categorizer, model, exact=exact)
    rows = (row for chunk in chunks for row in categorize_chunk(categorizer, chunk))
    options.write_table(rows, is_category_table)


@click.command("export")
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("directory", type=PATH)
def export_model(model: Path, directory: Path) -> None:
    """Copy MODEL to a new DIRECTORY, without the members that only --exact uses."""
    from beacon.inference.record import CategorizerRecord
    from beacon.storage.files import create_directory_atomically

    with create_directory_atomically(directory) as temporary_path:
        is_categorizer = (model / CategorizerRecord.FILE).is_file()
        model_class = beacon.Categorizer if is_categorizer else beacon.Screener
        _load_model(model_class, model).drop_exact_members().save(temporary_path)
    size = sum(file.stat().st_size for file in directory.rglob("*") if file.is_file())
    print_message(f"Wrote {directory} ({size / 1e6:.0f} MB).")


COMMANDS = (screen_statements, categorize_criteria, export_model)
