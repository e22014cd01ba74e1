"""No output option replaces a file that its command could not have written."""

import gzip
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from reviewing import isolated_cache, trials  # noqa: F401
from support import ROOT

from beacon.cli import main
from beacon.inference import listing
from beacon.readers import fetch
from beacon.review import Review, get_question_path

MODELS = ROOT / "tests/fixtures/format_3"
ASK = ("ask", "in.csv", "--topic=HIV")
REVIEW = ("review", "in.csv", "--question=q", "--encoder=none")
SCREEN = ("screen", "in.csv", f"--model={MODELS / 'model'}")
EXPORT = ("review", "--question=q", "--export-labels")
TABLE_COMMANDS = {
    "ask": (*ASK, "-o"),
    "criteria": ("criteria", "in.csv", "-o"),
    "conditions": ("conditions", "in.csv", "--disease=melanoma", "-o"),
    "screen": (*SCREEN, "-o"),
    "categorize": ("categorize", "in.csv", f"--model={MODELS / 'categorizer'}", "-o"),
    "runs": ("runs", "-o"),
    "statements": (*REVIEW, "-o"),
    "trials": (*REVIEW, "--trials"),
    "labels": EXPORT,
}
PANDAS_WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "parquet": pd.DataFrame.to_parquet,
}
STUDY = {"protocolSection": {"identificationModule": {"nctId": "NCT00000001"}}}


@pytest.fixture(autouse=True)
def review(workspace, monkeypatch):
    monkeypatch.chdir(workspace.directory)
    monkeypatch.setattr(
        listing, "list_runs", lambda: [dict.fromkeys([*listing.COLUMNS, "model"], "1")]
    )
    trials().to_csv("in.csv", index=False)
    with Review(trials(), path=get_question_path("q"), encoder=None) as review:
        review.label([0, 1], [True, False])
        yield review


def assert_needs_force(workspace, *arguments):
    path = Path(arguments[-1])
    content = path.read_bytes()
    assert "add --force" in workspace.run_failing(*arguments)
    assert path.read_bytes() == content
    workspace.run_cli(*arguments, "--force")
    assert path.read_bytes() != content


@pytest.mark.parametrize("suffix", PANDAS_WRITERS)
@pytest.mark.parametrize("name", TABLE_COMMANDS)
def test_table_option_keeps_a_users_table_and_replaces_its_own(workspace, name, suffix):
    PANDAS_WRITERS[suffix](trials().head(3), f"out.{suffix}")
    assert_needs_force(workspace, *TABLE_COMMANDS[name], f"out.{suffix}")
    workspace.run_cli(*TABLE_COMMANDS[name], f"out.{suffix}")


@pytest.mark.parametrize("name", TABLE_COMMANDS)
def test_table_option_keeps_another_questions_labels(workspace, name):
    with Review(trials(), path=get_question_path("other"), encoder=None) as other:
        other.label([0], [False])
    workspace.run_cli("review", "--question=other", "--export-labels=out.csv")
    assert_needs_force(workspace, *TABLE_COMMANDS[name], "out.csv")


@pytest.mark.parametrize("name", [name for name in TABLE_COMMANDS if name != "statements"])
def test_table_option_keeps_a_column_added_to_its_output(workspace, name):
    workspace.run_cli(*TABLE_COMMANDS[name], "out.csv")
    header, rows = Path("out.csv").read_bytes().split(b"\n", 1)
    Path("out.csv").write_bytes(header + b",my notes\n" + rows)
    assert_needs_force(workspace, *TABLE_COMMANDS[name], "out.csv")


def test_ask_keeps_a_sheet_added_to_its_workbook(workspace):
    workspace.run_cli(*ASK, "-o", "out.xlsx")
    workbook = openpyxl.load_workbook("out.xlsx")
    workbook.create_sheet("Notes")
    workbook.save("out.xlsx")
    assert_needs_force(workspace, *ASK, "-o", "out.xlsx")


@pytest.mark.parametrize(
    "header",
    [
        "",
        "trial_id,topic,answer,evidence,section,{}",
        "trial_id,topic,answer,evidence,section,change,earlier_answer,{}",
        "trial_id,'+ gout,{},'+ gout: evidence",
    ],
)
def test_ask_replaces_each_released_layout(workspace, header):
    details = "title,status,phase,min_age,max_age,sex,url,updated"
    Path("out.dat").write_text(header.format(details))
    workspace.run_cli(*ASK, "--format=jsonl", "-o", "out.dat")
    workspace.run_cli(*ASK, "--format=csv", "--wide", "-o", "out.dat")
    assert Path("out.dat").read_text("utf-8-sig").startswith("trial_id,HIV,")


@pytest.mark.parametrize("suffix", PANDAS_WRITERS)
def test_export_replaces_labels_that_were_added_to_or_changed(workspace, review, suffix):
    review.undo_entry(1), review.undo_entry(2)
    for index, label in ((0, True), (0, False), (2, True)):
        workspace.run_cli(*EXPORT, f"out.{suffix}")
        review.label([index], [label])
    assert "Wrote 2 labels" in workspace.run_cli(*EXPORT, f"out.{suffix}").stderr


@pytest.mark.parametrize("command", [ASK, SCREEN])
def test_html_keeps_a_users_page_and_replaces_its_own(workspace, command):
    Path("out.html").write_text("<!doctype html>\n<title>My protocol</title>")
    assert_needs_force(workspace, *command, "--html", "out.html")
    workspace.run_cli(*command, "--html", "out.html")


@pytest.mark.parametrize(("name", "opener"), [("o.jsonl", open), ("o.jsonl.gz", gzip.open)])
def test_fetch_keeps_a_users_table_and_replaces_a_download(workspace, monkeypatch, name, opener):
    def write_line(path, record):
        with opener(path, "wt") as stream:
            return stream.write(f"{json.dumps(record)}\n")

    monkeypatch.setattr(fetch, "fetch_studies", lambda _, path, **__: write_line(path, STUDY))
    write_line(name, {"trial_id": "NCT00000001", "text": "Adults"})
    assert_needs_force(workspace, "fetch", "--condition=gout", "-o", name)
    workspace.run_cli("fetch", "--condition=gout", "-o", name)


def test_force_does_not_replace_an_input(workspace):
    assert "also an input" in workspace.run_failing(*ASK, "-o", "in.csv", "--force")


def test_every_command_with_an_output_option_has_force():
    options = {
        name: {option for parameter in command.params for option in parameter.opts}
        for name, command in main.commands.items()
    }
    assert [
        name for name, flags in options.items() if "-o" in flags and "--force" not in flags
    ] == []
