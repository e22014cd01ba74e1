"""One question's answers in SQLite. Each write is committed before its call returns."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from beacon.errors import BeaconError
from beacon.review.pool import SECTIONS, Statement

FORMAT_VERSION = 1
LOCK_TIMEOUT_SECONDS = 30
APPLICATION_ID = int.from_bytes(b"BEAC")
SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE sample (section TEXT NOT NULL, text TEXT NOT NULL)",
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        section TEXT NOT NULL,
        text TEXT NOT NULL,
        answer TEXT NOT NULL CHECK (answer IN ('yes', 'no', 'skip')),
        trial_id TEXT NOT NULL,
        condition TEXT NOT NULL,
        drawn_from TEXT NOT NULL,
        imported_from TEXT NOT NULL,
        time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
Answer = Literal["yes", "no", "skip"]


class Entry(NamedTuple):
    """One row of the answer log. The store assigns `id`."""

    statement: Statement
    answer: Answer
    trial_id: str = ""
    condition: str = ""
    drawn_from: str = ""  # the pool's identity, if the learner drew the statement
    imported_from: str = ""  # the file name, if the label was imported
    id: int = 0

    @property
    def targets(self) -> list[Statement]:
        """The statements that it labels: an import without a section applies to every section."""
        if self.imported_from and self.statement.section == "unknown":
            return [Statement(section, self.statement.text) for section in SECTIONS]
        return [self.statement]


class ReviewStore:
    """A log of answers: a later one supersedes an earlier one, until it is removed.

    Every method raises `BeaconError` if the database is locked, damaged or not writable.

    Args:
        path: The SQLite file, which is created if necessary, or None for an in-memory store.

    Raises:
        BeaconError: If `path` is another kind of file, or has a newer format.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._entries: list[Entry] = []
        self._data_version = -1
        with self._translate_errors():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                path or ":memory:",
                timeout=LOCK_TIMEOUT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            self._database.execute("PRAGMA synchronous = EXTRA")
            if self._is_empty():
                with self._open_transaction() as database:
                    for command in SCHEMA if self._is_empty() else ():
                        database.execute(command)
        if self._get_pragma("application_id") != APPLICATION_ID:
            raise BeaconError(f"{path} is not a review store. Choose another name.")
        if (version := self._get_pragma("user_version")) > FORMAT_VERSION:
            raise BeaconError(
                f"{path} has review format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade BEACoN."
            )

    def get_revision(self) -> tuple[int, int]:
        """Return a value that changes whenever this or any other process writes."""
        with self._translate_errors():
            return self._get_pragma("data_version"), self._database.total_changes

    def read_entries(self) -> list[Entry]:
        """Return the log, oldest first. Only new rows are read, unless another process wrote."""
        if (version := self._get_pragma("data_version")) != self._data_version:
            self._entries, self._data_version = [], version
        rows = self._fetch_rows(
            "SELECT section, text, answer, trial_id, condition, drawn_from, imported_from, id "
            "FROM answers WHERE id > ? ORDER BY id",
            self._entries[-1].id if self._entries else 0,
        )
        self._entries += [Entry(Statement(section, text), *rest) for section, text, *rest in rows]
        return list(self._entries)

    def add_entries(self, entries: Iterable[Entry]) -> int:
        """Append `entries` in one transaction, and return the id of the last."""
        with self._open_transaction() as database:
            database.executemany(
                "INSERT INTO answers (section, text, answer, trial_id, condition, drawn_from, "
                "imported_from) VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(*entry.statement, *entry[1:-1]) for entry in entries],
            )
            return database.execute("SELECT last_insert_rowid()").fetchone()[0]

    def remove_entry(self, entry_id: int) -> None:
        """Delete the entry `entry_id`, if it exists."""
        with self._open_transaction() as database:
            database.execute("DELETE FROM answers WHERE id = ?", (entry_id,))
        self._entries = [entry for entry in self._entries if entry.id != entry_id]

    def read_settings(self) -> dict[str, str]:
        """Return the stored settings, `about` and `encoder`, by name."""
        return dict(self._fetch_rows("SELECT name, value FROM settings"))

    def read_sample(self) -> list[Statement]:
        """Return the random sample of the last pool, with which to fit without that pool."""
        return [Statement(*row) for row in self._fetch_rows("SELECT section, text FROM sample")]

    def write_settings(
        self, settings: dict[str, str], sample: Sequence[Statement] | None = None
    ) -> None:
        """Store `settings`, and replace the stored sample unless `sample` is None."""
        with self._open_transaction() as database:
            database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.items())
            if sample is not None:
                database.execute("DELETE FROM sample")
                database.executemany("INSERT INTO sample VALUES (?, ?)", sample)

    def close(self) -> None:
        """Close the database connection."""
        self._database.close()

    def _is_empty(self) -> bool:
        return not self._fetch_rows("SELECT 1 FROM sqlite_master")

    def _get_pragma(self, name: str) -> int:
        return self._fetch_rows(f"PRAGMA {name}")[0][0]

    def _fetch_rows(self, query: str, *values: object) -> list[Any]:
        with self._translate_errors():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        with self._translate_errors(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            name = self.path or "memory"
            raise BeaconError(
                f"Cannot use the answers in {name}: {error}. {_get_remedy(error)}"
            ) from error


def _get_remedy(error: Exception) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:  # the primary result code
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return (
                "Another program, such as a database browser, holds a lock on the file. "
                "Close it or commit its transaction, then try again."
            )
        case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
            return "It is damaged, or not a review store. Restore it, or choose another name."
        case _:
            return (
                "Check that you may write to it and its directory, and that the disk is not full."
            )


def get_effective_entries(entries: Iterable[Entry]) -> dict[Statement, Entry]:
    """Return the entry in effect for each statement in `entries`, which are oldest first.

    That is the user's last answer, or else the first imported one. A skip supersedes no label.
    """
    answers: dict[Statement, Entry] = {}
    for entry in entries:
        for statement in entry.targets:
            earlier = answers.get(statement)
            is_decided = earlier and earlier.answer != "skip"
            if not (is_decided and (entry.imported_from or entry.answer == "skip")):
                answers[statement] = entry
    return answers


def get_labels(answers: dict[Statement, Entry]) -> dict[Statement, bool]:
    """Return whether each statement in `answers` is positive, omitting the skipped ones."""
    return {key: entry.answer == "yes" for key, entry in answers.items() if entry.answer != "skip"}
