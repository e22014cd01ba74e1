import io

import pandas as pd
import pytest
from click.testing import CliRunner

from beacon.cli import main

TOPICS = ("--topic", "HIV", "--topic", "Sjögren syndrome")
TRIALS = {
    "007": ["Recruiting", "- HIV with CD4 ≤ 200/µL\n- Untreated HIV"],
    "1.10": ["Recruiting", "Sjögren syndrome"],
    "-Ü1": ["Completed", "Known HIV"],
}


@pytest.fixture
def ask(tmp_path, monkeypatch):
    def invoke_ask(trials, *options, exit_code=0):
        rows = [[trial_id, *cells] for trial_id, cells in trials.items()]
        columns = ["trial_id", "status", "exclusion_criteria"]
        pd.DataFrame(rows, columns=columns).to_csv("trials.csv", index=False)
        result = CliRunner().invoke(main, ["ask", "trials.csv", *TOPICS, *options])
        assert result.exit_code == exit_code, result.output
        return result

    monkeypatch.chdir(tmp_path)
    return invoke_ask


def parse_table(result):
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False, dtype=str)


@pytest.mark.parametrize("layout", [(), ("--wide",)])
def test_changes_reports_status_and_evidence(ask, layout):
    ask(TRIALS, "-o", "earlier.csv", *layout)
    edits = {
        "007": ["Recruiting", TRIALS["007"][1].replace("≤", "≥")],
        "1.10": ["Terminated", "Sjögren syndrome"],
    }
    result = ask(TRIALS | edits, "--changes", "earlier.csv", "--wide")
    changes = parse_table(result)
    assert list(changes["change"]) == ["changed evidence", "changed status"]
    assert "CD4 ≤ 200" in changes["earlier_evidence"][0]
    assert changes["earlier_status"][1] == "Recruiting"
    assert "answer: 0, status: 1, evidence: 1" in result.stderr


def test_changes_ignores_order_of_evidence(ask):
    ask(TRIALS, "-o", "earlier.csv")
    reordered = {"007": ["Recruiting", "\n".join(TRIALS["007"][1].splitlines()[::-1])]}
    assert parse_table(ask(TRIALS | reordered, "--changes", "earlier.csv")).empty


def save_with_notes_sheet(table):
    with pd.ExcelWriter(buffer := io.BytesIO()) as workbook:
        pd.DataFrame({"note": ["Checked"]}).to_excel(workbook, sheet_name="Notes")
        numeric = table.astype(object).replace({"007": 7, "1.10": 1.1})
        numeric.to_excel(workbook, sheet_name="Answers", startrow=2)
    return buffer.getvalue()


def save_csv(table, encoding="utf-8", **options):
    return table.to_csv(index=False, **options).encode(encoding, "replace")


SAVERS = {
    "semicolons": lambda t: b"sep=;\r\n" + save_csv(t, sep=";").replace(b"\n", b"\r\n"),
    "utf-16": lambda t: save_csv(t, "utf-16", sep="\t"),
    "cp1252": lambda t: save_csv(t, "cp1252"),
    "best fit": lambda t: save_csv(t.replace("≤", "=", regex=True), "cp1252"),
    "mojibake": lambda t: save_csv(t).decode("cp1252").encode(),
    "case": lambda t: save_csv(t.map(str.upper).rename(columns={"trial_id": "Trial ID "})),
    "numbers": lambda t: save_csv(t.replace({"007": "7", "1.10": "1,1"}), sep=";"),
    "title and blank rows": lambda t: b"March\n\n" + save_csv(t) + b",,,\n",
    "deleted columns": lambda t: save_csv(t.filter(regex="^(?!status|.*evidence)")),
    "workbook": save_with_notes_sheet,
}


@pytest.mark.parametrize("layout", [(), ("--wide",)])
@pytest.mark.parametrize("saver", SAVERS)
def test_changes_reads_resaved_table(ask, tmp_path, layout, saver):
    (tmp_path / "earlier").write_bytes(SAVERS[saver](parse_table(ask(TRIALS, *layout))))
    edit = {"1.10": ["Recruiting", "Sjögren syndrome or HIV"]}
    changes = parse_table(ask(TRIALS | edit, "--changes", "earlier")).query("topic == 'HIV'")
    assert changes[["trial_id", "change"]].to_numpy().tolist() == [["1.10", "changed"]]
    assert parse_table(ask(TRIALS, "--changes", "earlier")).empty


@pytest.mark.parametrize(
    ("trial_ids", "saved_ids"),
    [
        (["20230001234567"], ["2.023E+13"]),
        (["2021-03"], ["Mar-21"]),
        (["07", "007"], ["7", "7"]),
    ],
)
def test_changes_rejects_irreversibly_converted_ids(ask, tmp_path, trial_ids, saved_ids):
    trials = dict.fromkeys(trial_ids, TRIALS["007"])
    table = parse_table(ask(trials, "--wide")).assign(trial_id=saved_ids)
    (tmp_path / "earlier.csv").write_bytes(save_csv(table))
    assert "-o answers.xlsx" in ask(trials, "--changes", "earlier.csv", exit_code=1).stderr


def test_changes_rejects_conflicting_rows(ask, tmp_path):
    (tmp_path / "earlier.csv").write_text("trial_id,topic,answer\nA,HIV,allowed\nA,HIV,excluded\n")
    assert "different rows" in ask(TRIALS, "--changes", "earlier.csv", exit_code=1).stderr
