"""`beacon ask`: each trial's stance on topics."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from beacon.cli.conditions import vocabulary_option
from beacon.cli.overwrite import check_overwrite, is_answer_table, is_grid_page
from beacon.cli.tables import PATH, FileOptions, add_file_options, check_outputs, print_message

if TYPE_CHECKING:
    from beacon.stance.table import Totals

MAX_PRINTED_PHRASES = 8
MAX_WORKERS = 2  # with more, reading the input is the bottleneck


def _list_topics(context: click.Context, _: click.Parameter, is_requested: bool) -> None:
    if is_requested:
        from beacon.vocabulary import load_vocabulary

        names = [entry.name for entry in load_vocabulary().entries.values() if entry.is_topic]
        click.echo("\n".join(sorted(names, key=str.lower)))
        context.exit()


@click.command("ask")
@add_file_options
@click.option("--topic", "topics", multiple=True, required=True, help="Any phrase. Repeatable.")
@click.option("--wide", is_flag=True, help="Write a row per trial and a column per topic.")
@click.option("--html", "page", type=PATH, help="Also write a trial-by-topic grid to this page.")
@click.option(
    "--changes",
    "baseline",
    type=PATH,
    metavar="EARLIER",
    help="List only answers that are new or differ from this earlier output.",
)
@vocabulary_option
@click.option("--sample", is_flag=True, help="Read eight fictional lung cancer trials.")
@click.option(
    "--list-topics",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_topics,
    help="List the built-in topics and exit.",
)
def answer_topics(
    options: FileOptions,
    topics: tuple[str, ...],
    wide: bool,
    page: Path | None,
    baseline: Path | None,
    vocabulary_files: tuple[Path, ...],
    sample: bool,
) -> None:
    """Report whether each trial excludes, allows or requires a topic, with the evidence."""
    from beacon.config.threads import get_thread_count
    from beacon.questions import resolve_topics
    from beacon.review import get_question_path
    from beacon.stance import Topic, table
    from beacon.stance.changes import Changes, select_changed_rows
    from beacon.stance.trials import answer_rows
    from beacon.writers.output import RowSpool, resolve_output_format, write_rows

    if page:
        from beacon.reporting.grid import build_grid_row, write_grid
    if sample:
        options = options._replace(files=(*options.files, str(table.SAMPLE_PATH)))
    resolve_output_format(options.output, options.file_format)
    inputs: list[str | Path] = [*options.files, *filter(None, [baseline]), *vocabulary_files]
    check_outputs(inputs, options.output, page)
    options.check_overwrite(is_answer_table)
    check_overwrite(page, is_grid_page, options.force)
    questions = resolve_topics(topics, vocabulary_files)
    for name in (question.name for question in questions if not isinstance(question, Topic)):
        print_message(f"{name}: answered by the question taught in {get_question_path(name)}.")
    names = [question.name for question in questions]
    changes = Changes(baseline, names) if baseline else None
    criteria = options.read_rows(page, details=True)
    answers = answer_rows(criteria, questions, min(get_thread_count() - 1, MAX_WORKERS))
    totals = table.Totals(names)
    grid_rows = []
    with RowSpool(table.list_columns(names, wide, bool(changes))) as spool:
        for trial in map(totals.add_trial, answers):
            rows = [table.build_wide_row(trial)] if wide else list(table.build_long_rows(trial))
            trial_changes = changes.compare_trial(trial) if changes else {}
            if changes:
                rows = select_changed_rows(rows, trial_changes, wide)
            spool.add_rows(rows)
            if page and rows:
                grid_rows.append(build_grid_row(trial, trial_changes))
        write_rows(spool, options.output, file_format=options.file_format)
    if page:
        write_grid(grid_rows, totals, page, is_sample=sample, only_changes=bool(changes))
    _print_totals(totals)
    if changes:
        print_message(changes.format_summary())


def _print_totals(totals: Totals) -> None:
    trials = f"{totals.trials:,} trial{'s' * (totals.trials != 1)}"
    for topic, phrases in totals.match_counts.items():
        print_message(f"{topic}, in {trials}: {totals.format_counts(topic)}.")
        items = [f"{text} ({count:,})" for text, count in phrases.most_common(MAX_PRINTED_PHRASES)]
        if len(phrases) > MAX_PRINTED_PHRASES:
            items.append(f"and {len(phrases) - MAX_PRINTED_PHRASES:,} rarer phrases")
        matched = ", ".join(items) or "nothing. Check the spelling, or try a synonym"
        print_message(f"  Matched: {matched}.")


COMMANDS = (answer_topics,)
