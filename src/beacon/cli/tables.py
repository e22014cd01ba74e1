"""The options and file handling of the commands that read rows and write a table."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, wraps
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

import click

from beacon.cli.overwrite import check_overwrite, force_option

type Callback = Callable[..., None]

PATH = click.Path(path_type=Path)
FORMATS = ("csv", "xlsx", "jsonl", "parquet")


class FileOptions(NamedTuple):
    """The values of the options that `add_file_options` and `add_output_options` declare."""

    output: Path | None = None
    file_format: str | None = None
    force: bool = False
    files: tuple[str, ...] = ()
    encoding: str | None = None
    condition: str | None = None
    columns: tuple[str, ...] = ()

    def read_rows(self, page: Path | None = None, *, details: bool = False) -> Iterator[Any]:
        """Check the outputs and read the first row, so that errors precede loading a model.

        Args:
            page: The value of `--html`, if the command has that option.
            details: Whether to add each trial's title, status and other details to its rows.

        Returns:
            The input rows. The counts of dropped rows are printed after the last one.

        Raises:
            click.ClickException: If an option is invalid, or an output is also an input.
            BeaconError: If an input cannot be read, or an output cannot be written.
        """
        from beacon.writers.output import resolve_output_format

        resolve_output_format(self.output, self.file_format)
        if not self.files and sys.stdin.isatty():
            raise click.UsageError("Give a FILE, or - to paste criteria.")
        pairs = (pair.partition("=") for pair in self.columns)
        columns = {role.strip(): name for role, _, name in pairs}
        if not all(columns.values()):
            raise click.UsageError("--column takes ROLE=NAME, as in --column criteria=rules.")
        files = self.files or ("-",)
        check_outputs(files, self.output, page)
        rows = self._iter_rows(files, encoding=self.encoding, columns=columns, details=details)
        return chain([next(rows)], rows)

    def _iter_rows(self, files: Sequence[str], **reader_options: Any) -> Iterator[Any]:
        from beacon.readers import read_rows

        dropped: Counter[str] = Counter()
        for row in read_rows(*files, dropped=dropped, keep_names=True, **reader_options):
            if self.condition and not row.get("condition", "").strip():
                row["condition"] = self.condition
            yield row
        for reason, count in dropped.items():
            print_message(f"Dropped {count:,}: {reason}.")

    def check_overwrite(self, is_own_table: Callable[..., bool], **arguments: Any) -> None:
        """Apply `check_overwrite` to `output`, with `arguments` bound to `is_own_table`."""
        check_overwrite(self.output, partial(is_own_table, **arguments), self.force)

    def write_table(
        self, rows: Iterable[Any], is_own_table: Callable[..., bool] | None = None
    ) -> None:
        """Write a table to `output`, or to standard output.

        Args:
            rows: The table's rows.
            is_own_table: An overwrite predicate that takes `input_columns`. It is applied once
                all rows are read, since the columns are unknown until then.

        Raises:
            click.ClickException: If `is_own_table` rejects the existing file.
            BeaconError: If the table cannot be written.
        """
        from beacon.writers.output import RowSpool, write_rows

        with RowSpool() as spool:
            spool.add_rows(rows)
            if is_own_table:
                self.check_overwrite(is_own_table, input_columns=spool.columns)
            write_rows(spool, self.output, file_format=self.file_format)


def add_output_options(command: Callback) -> Callback:
    """Add `-o`, `--format` and `--force` to `command`, which takes a `FileOptions` first."""

    @click.option("-o", "--output", type=PATH, help="A .csv, .xlsx, .jsonl or .parquet file.")
    @click.option("--format", "file_format", type=click.Choice(FORMATS), help="Default: by suffix.")
    @force_option
    @wraps(command)
    def call_command(**values: Any) -> None:
        file_values = {name: values.pop(name) for name in FileOptions._fields if name in values}
        command(FileOptions(**file_values), **values)

    return call_command


def add_file_options(command: Callback) -> Callback:
    """Add FILE and the input and output options to `command`, which takes a `FileOptions` first."""
    for add_parameter in (  # `--help` lists them in reverse order
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="ROLE=NAME",
            help="Map a role to a column or JSON path, as in criteria=trial.rules. Repeatable.",
        ),
        click.option("--condition", help="The trial condition of statements that have none."),
        click.option("--encoding", help="The encoding of the input. Default: UTF-8."),
        click.argument("files", nargs=-1, metavar="FILE..."),
    ):
        command = add_parameter(command)
    return add_output_options(command)


def print_message(message: str) -> None:
    """Print `message` to standard error, since standard output may carry the table."""
    click.echo(message, err=True)


def check_outputs(
    inputs: Sequence[str | Path], table: Path | None, page: Path | None = None
) -> None:
    """Reject outputs that cannot be written, or that would overwrite an input or each other.

    Args:
        inputs: All that the command reads. A string is a file, a directory, a glob, or "-" for
            standard input.
        table: The table's path, or None for standard output.
        page: The value of `--html`.

    Raises:
        click.ClickException: If two of them are the same file, or `page` has no HTML suffix.
        BeaconError: If an output cannot be written.
    """
    from beacon.readers import expand_paths
    from beacon.storage.files import check_writable

    roles = {
        _get_file_id(file): "an input"
        for source in (sys.stdin if name == "-" else name for name in inputs)
        for file in (expand_paths(source) if isinstance(source, str) else [source])
    }
    for output in filter(None, [table or sys.stdout, page]):
        if isinstance(output, Path):
            check_writable(output)
        if (file_id := _get_file_id(output)) and file_id in roles:
            name = output if isinstance(output, Path) else "Standard output"
            raise click.ClickException(f"{name} is also {roles[file_id]}. Write to another file.")
        roles[file_id] = "the table's file"
    # In `--html a.csv b.csv`, a.csv is meant as an input.
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise click.ClickException(
            f"--html takes the name of the page to write, and {page} does not end in .html. "
            "Give one, as in --html page.html."
        )


def _get_file_id(file: Path | IO[str]) -> object:
    """Return a value that all links to `file` share, or None for a terminal, pipe or device."""
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError, ValueError:
        return os.path.realpath(file) if isinstance(file, Path) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
