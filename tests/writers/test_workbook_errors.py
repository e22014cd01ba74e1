import resource
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from beacon.errors import BeaconError
from beacon.writers.output import write_rows
from beacon.writers.spool import RowSpool


def write_texts(texts, path):
    with RowSpool() as spool:
        spool.add_rows({"text": text} for text in texts)
        write_rows(spool, path)


def run_criteria(directory, max_file_bytes=None):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    return subprocess.run(
        [sys.executable, "-B", "-m", "beacon", "criteria", "in.csv", "-o", "out.xlsx"],
        cwd=directory,
        capture_output=True,
        text=True,
        preexec_fn=limit_file_size if max_file_bytes else None,
    )


@pytest.mark.parametrize(("row_count", "missing_bytes"), [(1, 10), (500, 10), (500, 50_000)])
def test_write_xlsx_keeps_old_file_on_full_disk(tmp_path, row_count, missing_bytes):
    (tmp_path / "in.csv").write_text("text\n" + "Adults\n" * row_count)
    assert run_criteria(tmp_path).returncode == 0
    content = (tmp_path / "out.xlsx").read_bytes()
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        sheet_bytes = archive.getinfo("xl/worksheets/sheet1.xml").file_size
    result = run_criteria(tmp_path, max(sheet_bytes, len(content)) - missing_bytes)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "space" in line
    assert (tmp_path / "out.xlsx").read_bytes() == content


def test_write_xlsx_counts_cell_length_in_utf16_code_units(tmp_path):
    longest = "\U0001d6fc" * 16_383 + "a"
    write_texts([longest], tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == longest
    with pytest.raises(BeaconError, match="this output has 32,768"):
        write_texts([f"{longest}a"], tmp_path / "out.xlsx")
