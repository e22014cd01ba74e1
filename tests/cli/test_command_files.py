"""The handling of input and output files, tested through `beacon criteria`."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from beacon.cli import main
from beacon.cli.tables import FileOptions
from beacon.errors import BeaconError
from beacon.readers import read_rows

TABLE = "text\nAdult\n"


@pytest.fixture(autouse=True)
def input_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b.csv"):
        Path(name).write_text(TABLE)


def invoke_criteria(*arguments):
    return CliRunner().invoke(main, ["criteria", *arguments], catch_exceptions=False)


def run_criteria_process(*arguments, **streams):
    command = [sys.executable, "-c", "from beacon.cli import main; main()", "criteria", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)


@pytest.mark.parametrize(
    ("table", "page", "message"),
    [
        (None, "a.csv", "a.csv does not end in .html"),
        ("o.html", "sub/../o.html", "also the table's file"),
        ("link.csv", None, "also an input"),
    ],
)
def test_read_rows_rejects_output_that_is_another_argument(table, page, message):
    Path("sub").mkdir()
    os.link("b.csv", "link.csv")
    with pytest.raises(click.ClickException, match=message):
        FileOptions(table and Path(table), "csv", files=("b.csv",)).read_rows(page and Path(page))


def test_criteria_rejects_output_that_is_redirected_stdin():
    with Path("b.csv").open() as stdin:
        result = run_criteria_process("-o", "b.csv", stdin=stdin)
    assert "b.csv is also an input" in result.stderr
    assert Path("b.csv").read_text() == TABLE


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("options", [[], ["-o", "/dev/full", "--format", "xlsx"]])
def test_criteria_prints_one_error_line_on_full_device(options):
    with Path("/dev/full").open("w") as stdout:
        result = run_criteria_process("a.csv", *options, stdout=stdout)
    [line] = result.stderr.splitlines()
    assert (result.returncode, "No space left on device" in line) == (1, True)


def test_criteria_rejects_output_in_read_only_directory(monkeypatch):
    monkeypatch.setattr(
        os, "access", lambda _path, mode: mode != os.W_OK
    )  # chmod does not stop root
    assert "o.csv: its directory is read-only" in invoke_criteria("a.csv", "-o", "o.csv").stderr


def test_read_rows_reads_linked_directory_once_and_counts_skipped_files():
    for directory in ("in", "elsewhere"):
        Path(directory).mkdir()
    Path("a.csv").rename("elsewhere/a.csv")
    Path("in/notes.pdf").touch()
    for name, target in {"one": "../elsewhere", "two": "../elsewhere", "loop": "."}.items():
        Path("in", name).symlink_to(target)
    Path("in/gone").symlink_to("missing")
    dropped = Counter()
    assert list(read_rows("in", dropped=dropped)) == [{"text": "Adult"}]
    assert dropped == {"broken link": 1, "file of another kind": 1}


def test_read_rows_names_unreadable_subdirectory(monkeypatch):
    Path("locked").mkdir()
    scandir = os.scandir

    def scan_unlocked_directory(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scan_unlocked_directory)
    with pytest.raises(BeaconError, match=r"locked: cannot be read \(Permission denied"):
        list(read_rows("."))


def test_criteria_keeps_column_names_that_read_rows_normalizes():
    Path("a.csv").write_text("text,y,Start Date,Gender,criterion_type\nAdult,1,2020,ALL,Age\n")
    assert invoke_criteria("a.csv").stdout.splitlines() == [
        "trial_id,condition,section,text,y,Start Date,Gender,criterion_type",
        ",,unknown,Adult,1,2020,ALL,Age",
    ]
    [row] = read_rows("a.csv")
    assert (row["label"], row["date"]) == ("1", "2020")


def test_read_rows_takes_linear_time_with_duplicate_column_names():
    def count_calls(width):
        Path("a.csv").write_text("text" + ",x" * width + "\nAdult" + ",1" * width + "\n")
        calls = Counter()
        sys.setprofile(lambda *_: calls.update("."))
        try:
            [row] = read_rows("a.csv")
        finally:
            sys.setprofile(None)
        assert f"x_{width}" in row
        return calls["."]

    assert count_calls(2000) < 6 * count_calls(500)
