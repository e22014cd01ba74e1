import gzip
import json
import threading
import time
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from beacon.errors import BeaconError
from beacon.readers import fetch, read_rows

IDS = [f"NCT{number:08}" for number in range(1, 6)]  # NCT00000000 is read as a placeholder
MODULES = {
    "NCTId": lambda trial: {"identificationModule": {"nctId": trial}},
    "Condition": lambda _: {"conditionsModule": {"conditions": ["Gout"]}},
    "EligibilityCriteria": lambda _: {"eligibilityModule": {"eligibilityCriteria": "Age ≥ 18"}},
    "StudyFirstPostDate": lambda _: {
        "statusModule": {"studyFirstPostDateStruct": {"date": "2020"}}
    },
    **dict.fromkeys(["StartDate", "BriefTitle", "OverallStatus", "Phase", "Sex"], lambda _: {}),
    **dict.fromkeys(["MinimumAge", "MaximumAge", "LastUpdatePostDate"], lambda _: {}),
}


class RegistryHandler(BaseHTTPRequestHandler):
    """A mock of GET /studies. `server.script` overrides the next responses, except for None."""

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.queries.append(query)
        scripted = self.server.script.pop(0) if self.server.script else None
        if scripted == "timeout":
            threading.Event().wait(0.2)
            return
        status, headers, body = scripted or self.build_response(url.path, query)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def build_response(self, path, query):
        valid_keys = {"query.cond", "fields", "countTotal", "pageSize", "pageToken"}
        valid_keys |= {"filter.overallStatus", "filter.advanced"}
        fields = query["fields"].split(",")
        if path != "/api/v2/studies" or set(query) - valid_keys or set(fields) - set(MODULES):
            return 400, {}, "unknown parameter"
        ids = IDS if query["query.cond"] == "gout & co" else []
        start = int(query.get("pageToken", 0))
        end = start + min(int(query["pageSize"]) or 10, 1000)
        page = {
            "studies": [
                {"protocolSection": {k: v for f in fields for k, v in MODULES[f](trial).items()}}
                for trial in ids[start:end]
            ]
        }
        if query.get("countTotal") == "true" and "pageToken" not in query:
            page["totalCount"] = len(ids)
        if end < len(ids):
            page["nextPageToken"] = str(end)
        return 200, {}, json.dumps(page)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), RegistryHandler) as server:
        server.queries, server.script, server.sleep_calls = [], [], []
        url = f"http://127.0.0.1:{server.server_port}/api/v2"
        server.fetch = lambda path, condition="gout & co", **options: fetch.fetch_studies(
            condition, path, base_url=url, **options
        )
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", server.sleep_calls.append)
        monkeypatch.setattr(fetch, "PAGE_SIZE", 2)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "decompress"), [("s.jsonl", bytes), ("s.jsonl.gz", gzip.decompress)]
)
def test_fetch_writes_all_pages_within_rate_limit(server, tmp_path, capsys, name, decompress):
    assert server.fetch(tmp_path / name) == 5
    assert len(decompress((tmp_path / name).read_bytes()).splitlines()) == 5
    expected = {"condition": "Gout", "section": "unknown", "text": "Age ≥ 18", "date": "2020"}
    rows = list(read_rows(tmp_path / name, keep_dates=True))
    assert rows == [{"trial_id": trial, **expected} for trial in IDS]
    assert server.sleep_calls == [1.2, 1.2]
    output = capsys.readouterr()
    assert (output.out, output.err) == ("", "")  # no progress bar in a log


def test_fetch_requests_filters_and_detail_fields(server, tmp_path):
    statuses = ["Recruiting,not-yet-recruiting", "Active, not recruiting"]
    server.fetch(tmp_path / "s.jsonl", statuses=statuses, updated_since=date(2024, 3, 1))
    for query in server.queries:
        expected = "RECRUITING,NOT_YET_RECRUITING,ACTIVE_NOT_RECRUITING"
        assert query["filter.overallStatus"] == expected
        assert query["filter.advanced"] == "AREA[LastUpdatePostDate]RANGE[2024-03-01,MAX]"
        assert set(query["fields"].split(",")) == set(MODULES)


def test_fetch_reduces_page_size_to_limit(server, tmp_path):
    assert server.fetch(tmp_path / "s.jsonl", limit=3) == 3
    assert [query["pageSize"] for query in server.queries] == ["2", "1"]


def test_fetch_continues_after_transient_errors_and_empty_page(server, tmp_path):
    empty_page = (200, {}, '{"studies": [], "nextPageToken": "0"}')
    server.script = [(429, {"Retry-After": 7}, ""), (503, {}, ""), empty_page]
    assert server.fetch(tmp_path / "s.jsonl") == 5
    assert server.sleep_calls[0] == 7


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([(500, {}, "")] * 7, "returned 500"),
        ([(403, {}, "")], "waiting will not help.*in a browser"),
        ([(400, {}, "bad bracket")] * 2, "rejected the query .bad bracket"),
        ([(200, {}, "<html>")], "did not return studies"),
        ([(200, {}, '{"studies": [1]}')], "did not return studies"),
        ([(200, {"Content-Length": 99}, "{")] * 7, "No complete response"),
        ([(200, {}, '{"studies": [], "nextPageToken": "2"}'), None] * 2, "same page twice"),
    ],
)
def test_fetch_keeps_old_file_when_later_page_fails(server, tmp_path, script, message):
    (tmp_path / "s.jsonl").write_text("old")
    server.script = [None, *script]
    with pytest.raises(BeaconError, match=message):
        server.fetch(tmp_path / "s.jsonl")
    assert [path.read_text() for path in tmp_path.glob("[!.]*")] == ["old"]


def test_fetch_times_out_on_unresponsive_server(server, tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(fetch, "RETRY", fetch.RETRY.new(total=0))
    server.script = ["timeout"]
    with pytest.raises(BeaconError, match="No complete response"):
        server.fetch(tmp_path / "s.jsonl")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("s.jsonl", {"condition": "nothing"}, "No study matches 'nothing'"),
        ("s.jsonl", {"condition": " "}, "condition is empty"),
        ("s.jsonl", {"limit": 0}, "--limit 1 or more"),
        ("s.jsonl", {"statuses": ["open"]}, "Unknown status 'open'. Use recruiting"),
        ("s.csv", {}, "Use .jsonl"),
        ("missing/s.jsonl", {}, "does not exist"),
    ],
)
def test_fetch_rejects_invalid_arguments_without_writing(server, tmp_path, name, options, message):
    with pytest.raises(BeaconError, match=message):
        server.fetch(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


TRUNCATED_RESPONSE = (200, {"Content-Length": 99}, '{"studies": [')
PREMATURE_LAST_PAGE = (200, {}, '{"studies": []}')


def read_ids(path):
    return [row["trial_id"] for row in read_rows(path)]


def get_page_tokens(server):
    return [query.get("pageToken") for query in server.queries]


def interrupt_fetch(server, path):
    server.script = [None, *[TRUNCATED_RESPONSE] * 7]
    with pytest.raises(BeaconError, match="same command resumes after the 2 studies"):
        server.fetch(path)
    assert not path.exists()
    server.queries.clear()


@pytest.mark.parametrize(
    "response", [TRUNCATED_RESPONSE, (200, {}, '{"studies": ['), (200, {}, "")]
)
def test_fetch_retries_only_truncated_page(server, tmp_path, response):
    server.script = [None, response, response]
    server.fetch(tmp_path / "s.jsonl")
    assert read_ids(tmp_path / "s.jsonl") == IDS
    assert get_page_tokens(server) == [None, "2", "2", "2", "4"]


def test_fetch_resumes_in_a_later_call(server, tmp_path):
    interrupt_fetch(server, tmp_path / "s.jsonl.gz")
    assert server.fetch(tmp_path / "s.jsonl.gz") == 5
    assert get_page_tokens(server) == ["2", "4"]
    assert read_ids(tmp_path / "s.jsonl.gz") == IDS
    assert [path.name for path in tmp_path.iterdir()] == ["s.jsonl.gz"]


@pytest.mark.parametrize("cause", ["other query", "expired checkpoint", "expired token"])
def test_fetch_restarts_when_checkpoint_is_unusable(server, tmp_path, monkeypatch, cause):
    interrupt_fetch(server, tmp_path / "s.jsonl")
    if cause == "expired checkpoint":
        monkeypatch.setattr("beacon.readers.fetch_checkpoint.MAX_AGE_SECONDS", -1)
    server.script = [(400, {}, "bad token")] * (cause == "expired token")
    server.fetch(tmp_path / "s.jsonl", statuses=["recruiting"] * (cause == "other query"))
    assert get_page_tokens(server)[-3:] == [None, "2", "4"]
    assert read_ids(tmp_path / "s.jsonl") == IDS


def test_fetch_restarts_once_when_studies_are_missing(server, tmp_path):
    server.script = [None, PREMATURE_LAST_PAGE]
    assert server.fetch(tmp_path / "s.jsonl") == 5


@pytest.mark.parametrize("limit", [None, 4])
@pytest.mark.parametrize("duplicate_count", [0, 3])
def test_fetch_rejects_fewer_studies_than_total_count(server, tmp_path, limit, duplicate_count):
    duplicates = [{"protocolSection": MODULES["NCTId"](IDS[0])}] * duplicate_count
    server.script = [None, (200, {}, json.dumps({"studies": duplicates}))] * 2
    with pytest.raises(BeaconError, match="totalCount 5 but sent 2 distinct"):
        server.fetch(tmp_path / "s.jsonl", limit=limit)
    assert not list(tmp_path.iterdir())


def test_fetch_names_a_damaged_checkpoint(server, tmp_path):
    (tmp_path / ".s.jsonl.resume").write_text("damaged")
    with pytest.raises(BeaconError, match=r"\.s\.jsonl\.resume.*delete this file"):
        server.fetch(tmp_path / "s.jsonl")
