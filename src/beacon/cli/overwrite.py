"""Prevent a command from replacing a file that it could not have written.

Each `is_*` predicate takes the path of an existing, non-empty file, and returns whether it is an
output of one option. It must keep accepting the layouts of earlier releases.
"""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beacon.errors import BeaconError

if TYPE_CHECKING:
    from beacon.review.store import ReviewStore
    from beacon.writers.headers import Header

CRITERIA_COLUMNS = ["trial_id", "condition", "section", "text"]
PAGE_HEAD_BYTES = 1024

force_option = click.option(
    "--force", is_flag=True, help="Replace an output file that this command did not write."
)


def check_overwrite(path: Path | None, is_own_output: Callable[[Path], bool], force: bool) -> None:
    """Reject an existing output file whose content the current command could not have written.

    Args:
        path: The value of an output option, or None if it was not given.
        is_own_output: The predicate for that option.
        force: The value of `--force`, which skips the check.

    Raises:
        click.ClickException: If `path` is a non-empty regular file that `is_own_output` rejects.
    """
    if path and not force and path.is_file() and path.stat().st_size and not is_own_output(path):
        raise click.ClickException(
            f"{path} exists, and holds data that this command would not write there. "
            "Name another output file, or add --force to replace it."
        )


def is_criteria_table(path: Path, input_columns: Collection[str] | None = None) -> bool:
    """Return whether `path` is an output of `criteria -o`.

    A user's table may have the same columns, so the encoding details must match too.

    Args:
        path: The existing file.
        input_columns: If given, every column of the file must be among them.
    """
    columns, _, is_native = _read_header(path)
    has_same_source = input_columns is None or set(columns) <= set(input_columns)
    return is_native and columns[:4] == CRITERIA_COLUMNS and has_same_source


def is_screen_table(path: Path, input_columns: Collection[str] | None = None) -> bool:
    """Return whether `path` is an output of `screen -o`.

    Args:
        path: The existing file.
        input_columns: If given, the only columns that may follow those that the command adds.
    """
    optional = ["note", "category", "confidence"]
    return _has_added_columns(path, ["probability", "decision"], optional, input_columns)


def is_category_table(path: Path, input_columns: Collection[str] | None = None) -> bool:
    """Return whether `path` is an output of `categorize -o`.

    Args:
        path: The existing file.
        input_columns: If given, the only columns that may follow those that the command adds.
    """
    return _has_added_columns(path, ["category", "confidence"], [], input_columns)


def is_answer_table(path: Path) -> bool:
    """Return whether `path` is an output of `ask -o`, with any topics and options."""
    from beacon.stance import table

    columns = _read_header(path).columns
    topics = [name.removesuffix(": evidence") for name in columns if name.endswith(": evidence")]
    required, allowed = (table.list_columns(topics, bool(topics), flag) for flag in (False, True))
    return set(required) <= set(columns) <= set(allowed)


def is_condition_table(path: Path) -> bool:
    """Return whether `path` is an output of `conditions -o`."""
    return _read_header(path).columns == ["condition", "trials", "matches"]


def is_run_table(path: Path) -> bool:
    """Return whether `path` is an output of `runs -o`, whose parameter columns vary."""
    from beacon.inference.listing import COLUMNS

    columns = _read_header(path).columns
    return columns[: len(COLUMNS)] == list(COLUMNS) and columns[-1] == "model"


def is_statement_table(path: Path) -> bool:
    """Return whether `path` is an output of `review -o`, which ends with the input's columns."""
    return _read_header(path).columns[:7] == [*CRITERIA_COLUMNS, "answer", "answered_by", "score"]


def is_trial_table(path: Path) -> bool:
    """Return whether `path` is an output of `review --trials`."""
    from beacon.review.results import TRIAL_COLUMNS

    return _read_header(path).columns == list(TRIAL_COLUMNS)


def is_label_export(path: Path, store: ReviewStore) -> bool:
    """Return whether `path` is an output of `review --export-labels` that `store` has logged."""
    from beacon.review.exchange import LABEL_COLUMNS, read_labels

    columns, has_rows, _ = _read_header(path)
    if columns != list(LABEL_COLUMNS) or not has_rows:
        return columns == list(LABEL_COLUMNS)
    dropped: Counter[str] = Counter()
    try:
        labels = read_labels(path, None, dropped)
    except BeaconError:
        return False
    logged_labels = {(entry.statement, entry.answer) for entry in store.read_entries()}
    return not dropped and all((label.statement, label.answer) in logged_labels for label in labels)


def is_study_download(path: Path) -> bool:
    """Return whether `path` is an output of `fetch -o`: one `json.dumps` of a study per line."""
    from beacon.writers.headers import MAX_LINE_BYTES

    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
            line = stream.readline(MAX_LINE_BYTES)
        study = json.loads(line)
    except OSError, EOFError, ValueError, RecursionError, zlib.error:
        return False
    return line.startswith(b'{"protocolSection": ') and line == f"{json.dumps(study)}\n".encode()


def _has_title(path: Path, title: str) -> bool:
    with path.open("rb") as stream:
        return f"<title>{title}</title>".encode() in stream.read(PAGE_HEAD_BYTES)


is_grid_page = partial(_has_title, title="Trials by topic")
is_queue_page = partial(_has_title, title="BEACoN review queue")


def _has_added_columns(
    path: Path, required: list[str], optional: list[str], input_columns: Collection[str] | None
) -> bool:
    columns = _read_header(path).columns
    if not {"text", *required} <= set(columns):
        return False
    trailing = set(columns[columns.index(required[0]) :])
    return input_columns is None or trailing <= {*required, *optional, *input_columns}


def _read_header(path: Path) -> Header:
    from beacon.writers.headers import read_header

    return read_header(path)
