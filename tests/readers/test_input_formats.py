"""File formats, archives, encodings, paths and size limits."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from beacon.errors import BeaconError
from beacon.readers import expand_paths, limits, read_rows, text

DATA = Path(__file__).parents[2].parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real data is absent")

BLOCK = "Inclusion Criteria:\n* Age ≥ 18\n\nExclusion Criteria:\n* Pregnancy\n"
CRITERIA = [("inclusion", "Age ≥ 18"), ("exclusion", "Pregnancy")]
ROWS = [
    {"trial_id": "N1", "condition": "Gout|Asthma", "section": section, "text": criterion}
    for section, criterion in CRITERIA
]
XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<clinical_study><id_info><nct_id>N1</nct_id></id_info><start_date>May 2000</start_date>
<condition>Gout</condition><condition>Asthma</condition>
<eligibility><criteria><textblock>{BLOCK}</textblock></criteria></eligibility>
<study_first_posted>November 4, 1999</study_first_posted></clinical_study>""".encode()


def create_study(criteria=BLOCK, conditions=("Gout", "Asthma"), **dates):
    modules = {
        "identificationModule": {"nctId": "N1"},
        "statusModule": {f"{name}DateStruct": {"date": date} for name, date in dates.items()},
        "conditionsModule": {"conditions": conditions},
        "eligibilityModule": {"eligibilityCriteria": criteria},
    }
    return {"protocolSection": modules}


def encode_json(*values, **options):
    return "\n".join(json.dumps(value, **options) for value in values).encode()


def capture_bytes(write_file):
    file = io.BytesIO()
    write_file(file)
    return file.getvalue()


def create_zip(members):
    def write_file(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return capture_bytes(write_file)


def create_workbook():
    book = openpyxl.Workbook()
    for cells in [ROWS[0], *(row.values() for row in ROWS)]:
        book.active.append(list(cells))
    return capture_bytes(book.save)


PARQUET = capture_bytes(lambda file: pq.write_table(pa.Table.from_pylist(ROWS), file))
SAMPLES = {
    "study.json": encode_json(create_study(), indent=2),
    "page.json": encode_json(
        {"totalCount": 2, "studies": [create_study(), create_study(None)], "next": "a"}
    ),
    "reordered.json": encode_json({"nextPageToken": "a", "studies": [create_study()]}),
    "list.json": encode_json([create_study(""), create_study()]),
    "lines.jsonl": encode_json(create_study(), create_study(None)),
    "lines.jsonl.gz": gzip.compress(encode_json(create_study()), mtime=0),
    "study.xml": XML,
    "registry.zip": create_zip({"Contents.txt": "2", "N/N1.xml": XML, "__MACOSX/._N1.xml": "\0"}),
    "lone.zip": create_zip(
        {"a.json": encode_json(create_study(None)), "b.json": encode_json(create_study())}
    ),
    "table.parquet": PARQUET,
    "table.parquet.gz": gzip.compress(PARQUET, mtime=0),
    "table.xlsx": create_workbook(),
    "table.csv": f'nct_id,condition,criteria\nN1,Gout|Asthma,"{BLOCK}"\n'.encode(),
}
SAMPLES["aact.zip"] = create_zip(
    {"eligibilities.txt": SAMPLES["table.csv"], "sponsors.txt": "id|x"}
)


@pytest.fixture
def read_input(tmp_path, monkeypatch):
    def read_input(name, content, **options):
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
            return list(read_rows("-", **options))
        (tmp_path / name).write_bytes(content)
        return list(read_rows(tmp_path / name, **options))

    return read_input


@pytest.mark.parametrize("name", SAMPLES)
def test_read_rows_gives_equal_rows_from_file_and_stdin(read_input, name):
    rows = read_input(name, SAMPLES[name])
    assert rows == read_input("-", SAMPLES[name]) == ROWS
    assert list(rows[0]) == ["trial_id", "condition", "section", "text"]


@pytest.mark.parametrize("name", ["-", "pasted.txt"])
@pytest.mark.parametrize("title", ["", "Eligibility Criteria\n\n"])
def test_read_rows_splits_pasted_criteria(read_input, name, title):
    rows = read_input(name, (title + BLOCK).encode())
    assert rows == [row | {"trial_id": "", "condition": ""} for row in ROWS]


@pytest.mark.parametrize("pasted", ["[1] Adult", "<18 years", "Disease, class\nFit, adult"])
def test_read_rows_detects_prose_that_resembles_another_format(read_input, pasted):
    assert read_input("-", pasted.encode())[-1]["text"].endswith(pasted[-5:])


def test_read_rows_rejects_piped_table_without_text_column(read_input):
    with pytest.raises(BeaconError, match="standard input: no text or criteria column"):
        read_input("-", b"name,site\na,b\n")


def test_read_rows_keeps_dates_and_counts_studies_without_criteria(read_input):
    dropped = Counter()
    both = create_study(studyFirstPost="1999-11-04", start="2000-05")
    content = encode_json(both, create_study(start="2000-05"), create_study(), create_study(" "))
    rows = read_input("s.jsonl", content, keep_dates=True, dropped=dropped)
    assert [row["date"] for row in rows[::2]] == ["1999-11-04", "2000-05", ""]
    assert dropped == {"study without criteria": 1}
    assert read_input("s.xml", XML, keep_dates=True)[0]["date"] == "November 4, 1999"


@pytest.mark.parametrize("size", [5, 7, 64])
@pytest.mark.parametrize("name", ["page.json", "list.json", "lines.jsonl"])
def test_read_rows_parses_json_across_chunk_boundaries(read_input, monkeypatch, name, size):
    monkeypatch.setattr(text, "CHUNK_BYTES", size)
    assert read_input(name, SAMPLES[name]) == ROWS


@pytest.mark.parametrize("prefix", [b"[", b'{"studies": ['])
def test_read_rows_streams_json_lists(tmp_path, prefix):
    (tmp_path / "cut.json").write_bytes(prefix + b'{"protocolSection": {}}, {"proto')
    dropped = Counter()
    with pytest.raises(BeaconError, match="cut off"):
        next(read_rows(tmp_path / "cut.json", dropped=dropped))
    assert dropped == {"study without criteria": 1}  # read before the end of the list


def test_read_rows_requires_explicit_encoding(read_input):
    content = "text\nAdult\nSjögren\n"
    with pytest.raises(BeaconError, match=r"t\.csv, line 3.*--encoding.*source\.encoding"):
        read_input("t.csv", content.encode("cp1252"))
    for encoding in ["cp1252", "utf-16"]:
        assert read_input("t.csv", content.encode(encoding), encoding=encoding)[1] == {
            "text": "Sjögren"
        }
    for encoding in ["klingon", "base64"]:
        with pytest.raises(BeaconError, match=f"Unknown text encoding '{encoding}'"):
            read_input("t.csv", content.encode(), encoding=encoding)


INVALID_FILES = {
    "empty.csv": (b" \n", "is empty"),
    "empty.xlsx": (b"", "is empty"),
    "empty.json": (b"[]", "holds no statements"),
    "empty.zip": (create_zip({}), "holds no file"),
    "binary.txt": (bytes(range(256)), "binary"),
    "text.parquet": (b"text\na\n", "not a .parquet file"),
    "paper.pdf": (b"%PDF", "not supported"),
    "syntax.jsonl": (b'{"text": "a"}\n{"text": a}\n', "line 2: the JSON is cut off or malformed"),
    "deep.json": (b"[" * 100_000, "nested too deeply"),
    "deep.jsonl": (b'{"text": "a", "b": ' + b"[" * 99 + b"]" * 99 + b"}", "nested too deeply"),
    "deep.xml": (b"<a>" * 100_000, "nested too deeply"),
    "deep.gz": (
        gzip.compress(gzip.compress(create_zip({"a.zip": SAMPLES["lone.zip"]}))),
        "too deeply",
    ),
    "entity.xml": (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
    "other.xml": (b"<html/>", "holds no study"),
    "numbers.json": (b"[1, 2]", "not a JSON object"),
    "shape.json": (b'{"studies": 3}', "no text or criteria column"),
    "criteria.json": (
        encode_json(create_study(criteria=[1])),
        "study 1: a list value stands where text",
    ),
    "conditions.json": (
        encode_json(create_study(conditions=[{}])),
        "a dict value stands where text",
    ),
    "module.json": (b'{"protocolSection": 1}', "no study here has eligibility criteria"),
    "nested_text.json": (b'{"text": {"a": 1}}', "Store it as text"),
    "surrogate.json": (rb'{"text": "\ud800"}', "impossible character"),
    "no_criteria.json": (encode_json({"studies": [create_study(None)] * 2}), "beacon fetch"),
    "block.json": (encode_json(create_study("a " * limits.MAX_BLOCK_CHARS)), "limit of 131,072"),
    "block.txt": (b"a " * limits.MAX_BLOCK_CHARS, "limit of 131,072"),
    "cell.csv": (b"text\n" + b"a " * limits.MAX_BLOCK_CHARS, "line 2: .*limit of 131,072"),
    "line.csv": (b"text\n" + b"," * (limits.MAX_LINE_CHARS + 1), "line 2: .*limit of 4,000,000"),
} | {f"cut_{name}": (content[:-9], "cut off") for name, content in SAMPLES.items()}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_read_rows_rejects_invalid_file(read_input, name):
    content, message = INVALID_FILES[name]
    with pytest.raises(BeaconError, match=f"{name}.*{message}"):
        read_input(name, content)


@pytest.mark.parametrize(("name", "prefix"), [("v.json.gz", b'{"a": "'), ("v.xml.gz", b"<a>")])
def test_read_rows_rejects_value_over_limit(read_input, name, prefix):
    with pytest.raises(BeaconError, match="limit of 32,000,000"):
        read_input(name, gzip.compress(prefix + b"a" * 33_000_000, compresslevel=1))


@pytest.mark.parametrize("name", ["registry.zip", "table.parquet.gz", "table.xlsx"])
def test_read_rows_rejects_archive_member_over_limit(read_input, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_PART_BYTES", 100)
    with pytest.raises(BeaconError, match="limit of 100 bytes"):
        read_input(name, SAMPLES[name])


EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 8),
        st.binary(max_size=4) | st.text('"\\{}[]<>,;|\t\r\n0', max_size=4).map(str.encode),
    ),
    max_size=4,
)


@seed(1)
@settings(max_examples=600, deadline=None, database=None)
@given(name=st.sampled_from(sorted(SAMPLES)), edits=EDITS, keep_suffix=st.booleans())
def test_read_rows_raises_only_beacon_error_on_corrupt_bytes(
    tmp_path_factory, name, edits, keep_suffix
):
    content = bytearray(SAMPLES[name])
    for position, removed, added in edits:
        start = int(position * len(content))
        content[start : start + (removed or len(added))] = added
    path = tmp_path_factory.getbasetemp() / (name if keep_suffix else "unnamed")
    path.write_bytes(content)
    try:
        assert all(row["text"].strip() for row in read_rows(path))
    except BeaconError as error:
        assert str(error).startswith(str(path))


def test_expand_paths_lists_visible_supported_files(tmp_path, monkeypatch):
    expected = ["a.XML", "b[1].csv", "sub/c.json.gz"]
    for name in [*expected, ".d.csv", ".git/e.csv", "__MACOSX/f.csv", "~$g.xlsx", "h.pdf"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setenv("HOME", str(tmp_path))
    assert expand_paths(tmp_path) == expand_paths("~/**/*") == [tmp_path / n for n in expected]
    assert expand_paths("~/b[1].csv") == [tmp_path / "b[1].csv"]
    for pattern, message in [("~/*.tsv", "no such file"), ("~/*.pdf", "no file to read")]:
        with pytest.raises(BeaconError, match=message):
            expand_paths(pattern)


def test_read_rows_skips_files_without_criteria_in_directory(tmp_path, read_input):
    assert read_input("a.xml", XML) == ROWS
    (tmp_path / "b.json").write_bytes(encode_json(create_study(None)))
    assert list(read_rows(tmp_path)) == ROWS
    (tmp_path / "c.json").write_bytes(INVALID_FILES["no_criteria.json"][0])
    dropped = Counter()
    assert list(read_rows(tmp_path, dropped=dropped)) == ROWS
    assert dropped["file without criteria (c.json)"] == 1


def test_readers_import_no_dataframe_or_excel_library():
    script = "import sys, beacon.readers, beacon.writers.output; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pandas", "pyarrow", "openpyxl", "numpy"}.isdisjoint(loaded)


@needs_data
@pytest.mark.parametrize(
    ("name", "encoding", "count"),
    [
        ("kaggle/labeledEligibilitySample20k.csv", "cp1252", 20_000),
        ("kaggle/clinical_trials_on_cancer_12k.csv", None, 12_000),
        ("chip/train.txt", None, 22_962),
    ],
)
def test_read_rows_reads_every_row_of_real_labelled_tables(name, encoding, count):
    assert sum("label" in row for row in read_rows(DATA / name, encoding=encoding)) == count


@needs_data
def test_read_rows_reads_real_registry_files():
    native = DATA / "registry" / "native"
    trials = {row["trial_id"] for row in read_rows(native / "NCT*")}
    assert trials == {path.stem for path in native.glob("NCT*")}
    for name in ["ctg-studies.csv", "page_without_criteria.json"]:
        with pytest.raises(BeaconError, match=f"{name}.*Download the studies as JSON"):
            list(read_rows(native / name))
