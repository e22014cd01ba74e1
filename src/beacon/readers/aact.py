"""AACT's download, which stores a trial's criteria, conditions and details in separate tables."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby
from pathlib import PurePath

from beacon.readers.options import ReaderOptions, Row
from beacon.readers.origins import ORIGIN

CRITERIA, CONDITIONS, STUDIES = "eligibilities", "conditions", "studies"
_JOINED_TABLES = (CONDITIONS, STUDIES)
_STUDY_DETAILS = ("status", "phase", "updated")


def get_table_name(path: PurePath) -> str:
    """Return the table in `path`, as "conditions" for conditions.txt.gz; "" for other formats."""
    stem, _, suffixes = path.name.lower().partition(".")
    return stem if suffixes in ("txt", "txt.gz", "txt.zip", "csv", "csv.gz") else ""


def find_joined_tables[File: PurePath](path: File, files: Iterable[File]) -> dict[str, File]:
    """Return the `files` to join to `path` by table name; none unless it is the criteria table."""
    if get_table_name(path) != CRITERIA:
        return {}
    tables = {get_table_name(file): file for file in files if file.parent == path.parent}
    return {name: file for name, file in tables.items() if name in _JOINED_TABLES}


def drop_side_tables[File: PurePath](files: list[File], options: ReaderOptions) -> list[File]:
    """Return `files` without the AACT tables other than the criteria, which alone give rows.

    The dozens of tables that are not joined either are counted in the `dropped` of `options`.
    """
    aact_directories = {file.parent for file in files if get_table_name(file) == CRITERIA}
    kept = []
    for file in files:
        name = get_table_name(file) if file.parent in aact_directories else CRITERIA
        if name == CRITERIA or not (name in _JOINED_TABLES or ".txt" in file.suffixes):
            kept.append(file)
        elif name not in _JOINED_TABLES:
            options.dropped["other table of an AACT download"] += 1
    return kept


def read_joined[File: PurePath](
    path: File,
    side_tables: Mapping[str, File],
    read_file: Callable[[File, ReaderOptions], Iterator[Row]],
    options: ReaderOptions,
) -> Iterator[Row]:
    """Yield the rows of a file, joined with the conditions and details of their trials.

    Args:
        path: Any input file.
        side_tables: As `find_joined_tables` returns them. If empty, the rows are unchanged.
        read_file: Opens and reads one file.
        options: The reader options.
    """
    if not side_tables:
        yield from read_file(path, options)
        return

    def read_table(name: str, text_column: str) -> Iterator[Row]:
        columns, details = {"trial_id": "nct_id", "text": text_column}, name == STUDIES
        inner = replace(
            options, columns=columns, keep_names=False, details=details, dropped=Counter()
        )
        return read_file(side_tables[name], inner) if name in side_tables else iter(())

    # On disk, since the whole registry has a million conditions.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE metadata (trial TEXT, condition TEXT, study TEXT)")
        conditions = (
            (row["trial_id"], row["text"], "{}") for row in read_table(CONDITIONS, "name")
        )
        studies = (
            (row["trial_id"], "", json.dumps(_select_metadata(row, options)))
            for row in read_table(STUDIES, "brief_title")
        )
        database.executemany("INSERT INTO metadata VALUES (?, ?, ?)", chain(conditions, studies))
        database.execute("CREATE INDEX by_trial ON metadata (trial)")
        for trial, run in groupby(read_file(path, options), lambda row: row.get("trial_id", "")):
            query = "SELECT condition, study FROM metadata WHERE trial = ? ORDER BY rowid"
            stored = database.execute(query, [trial]).fetchall()
            added = {key: value for _, study in stored for key, value in json.loads(study).items()}
            if names := "|".join(condition for condition, _ in stored if condition):
                added["condition"] = names
            updated = added.pop(ORIGIN, "")
            for row in run:
                origin = row[ORIGIN]._replace(updated=updated or row[ORIGIN].updated)
                yield row | added | {ORIGIN: origin}


def _select_metadata(study: Row, options: ReaderOptions) -> Row:
    metadata = {"date": study.get("date", "")} if options.keep_dates else {}
    metadata[ORIGIN] = study[ORIGIN].updated
    if options.details:
        metadata |= {"title": study["text"]} | {name: study[name] for name in _STUDY_DETAILS}
    return metadata
