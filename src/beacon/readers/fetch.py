"""Download studies from the ClinicalTrials.gov API v2."""

import gzip
import json
import re
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3.util import Retry

from beacon.errors import BeaconError
from beacon.readers.fetch_checkpoint import FetchCheckpoint, open_checkpoint
from beacon.readers.paths import JSON_SUFFIXES, get_format_suffix
from beacon.storage.files import check_writable, replace_atomically

API_URL = "https://clinicaltrials.gov/api/v2"
FIELDS = (
    *("NCTId", "Condition", "EligibilityCriteria", "StudyFirstPostDate", "StartDate"),
    *("BriefTitle", "OverallStatus", "Phase", "MinimumAge", "MaximumAge", "Sex"),
    "LastUpdatePostDate",
)
STATUSES = (
    *("recruiting", "not_yet_recruiting", "enrolling_by_invitation", "active_not_recruiting"),
    *("completed", "suspended", "terminated", "withdrawn", "withheld", "unknown"),
    *("available", "no_longer_available", "temporarily_not_available", "approved_for_marketing"),
)
PAGE_SIZE = 1000  # the API's maximum
SECONDS_BETWEEN_PAGES = 1.2  # the rate limit is reportedly about 50 requests a minute
TIMEOUT_SECONDS = (10.0, 120.0)  # connect, read
RETRY = Retry(
    total=6,
    connect=2,
    backoff_factor=2,
    status_forcelist=(429, *range(500, 600)),
    raise_on_status=False,
)


class _RestartableError(BeaconError):
    """An error that a download from the first page may avoid.

    Either the server answered 400, as it also does to an expired page token, or the pages are
    inconsistent, as when the registry is updated between two of them.
    """


def fetch_studies(
    condition: str,
    destination: Path,
    *,
    statuses: Sequence[str] = (),
    updated_since: date | None = None,
    limit: int | None = None,
    base_url: str = API_URL,
) -> int:
    """Download the studies of a condition, resuming an unfinished download of the same query.

    Args:
        condition: The registry's search term.
        destination: A JSON Lines file, gzipped for `.gz`. It is written only when complete.
        statuses: Keep only studies with one of these `STATUSES`.
        updated_since: Keep only studies whose last update was posted on or after this day.
        limit: The maximum number of studies.
        base_url: The API root.

    Returns:
        The number of studies written.

    Raises:
        BeaconError: If an argument is invalid, no study matches, or the download is incomplete.
    """
    if not condition.strip():
        raise BeaconError('The condition is empty. Give one, as in --condition "breast cancer".')
    if limit is not None and limit < 1:
        raise BeaconError(f"The limit is {limit}. Give --limit 1 or more.")
    filters = _build_filters(statuses, updated_since)
    check_writable(destination)
    if get_format_suffix(destination.name) not in JSON_SUFFIXES:
        raise BeaconError(f"{destination}: studies are JSON Lines. Use .jsonl or .jsonl.gz.")
    is_gzip = destination.suffix.lower() == ".gz"
    url = f"{base_url.rstrip('/')}/studies"
    query = {"query.cond": condition, **filters, "fields": ",".join(FIELDS), "countTotal": "true"}
    with open_checkpoint(destination, json.dumps([url, query, limit])) as checkpoint:
        _download_studies(url, query, limit, checkpoint)
        if not (count := min(checkpoint.count_studies(), limit or sys.maxsize)):
            raise BeaconError(
                f"No study matches {condition!r}{' and the filters' if filters else ''}. "
                "Check the spelling, or widen the search."
            )
        with (
            replace_atomically(destination) as temporary_path,
            temporary_path.open("wb") as file,
            gzip.GzipFile("", "wb", fileobj=file) if is_gzip else nullcontext(file) as stream,
        ):
            for study in islice(checkpoint.iter_studies(), count):
                stream.write(f"{study}\n".encode())
        checkpoint.clear()
    return count


def _build_filters(statuses: Sequence[str], updated_since: date | None) -> dict[str, str]:
    """Each of `statuses` may use the website's spelling, and be a comma-separated list."""
    text = re.sub(r"active, ?not", "active not", ",".join(statuses).lower())
    names = [re.sub(r"[\s-]+", "_", name.strip()) for name in text.split(",") if name.strip()]
    if unknown := [name for name in names if name not in STATUSES]:
        raise BeaconError(f"Unknown status {unknown[0]!r}. Use {', '.join(STATUSES)}.")
    filters = {"filter.overallStatus": ",".join(names).upper()} if names else {}
    if updated_since:
        filters["filter.advanced"] = f"AREA[LastUpdatePostDate]RANGE[{updated_since:%Y-%m-%d},MAX]"
    return filters


def _download_studies(
    url: str, query: dict[str, str], limit: int | None, checkpoint: FetchCheckpoint
) -> None:
    """Fill `checkpoint`. After a `_RestartableError`, restart once from the first page."""
    with requests.Session() as session:
        session.headers["User-Agent"] = f"beacon-trials/{version('beacon-trials')}"
        session.mount(url, HTTPAdapter(max_retries=RETRY))
        for is_last_attempt in (False, True):
            try:
                return _download_pages(session, url, query, limit or sys.maxsize, checkpoint)
            except _RestartableError:
                has_pages = bool(checkpoint.get_next_tokens())
                checkpoint.clear()
                if is_last_attempt or not has_pages:
                    raise
                time.sleep(SECONDS_BETWEEN_PAGES)
            except BeaconError as error:
                if count := checkpoint.count_studies():
                    raise BeaconError(
                        f"{error} The same command resumes after the {count:,} studies so far."
                    ) from error
                raise


def _download_pages(
    session: requests.Session,
    url: str,
    query: dict[str, str],
    limit: int,
    checkpoint: FetchCheckpoint,
) -> None:
    tokens, count = checkpoint.get_next_tokens(), checkpoint.count_studies()
    # `disable=None` hides the progress bar unless stderr is a terminal.
    with tqdm(desc="Fetching", unit=" studies", initial=count, disable=None) as progress:
        # A page may be empty without being the last.
        while count < limit and "" not in tokens:
            if len(set(tokens)) < len(tokens):
                raise _RestartableError(f"{url} sent the same page twice. Try again later.")
            paging = {"pageSize": str(min(PAGE_SIZE, limit - count))}
            if tokens:
                paging["pageToken"] = tokens[-1]
                time.sleep(SECONDS_BETWEEN_PAGES)
            checkpoint.add_page(_get_page(session, url, query | paging))
            tokens, count = checkpoint.get_next_tokens(), checkpoint.count_studies()
            progress.total = (total := checkpoint.get_total()) and min(total, limit)
            progress.update(count - progress.n)
    total = checkpoint.get_total()
    if total is not None and min(count, limit) != min(total, limit):
        raise _RestartableError(
            f"{url} reported totalCount {total:,} but sent {count:,} distinct studies, so nothing "
            "was written. The registry may be updating: try again later."
        )


def _get_page(session: requests.Session, url: str, query: dict[str, str]) -> dict[str, Any]:
    """The session's adapter retries until a response has headers; this loop retries its body."""
    retries = RETRY
    try:
        while True:
            with session.get(url, params=query, timeout=TIMEOUT_SECONDS, stream=True) as response:
                try:
                    return _parse_page(response, url)
                except requests.RequestException:
                    if not retries.total:
                        raise
            retries = retries.increment()
            retries.sleep()
    except requests.RequestException as error:
        raise BeaconError(
            f"No complete response from {url} ({type(error).__name__}). "
            "Check the network and any proxy, then try again."
        ) from error


def _parse_page(response: requests.Response, url: str) -> dict[str, Any]:
    if response.status_code == 400:
        reason = " ".join(response.text.split())[:200]
        raise _RestartableError(f"{url} rejected the query ({reason}). Check --condition.")
    if response.status_code == 403:
        raise BeaconError(
            f"{url} returned 403: its firewall or a proxy blocks this client, and waiting "
            "will not help. Search on https://clinicaltrials.gov in a browser, choose Download "
            "and JSON with all fields, and give that file to beacon."
        )
    if not response.ok:
        is_transient = response.status_code in RETRY.status_forcelist
        remedy = "Try again later." if is_transient else "Check --base-url and any proxy."
        raise BeaconError(f"{url} returned {response.status_code} {response.reason}. {remedy}")
    try:
        page = response.json()
    except requests.JSONDecodeError:
        if response.content.lstrip()[:1] in (b"", b"{"):  # truncated, without a Content-Length
            raise
        page = None
    except RecursionError:
        page = None
    studies = page.get("studies") if isinstance(page, dict) else None
    if not isinstance(studies, list) or not all(isinstance(study, dict) for study in studies):
        raise BeaconError(f"{url} did not return studies. Check for a proxy or a sign-in page.")
    return page
