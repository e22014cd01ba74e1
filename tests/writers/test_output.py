import csv
import json
import os
import stat
from datetime import date

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from beacon.errors import BeaconError
from beacon.readers import read_rows
from beacon.storage.files import replace_atomically
from beacon.writers.output import resolve_output_format, write_rows
from beacon.writers.spool import RowSpool


def write_table(rows, destination, **options):
    with RowSpool() as spool:
        spool.add_rows(rows)
        write_rows(spool, destination, **options)


def test_spool_preserves_row_and_column_order():
    with RowSpool() as spool:
        spool.add_rows([{"n": 0}, {"b": 1, "n": 1}], [0.5, 0.9])
        spool.add_rows(iter([{"n": 2, "a": 1}, {"n": 3}]), np.array([0.5, 1], np.float32))
        assert (len(spool), spool.columns) == (4, ["n", "b", "a"])
        assert [row["n"] for row in spool.iter_rows()] == [0, 1, 2, 3]
        assert [row["n"] for row in spool.iter_rows(ranked=True)] == [3, 1, 0, 2]


def test_write_rows_writes_utf8_to_stdout(capsysbinary):
    write_table([{"text": "≥ 18", "p": 0.5}, {"text": "a\rb"}], None)
    write_table([{"text": "=a"}], None, file_format="jsonl")
    assert capsysbinary.readouterr().out.decode() == 'text,p\n≥ 18,0.5\n"a\rb",\n{"text": "=a"}\n'


def test_write_rows_preserves_numeric_types(tmp_path):
    rows = [
        {"id": "007", "p": np.float32(0.5), "n": 1, "mixed": 1, "day": date(2020, 1, 2)},
        {"id": "008", "p": 1, "n": float("nan"), "mixed": "a"},
    ]
    write_table(rows, tmp_path / "o.jsonl")
    write_table(rows, tmp_path / "o.parquet")
    first, second = map(json.loads, (tmp_path / "o.jsonl").read_text().splitlines())
    assert first == {"id": "007", "p": 0.5, "n": 1, "mixed": 1, "day": "2020-01-02"}
    assert second == {"id": "008", "p": 1, "n": None, "mixed": "a", "day": None}
    table = pq.read_table(tmp_path / "o.parquet")
    assert table.to_pylist() == [first | {"mixed": "1", "day": date(2020, 1, 2)}, second]
    assert table.schema.field("n").type == "int64"


def test_write_csv_escapes_formulas(tmp_path):
    formulas, literals = (
        ["=1", "+a", "-1+1", "@a", "\ta", "\ra", "-"],
        ["-1.5", "+2", "-1e-05", "'a"],
    )
    write_table([{"=head": cell} for cell in formulas + literals], tmp_path / "o.csv")
    with (tmp_path / "o.csv").open(newline="", encoding="utf-8-sig") as file:
        cells = [cell for [cell] in csv.reader(file)]
    assert cells == [f"'{cell}" for cell in ["=head", *formulas]] + literals


def test_write_csv_starts_file_with_bom(tmp_path):
    write_table([{"text": "Age ≥ 18"}], tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_bytes() == "\ufefftext\nAge ≥ 18\n".encode()


def test_write_xlsx_stores_text_as_strings(tmp_path):
    texts = ["=1+1", "#N/A", "007", "1-2", "a\rb\x0bc", "_x000D_", "Age ≥ 18"]
    rows = [{"text": text, "=p": 0.5, "big": 10**17, "day": date(2020, 1, 2)} for text in texts]
    write_table(rows, tmp_path / "o.xlsx")
    header, *cells = openpyxl.load_workbook(tmp_path / "o.xlsx").active.iter_rows()
    assert {cell.data_type for cell in header} == {"s"}
    assert {tuple(cell.data_type for cell in row) for row in cells} == {("s", "n", "s", "d")}
    assert [row["text"] for row in read_rows(tmp_path / "o.xlsx")] == texts


def test_write_xlsx_rejects_cell_over_length_limit(tmp_path):
    with pytest.raises(BeaconError, match="at most 32,767 characters in a cell"):
        write_table([{"text": "a" * 40_000}], tmp_path / "o.xlsx")
    assert not list(tmp_path.iterdir())


SPECIAL_TEXT = st.text("'=+-@\t\r\n\",;| 1.aé", max_size=6)


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(SPECIAL_TEXT.map(str.strip).filter(bool), SPECIAL_TEXT), min_size=1, max_size=3
    )
)
def test_write_csv_round_trips_special_characters(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    rows = [{"text": text, "@note": note} for text, note in pairs]
    write_table(rows, path)
    assert list(read_rows(path)) == rows


def test_resolve_output_format_prefers_option_to_suffix(tmp_path):
    assert resolve_output_format(None, None) == "csv"
    assert resolve_output_format(tmp_path / "o.JSONL", None) == "jsonl"
    assert resolve_output_format(tmp_path / "o.csv", "parquet") == "parquet"


@pytest.mark.parametrize(
    ("name", "file_format", "message"),
    [
        ("o.xls", None, "names no output format"),
        ("o.csv", "xml", "Unknown output format"),
        ("missing/o.csv", None, "does not exist"),
        (".", "csv", "is a directory"),
        (None, "parquet", "standard output"),
        (None, "xlsx", "standard output"),
    ],
)
def test_resolve_output_format_rejects_invalid_destination(tmp_path, name, file_format, message):
    with pytest.raises(BeaconError, match=message):
        resolve_output_format(name and tmp_path / name, file_format)


@pytest.mark.parametrize(
    ("raised", "expected"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError("full"), BeaconError)]
)
def test_replace_atomically_keeps_old_file_on_error(tmp_path, raised, expected):
    (tmp_path / "o.csv").write_text("old")
    with pytest.raises(expected), replace_atomically(tmp_path / "o.csv") as temporary:
        temporary.write_text("half")
        raise raised
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_write_rows_preserves_permissions_and_symlinks(tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "link.csv").symlink_to("o.csv")
    write_table([{"text": "a"}], tmp_path / "link.csv")
    assert (tmp_path / "o.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode
    (tmp_path / "o.csv").chmod(0o600)
    write_table([{"text": "b"}], tmp_path / "o.csv")
    assert stat.S_IMODE((tmp_path / "o.csv").stat().st_mode) == 0o600


def test_replace_atomically_yields_fifo_itself(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with replace_atomically(tmp_path / "pipe") as path:
        assert path == tmp_path / "pipe"
