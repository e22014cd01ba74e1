"""Open and unpack each input, and dispatch it to the reader for its format."""

import gzip
import re
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, NamedTuple, cast

from beacon.errors import BeaconError
from beacon.readers import aact, limits, paths, text
from beacon.readers.assembly import assemble_trials
from beacon.readers.blocks import NO_CRITERIA
from beacon.readers.columnar import read_frame, read_parquet
from beacon.readers.columns import check_column_options, create_missing_text_error
from beacon.readers.delimited import detect_format, iter_numbered_cells
from beacon.readers.documents import is_eu_register, read_eu_register, read_protocol, read_word
from beacon.readers.excel import read_excel
from beacon.readers.json_files import read_json
from beacon.readers.options import DOWNLOAD_ADVICE, NoCriteriaError, ReaderOptions, Row
from beacon.readers.tables import Table
from beacon.readers.xml_files import read_xml

if TYPE_CHECKING:
    import pandas as pd

_GZIP, _ZIP, _PARQUET = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"PAR1\x15"
# These patterns are strict, since pasted criteria can start with "[1]" or "<18 years".
_JSON_START = re.compile(r'\s*(\{\s*("|\}|\Z)|\[\s*([\[\]{"]|\Z))')
_XML_START = re.compile(r"\s*<(\?xml|!|clinical_study|Trials_)")


class EncodedPath(NamedTuple):
    """A file, directory or glob whose `encoding` overrides that of the other inputs."""

    path: str | Path
    encoding: str | None = None


type Input = str | Path | EncodedPath | pd.DataFrame


def read_rows(
    *inputs: Input,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    dropped: Counter[str] | None = None,
    keep_dates: bool = False,
    keep_names: bool = False,
    details: bool = False,
) -> Iterator[Row]:
    """Yield one row per statement of the assembled trials, in input order.

    Args:
        inputs: Each is a file, a directory, a glob, "-" for standard input, a DataFrame, or an
            `EncodedPath`. A trial may be spread over several.
        encoding: Of text files; UTF-8 by default.
        columns: Roles (the keys of `columns.ALIASES`) to a table's own column names or to
            dotted paths in nested JSON, where those are unusual.
        dropped: Counts the dropped files, rows and lines, by reason.
        keep_dates: Add `date` to the rows of trials.
        keep_names: Leave a table's label and date columns under their own names. Otherwise they
            become `label` and `date`, as training needs them.
        details: Add the trial's `DETAILS`, each "" where the file lacks it, `record`, a number
            that identifies the trial, and `cohort` where a table has cohorts.

    Raises:
        BeaconError: If a file cannot be read, an input holds no statement at all, or the trial,
            section or version of a row cannot be determined.
    """
    options = ReaderOptions(
        name="standard input",
        encoding=encoding or "utf-8",
        columns={role: name for role, name in (columns or {}).items() if name},
        keep_dates=keep_dates,
        keep_names=keep_names,
        details=details,
        dropped=Counter() if dropped is None else dropped,
    )
    check_column_options(options.columns)
    yield from assemble_trials(_read_inputs(inputs, options), options.dropped, details)


def _read_inputs(inputs: Sequence[Input], options: ReaderOptions) -> Iterator[Row]:
    sources = [EncodedPath(item) if isinstance(item, str | Path) else item for item in inputs]
    patterns = [item.path for item in sources if isinstance(item, EncodedPath)]
    files = {p: paths.expand_paths(p, options.dropped) for p in patterns if str(p) != "-"}
    selected = set(aact.drop_side_tables([*chain(*files.values())], options))
    options.document_ids.register_paths(map(str, selected))
    for number, source in enumerate(sources, 1):
        if not isinstance(source, EncodedPath):
            if not hasattr(source, "columns"):
                expected = "a path, a DataFrame or a list of these"
                raise BeaconError(f"The criteria must be {expected}, not {type(source).__name__}.")
            name = f"DataFrame {number}" if len(inputs) > 1 else "DataFrame"
            yield from read_frame(source, replace(options, name=name))
            continue
        inner = replace(options, encoding=source.encoding or options.encoding)
        text.check_encoding(inner.encoding)
        if str(source.path) == "-":
            rows = _read_stream(sys.stdin.buffer, "", inner)
        elif source_files := [file for file in files[source.path] if file in selected]:
            inner = replace(inner, name=str(source.path))
            rows = _read_files(source_files, inner)
        else:
            continue
        if not (yield from _require_criteria(rows, inner, max_empty_studies=0)):
            raise inner.create_error(
                "holds no statements. Give trials, or a table with text in its rows."
            )


def _require_criteria(
    rows: Iterator[Row], options: ReaderOptions, max_empty_studies: int
) -> Generator[Row, None, bool]:
    """Yield `rows`, and return whether there were any. Raise if every study lacks criteria."""
    initial_count = options.dropped[NO_CRITERIA]
    if (first := next(rows, None)) is not None:
        yield first
        yield from rows
    elif options.dropped[NO_CRITERIA] - initial_count > max_empty_studies:
        raise NoCriteriaError(
            f"{options.name}: no study here has eligibility criteria. {DOWNLOAD_ADVICE}"
        )
    return first is not None


def _read_files(files: list[Path], options: ReaderOptions) -> Iterator[Row]:
    skipped_count = 0
    for path in files:
        try:
            yield from aact.read_joined(path, paths.find_side_tables(path), _read_file, options)
        except NoCriteriaError:
            skipped_count += 1
            if skipped_count == len(files):
                raise
            options.dropped[f"file without criteria ({path.name})"] += 1


def _read_file(path: Path, options: ReaderOptions) -> Iterator[Row]:
    options = replace(options, name=str(path))
    try:
        with path.open("rb") as stream:
            rows = _read_stream(stream, paths.get_format_suffix(path.name), options)
            # A single study without criteria may be one file among many.
            yield from _require_criteria(rows, options, max_empty_studies=1)
    except OSError as error:
        message = f"cannot be read ({error.strerror}). Check its permissions."
        raise options.create_error(message) from error


def _read_stream(
    stream: IO[bytes], suffix: str, options: ReaderOptions, depth: int = 0
) -> Iterator[Row]:
    if suffix and suffix not in paths.SUFFIXES:
        raise options.create_error(f"{suffix} files are not supported. Use {paths.SUPPORTED}.")
    if depth > limits.MAX_ARCHIVE_DEPTH:
        raise options.create_error("archives are nested too deeply. Unpack it first.")
    rest = text.read_chunks(stream, options)
    head = next(rest, b"")
    chunks = chain([head], rest)
    if not head.startswith((_GZIP, *_ZIP, _PARQUET)):
        if head and suffix in paths.BINARY_SUFFIXES:
            raise options.create_error(f"not a {suffix} file. Save it again, or fix its suffix.")
        yield from _read_text(text.decode_chunks(chunks, options), suffix, options)
        return
    # Each seek in a decompressing stream would restart it, so that is copied to disk.
    is_seekable = depth == 0 and stream.seekable()
    with nullcontext(stream) if is_seekable else _copy_to_disk(chunks, options) as file:
        file.seek(0)
        if head.startswith(_GZIP):
            with gzip.GzipFile(fileobj=file, mode="rb") as unpacked:
                yield from _read_stream(cast(IO[bytes], unpacked), suffix, options, depth + 1)
        elif head.startswith(_PARQUET):
            yield from read_parquet(file, options)
        else:
            yield from _read_zip(file, suffix, options, depth)


@contextmanager
def _copy_to_disk(chunks: Iterator[bytes], options: ReaderOptions) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        for chunk in chunks:
            file.write(chunk)
            _check_unpacked_size(file.tell(), limits.MAX_UNPACKED_BYTES, options)
        yield file


def _check_unpacked_size(size: int, limit: int, options: ReaderOptions) -> None:
    if size > limit:
        raise options.create_error(
            f"unpacks to more than the limit of {limit:,} bytes. "
            "Give the data as a plain CSV or JSON Lines file."
        )


def _read_zip(file: IO[bytes], suffix: str, options: ReaderOptions, depth: int) -> Iterator[Row]:
    with options.translate_errors("zip file"):
        archive = zipfile.ZipFile(file)
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    sizes = [member.file_size for member in members]
    if "word/document.xml" in archive.namelist():
        _check_unpacked_size(sum(sizes), limits.MAX_DOCUMENT_BYTES, options)
        yield from read_word(file, options)
        return
    if "xl/workbook.xml" in archive.namelist():
        _check_unpacked_size(max(sizes), limits.MAX_WORKBOOK_PART_BYTES, options)
        yield from read_excel(file, options)
        return
    if suffix in (".xlsx", ".docx"):
        raise options.create_error(
            f"a zip archive, not a {suffix} file. Save it again, or change its suffix to .zip."
        )
    files: dict[PurePosixPath, list[zipfile.ZipInfo]] = {}  # an archive may repeat a name
    for member in members:
        if paths.is_input(name := PurePosixPath(member.filename)) and not member.is_dir():
            files.setdefault(name, []).append(member)
    names = list(files)
    options.document_ids.register_paths(f"{options.name}:{name}" for name in names)
    if not names:
        raise options.create_error(f"the archive holds no file to read. Use {paths.SUPPORTED}.")

    def read_member(name: PurePosixPath, outer: ReaderOptions) -> Iterator[Row]:
        inner = replace(outer, name=f"{options.name}:{name}")
        member_suffix = paths.get_format_suffix(name.name)
        for member in files[name]:
            _check_unpacked_size(member.file_size, limits.MAX_UNPACKED_BYTES, inner)
            if member.flag_bits & 1:
                raise inner.create_error("is protected by a password. Unpack it first.")
            with inner.translate_errors("zip file"):
                stream = archive.open(member)
            with stream:
                yield from _read_stream(stream, member_suffix, inner, depth + 1)

    for name in aact.drop_side_tables(names, options):
        side_tables = aact.find_joined_tables(name, names)
        yield from aact.read_joined(name, side_tables, read_member, options)


def _read_text(rest: Iterator[str], suffix: str, options: ReaderOptions) -> Iterator[Row]:
    head = next(rest, "")
    if not head.strip():
        raise options.create_error("is empty. Give trials, a table or a block of criteria.")
    chunks = chain([head], rest)
    is_table = suffix in paths.TABLE_SUFFIXES
    if suffix in paths.JSON_SUFFIXES or (suffix in ("", ".txt") and _JSON_START.match(head)):
        return read_json(chunks, options)
    if suffix == ".xml" or (not is_table and _XML_START.match(head)):
        return read_xml(chunks, options)
    if not is_table and is_eu_register(head):
        return read_eu_register(chunks, options)
    if table_format := detect_format(head, options, may_be_prose=not is_table):
        table = Table(table_format.header, options, "line")
        return table.read_rows(iter_numbered_cells(chunks, table_format, options))
    if is_table:
        raise create_missing_text_error([], options)
    return read_protocol(text.read_text(chunks, options), options)
