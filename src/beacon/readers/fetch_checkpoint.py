"""The pages of an unfinished download, stored so that a later invocation can resume it."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from beacon.errors import BeaconError

MAX_AGE_SECONDS = 24 * 3600  # the registry is updated daily
_ID_PATH = "$.protocolSection.identificationModule.nctId"
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS pages (request TEXT, time REAL, total INTEGER, next_token TEXT);
    CREATE TABLE IF NOT EXISTS studies (id TEXT PRIMARY KEY, study TEXT);
    COMMIT;
"""


class FetchCheckpoint:
    """The pages fetched so far. Each is stored in one transaction, and each study only once.

    Args:
        database: An open checkpoint file. Pages that are expired or of another request are deleted.
        request: Identifies the server, the query and the limit.
    """

    def __init__(self, database: sqlite3.Connection, request: str) -> None:
        self._database, self._request = database, request
        query = "SELECT count(*) FROM pages WHERE request != ? OR time < ?"
        if database.execute(query, (request, time.time() - MAX_AGE_SECONDS)).fetchone()[0]:
            self.clear()

    def add_page(self, page: dict[str, Any]) -> None:
        """Store `page`, a response of the API's /studies."""
        total = page.get("totalCount")
        total = total if isinstance(total, int) else None
        next_token = str(page.get("nextPageToken") or "")
        with self._database:
            self._database.execute(
                "INSERT INTO pages VALUES (?, ?, ?, ?)",
                (self._request, time.time(), total, next_token),
            )
            self._database.executemany(
                "INSERT OR REPLACE INTO studies VALUES "
                "(coalesce(json_extract(:study, :id_path), :study), :study)",
                ({"study": json.dumps(study), "id_path": _ID_PATH} for study in page["studies"]),
            )

    def clear(self) -> None:
        """Delete every page."""
        self._database.executescript("BEGIN; DELETE FROM pages; DELETE FROM studies; COMMIT;")

    def get_next_tokens(self) -> list[str]:
        """Return each stored page's `nextPageToken`, which is "" for the last page."""
        rows = self._database.execute("SELECT next_token FROM pages ORDER BY rowid")
        return [token for (token,) in rows]

    def get_total(self) -> int | None:
        """Return the `totalCount` that the server reported, or None if it reported none."""
        return self._database.execute("SELECT max(total) FROM pages").fetchone()[0]

    def count_studies(self) -> int:
        """Return the number of distinct studies."""
        return self._database.execute("SELECT count(*) FROM studies").fetchone()[0]

    def iter_studies(self) -> Iterator[str]:
        """Yield each study as JSON, in the order of arrival."""
        for (study,) in self._database.execute("SELECT study FROM studies ORDER BY rowid"):
            yield study


@contextmanager
def open_checkpoint(destination: Path, request: str) -> Iterator[FetchCheckpoint]:
    """Open and lock the checkpoint of a download. It is deleted on exit if it holds no study.

    Args:
        destination: The output file. The checkpoint is a hidden file beside it.
        request: Identifies the server, the query and the limit.

    Yields:
        The checkpoint, with any pages that an earlier call stored for `request`.

    Raises:
        BeaconError: If the checkpoint is locked or damaged, or cannot be written.
    """
    path = destination.with_name(f".{destination.name}.resume")
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(_SCHEMA)
            checkpoint = FetchCheckpoint(database, request)
            try:
                yield checkpoint
            finally:
                if not checkpoint.count_studies():
                    database.close()
                    path.unlink()
    except sqlite3.Error as error:
        raise BeaconError(
            f"{path}: cannot store the fetched pages ({error}). Wait for any other fetch to "
            f"{destination}, check the free space, or delete this file to start again."
        ) from error
