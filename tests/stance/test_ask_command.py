import io
import json
from contextlib import chdir

import pandas as pd
import pytest
from click.testing import CliRunner

from beacon import BeaconError, ask, read_criteria
from beacon.cli import main
from beacon.readers import read_rows
from beacon.stance import Evidence, Topic, Verdict, workers
from beacon.stance.table import SAMPLE_PATH
from beacon.stance.trials import answer_rows

HIV = ("--topic", "HIV")
BOTH = (*HIV, "--topic", "brain metastases")
HIV_IN_SAMPLE = (
    "excluded not_mentioned conditional excluded not_mentioned conditional excluded required"
)


@pytest.fixture
def run_ask(tmp_path):
    def invoke_ask(*arguments, stdin=None, exit_code=0):
        with chdir(tmp_path):
            result = CliRunner().invoke(main, ["ask", *arguments], stdin, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return invoke_ask


def parse_table(result):
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False, dtype=str)


def write_studies(path, *studies):
    """Each study is its number, its day of update and its one exclusion criterion."""
    records = [
        {
            "protocolSection": {
                "identificationModule": {"nctId": f"NCT{number:08}", "briefTitle": text},
                "statusModule": {"lastUpdatePostDateStruct": {"date": day}},
                "eligibilityModule": {"eligibilityCriteria": f"Exclusion Criteria:\n* {text}"},
            }
        }
        for number, day, text in studies
    ]
    path.write_text("\n".join(map(json.dumps, records)))


def test_ask_writes_long_table_and_totals(run_ask):
    result = run_ask("--sample", *BOTH)
    rows = parse_table(result)
    assert list(rows)[:4] == ["trial_id", "topic", "answer", "evidence"]
    assert list(rows["topic"]) == ["HIV", "brain metastases"] * 8
    assert list(rows["answer"][::2]) == HIV_IN_SAMPLE.split()
    assert list(rows.loc[0, ["evidence", "section", "phase"]]) == [
        "Known HIV infection",
        "exclusion",
        "Phase 3",
    ]
    assert (
        rows.loc[13, "evidence"] == "Patients with brain metastases are eligible\nBrain metastases"
    )
    assert "HIV, in 8 trials: 3 excluded (38%)" in result.stderr
    assert "cns metastasis (1)" in result.stderr


def test_python_ask_matches_command(run_ask):
    for wide in (False, True):
        expected = parse_table(run_ask("--sample", *BOTH, *["--wide"] * wide))
        for criteria in (SAMPLE_PATH, read_criteria(SAMPLE_PATH, details=True)):
            pd.testing.assert_frame_equal(ask(criteria, BOTH[1::2], wide=wide), expected)
    assert list(ask(pd.read_csv(SAMPLE_PATH), "HIV")["answer"]) == HIV_IN_SAMPLE.split()
    assert list(ask("Exclusion Criteria:\n- Gout", ["gout"])["answer"]) == ["excluded"]


def test_ask_accepts_custom_question():
    class ConstantQuestion:
        name = "always"

        def answer(self, criteria):
            return Verdict("allowed", [Evidence(*criteria[0])])

    rows = ask(pd.DataFrame({"text": ["No gout"]}), ["gout", ConstantQuestion()])
    assert rows[["answer", "evidence"]].to_numpy().tolist() == [
        ["excluded", "No gout"],
        ["allowed", "No gout"],
    ]


@pytest.mark.parametrize(
    ("criteria", "topics", "message"),
    [
        ({"text": "No gout"}, ["gout"], "must be a path"),
        (pd.DataFrame({"text": ["Gout"]}), [], "nothing to ask"),
        (pd.DataFrame({"text": ["Gout"]}), [None], "not text"),
        (pd.DataFrame({"text": ["Gout"]}), ["?"], "no searchable word"),
        (pd.DataFrame({"text": ["Gout"], "section": ["out"]}), ["gout"], "Use inclusion"),
    ],
)
def test_ask_rejects_invalid_arguments(criteria, topics, message):
    with pytest.raises(BeaconError, match=message):
        ask(criteria, topics)


def test_ask_uses_newest_record_in_any_order(run_ask, tmp_path):
    write_studies(
        tmp_path / "a.jsonl",
        (2, "2024-05-01", "Untreated HIV"),
        (1, "2020-01-01", "Gout"),
        (2, "2021-01-01", "HIV"),
        (1, "2022-01-01", "HIV"),
    )
    result = run_ask("a.jsonl", *HIV)
    rows = parse_table(result)
    assert list(rows["answer"]) == ["conditional", "excluded"]
    assert rows["url"][0] == "https://clinicaltrials.gov/study/NCT00000002"
    assert "Dropped 2: older record" in result.stderr


def test_ask_merges_noncontiguous_rows(run_ask):
    rows = "trial_id,text\nA,No HIV\nB,No gout\nA,Treated HIV is allowed\n"
    assert list(parse_table(run_ask("-", *HIV, stdin=rows))["answer"]) == [
        "conditional",
        "not_mentioned",
    ]


def test_answer_rows_gives_same_result_with_workers(monkeypatch):
    monkeypatch.setattr(workers, "IN_PROCESS_TRIAL_COUNT", 1)
    monkeypatch.setattr(workers, "BATCH_SIZE", 1)
    sequential, parallel = (
        list(answer_rows(read_rows(SAMPLE_PATH, details=True), [Topic("HIV")], count))
        for count in (0, 1)
    )
    assert len(sequential) == 8
    assert parallel == sequential


@pytest.mark.parametrize("earlier", ["e.csv", "e.xlsx", "e.jsonl", "e.parquet", "e.csv --wide"])
def test_changes_reads_every_output_format(run_ask, tmp_path, earlier):
    write_studies(tmp_path / "a.jsonl", (1, "", "HIV"), (2, "", "HIV"), (3, "", "HIV"))
    write_studies(
        tmp_path / "b.jsonl", (1, "", "Known HIV"), (2, "", "Untreated HIV"), (4, "", "Gout")
    )
    run_ask("a.jsonl", *HIV, "-o", *earlier.split())
    since = ("--changes", earlier.split()[0])
    result = run_ask("b.jsonl", *HIV, *since)
    assert parse_table(result)[["trial_id", "change", "earlier_answer"]].to_numpy().tolist() == [
        ["NCT00000001", "changed evidence", "excluded"],
        ["NCT00000002", "changed", "excluded"],
        ["NCT00000004", "new", ""],
    ]
    assert "not in this input: 1" in result.stderr
    assert list(parse_table(run_ask("b.jsonl", *HIV, *since, "--wide"))["earlier_answer"]) == [
        "HIV: excluded",
        "HIV: excluded",
        "",
    ]
    unchanged = parse_table(run_ask("a.jsonl", *HIV, *since))
    assert unchanged.empty
    assert "answer" in unchanged


def test_changes_validates_and_protects_earlier_table(run_ask, tmp_path):
    run_ask("--sample", *HIV, "-o", "e.csv")
    assert (
        "also an input"
        in run_ask("--sample", *HIV, "--changes", "e.csv", "-o", "e.csv", exit_code=1).stderr
    )
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    assert (
        "neither the columns"
        in run_ask("--sample", *HIV, "--changes", "other.csv", exit_code=1).stderr
    )
    run_ask("--sample", *BOTH, "--changes", "e.csv", "-o", "changes.csv")
    assert (
        "only changes" in run_ask("--sample", *HIV, "--changes", "changes.csv", exit_code=1).stderr
    )


def test_ask_uses_topic_from_vocabulary_file(run_ask, tmp_path):
    (tmp_path / "mine.yml").write_text(
        "topics:\n  metal implant:\n    names: pacemaker, shrapnel\n"
    )
    rows = parse_table(run_ask("--sample", "--topic", "metal implant", "--vocabulary", "mine.yml"))
    assert list(rows["trial_id"][rows["answer"] != "not_mentioned"]) == ["MADE-UP-2"]
    assert "brain metastases\n" in run_ask("--list-topics").stdout


def test_grid_shows_evidence_filters_and_fits_narrow_screen(run_ask, tmp_path, browser_page):
    run_ask("--sample", *BOTH, "--html", "grid.html")
    page = browser_page
    page.goto((tmp_path / "grid.html").as_uri())
    assert "made up" in page.inner_text("body")
    page.locator("tr.answers").nth(2).get_by_role("button", name="excluded").click()
    assert page.locator("mark").all_inner_texts() == ["CNS metastasis"]
    page.get_by_label("Filter HIV").select_option("conditional")
    assert page.locator(".id").all_inner_texts() == ["MADE-UP-3", "MADE-UP-6"]
    page.get_by_label("Filter brain metastases").select_option("all but excluded")
    assert page.locator(".id").all_inner_texts() == ["MADE-UP-6"]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_grid_prints_all_rows_and_escapes_markup(run_ask, tmp_path, browser_page):
    markup = "😀 HIV </script><img src=x onerror=alert(1)>"
    trials = pd.DataFrame(
        {"trial_id": range(320), "section": "exclusion", "text": markup, "title": markup}
    )
    trials.assign(url="javascript:alert(1)").to_csv(tmp_path / "many.csv", index=False)
    run_ask("many.csv", *HIV, "--topic", "<b>gout</b>", "--html", "grid.html")
    page = browser_page
    page.goto((tmp_path / "grid.html").as_uri())
    assert page.locator("tr.answers").count() == 300
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("mark").all_text_contents() == ["HIV"] * 320
    assert page.locator("img, b, a").count() == 0
    assert page.locator(".title").first.text_content().strip() == markup
