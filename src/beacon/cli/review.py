"""`beacon review`: learn a question from the user's labels, by active learning."""

from collections import Counter
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beacon.cli import overwrite
from beacon.cli.tables import PATH, FileOptions, add_file_options, check_outputs, print_message

if TYPE_CHECKING:
    from beacon.review import Review
    from beacon.review.store import ReviewStore


@click.command("review")
@add_file_options
@click.option("--question", "name", required=True, help="Labels are in questions/NAME.sqlite.")
@click.option("--about", help="Phrases to search for. Default: the stored ones, else the name.")
@click.option(
    "--recall",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.9,
    show_default=True,
    help="The target recall of the stopping rule, at 95% confidence.",
)
@click.option("--trials", type=PATH, help="Write the table of trials. -o writes the statements.")
@click.option("--export-labels", "export_path", type=PATH, help="Write the labels to a table.")
@click.option("--import-labels", "imports", type=PATH, multiple=True, help="Add exported labels.")
@click.option("--encoder", help="A hub name, a directory or none. Default: as stored, else MiniLM.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--no-browser", is_flag=True, help="Print the page's URL without opening it.")
def review_question(
    options: FileOptions,
    name: str,
    trials: Path | None,
    export_path: Path | None,
    imports: tuple[Path, ...],
    about: str | None,
    recall: float,
    encoder: str | None,
    port: int,
    no_browser: bool,
) -> None:
    """Label statements for your own question in a local page, until a target recall is reached.

    With an option that writes a table, the command writes it and opens no page. Labels can be
    exported and imported without a FILE.
    """
    from beacon.review import Review, exchange, get_question_path, results
    from beacon.review.encoder import DEFAULT_ENCODER
    from beacon.review.inputs import load_criteria
    from beacon.review.server import runner as server
    from beacon.review.store import ReviewStore
    from beacon.writers.output import resolve_output_format

    path, files, output = get_question_path(name), options.files, options.output
    writes_statements = bool(output or options.file_format)
    has_results = bool(writes_statements or trials)
    has_page = not (has_results or export_path) and bool(files or not imports)
    if (has_page or has_results) and not files:
        raise click.UsageError("Give the FILE of trials or statements to review.")
    if not (has_page or imports or path.exists()):
        raise click.ClickException(f"{path} does not exist. Review the question first.")
    tables = [table for table in (output, trials, export_path) if table]
    if len({table.resolve() for table in tables}) < len(tables):
        raise click.UsageError("Give -o, --trials and --export-labels each a file of its own.")
    for table in tables:
        check_outputs([*files, *imports, path], table)
        resolve_output_format(table, options.file_format if table is output else None)
    options.check_overwrite(overwrite.is_statement_table)
    overwrite.check_overwrite(trials, overwrite.is_trial_table, options.force)

    with ExitStack() as stack:
        listener = stack.enter_context(server.open_listener(port)) if has_page else None
        if has_page or has_results:
            cache_key = [options.encoding, options.condition, options.columns]
            criteria = load_criteria(files, cache_key, partial(options.read_rows, details=True))
        for file in imports:
            _import_labels(file, options.encoding, path)
        store = stack.enter_context(closing(ReviewStore(path)))
        if export_path:
            is_own_export = partial(overwrite.is_label_export, store=store)
            overwrite.check_overwrite(export_path, is_own_export, options.force)
            labels = exchange.build_label_table(store)
            results.write_table(labels, export_path)
            print_message(f"Wrote {len(labels):,} labels to {export_path}.")
        if not (has_page or has_results):
            _save_settings(store, about, encoder)
            return
        settings = store.read_settings()
        about = settings.get("about", name.replace("_", " ")) if about is None else about
        encoder = encoder or settings.get("encoder", DEFAULT_ENCODER)
        encoder = None if encoder == "none" else encoder
        review = Review(criteria, about, path=path, encoder=encoder, wait=not has_page)
        stack.enter_context(review)
        print_message(
            f"{len(review.pool):,} distinct statements in {len(criteria):,} rows. Answers: {path}"
        )
        if listener:
            server.serve_review(review, name, recall, listener, partial(_open_page, no_browser))
        if writes_statements:
            results.write_table(results.build_statement_table(review), output, options.file_format)
        if trials:
            results.write_table(results.build_trial_table(review), trials)
        _print_progress(review, recall)


def _save_settings(store: ReviewStore, about: str | None, encoder: str | None) -> None:
    """Validate and store the options that were given, for `beacon ask` and later reviews."""
    from beacon.review.about import QuestionPhrases
    from beacon.review.encoder import ReviewEncoder, resolve_encoder_name

    settings = {} if about is None else {"about": QuestionPhrases(about).text}
    if encoder == "none":
        settings["encoder"] = ""
    elif encoder:
        ReviewEncoder(encoder)  # raises if it cannot be loaded
        settings["encoder"] = resolve_encoder_name(encoder)
    if settings:
        store.write_settings(settings)


def _open_page(no_browser: bool, url: str) -> None:
    import threading
    import webbrowser

    print_message(f"Review at {url}\nEach answer is saved immediately. Ctrl-C ends the review.")
    if not no_browser:  # with some browsers, `open` blocks until the browser exits
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _import_labels(file: Path, encoding: str | None, store_path: Path) -> None:
    from beacon.review.exchange import find_conflicts, import_labels, read_labels
    from beacon.review.store import ReviewStore

    outcomes: Counter[str] = Counter()
    labels = read_labels(file, encoding, outcomes)
    with closing(ReviewStore(store_path)) as store:
        import_labels(store, labels, outcomes)
        conflicts = find_conflicts(store.read_entries())
    print_message(f"{file}: {', '.join(f'{n:,} {outcome}' for outcome, n in outcomes.items())}.")
    for (section, text), (kept, other) in conflicts.items():
        if other.imported_from == file.name:
            author = f"{kept.imported_from} says" if kept.imported_from else "You say"
            answers = f"{author} {kept.answer}, {file.name} says {other.answer}"
            print_message(f"  {answers}: {section}: {text!r}")
    if conflicts:
        print_message("The earlier answers are kept. Resolve conflicts under Answers on the page.")


def _print_progress(review: Review, recall: float) -> None:
    test = review.get_stopping_test()
    print_message(
        f"{test.found:,} yes in {len(review.answered) - test.skipped:,} answers. Recall is at "
        f"least {test.compute_recall_bound():.0%} at 95% confidence, so the target of "
        f"{100 * recall:g}% is {'reached' if test.supports_recall(recall) else 'not yet reached'}."
    )


COMMANDS = (review_question,)
