"""Headers, dialects and cell values of tables."""

import csv
import io
from collections import Counter
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from beacon.errors import BeaconError
from beacon.readers import add_criteria_columns, read_criteria, read_rows

CELLS = [
    ["trial_id", "text", "site"],
    ["007", 'Adult, or "emancipated"; any sex', "NA"],
    ["008", "Lives in Zürich | Bern\nor nearby", "None"],
]
ROWS = [dict(zip(CELLS[0], cells, strict=True)) for cells in CELLS[1:]]
BLOCK = "Inclusion Criteria:\n* Adult\nExclusion Criteria:\n* Pregnancy"


def format_csv(cells=CELLS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(cells)
    return text.getvalue()


@pytest.fixture
def read_table(tmp_path):
    def read_table(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode())
        return list(read_rows(tmp_path / name, **options))

    return read_table


@pytest.mark.parametrize("name", ["table.csv", "TABLE.TSV", "table.txt"])
@pytest.mark.parametrize(
    "content",
    [
        format_csv(),
        "\ufeff" + format_csv(),
        format_csv().rstrip(),
        format_csv(delimiter=";"),
        format_csv(delimiter="\t"),
        format_csv(delimiter="|"),
        format_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
        "sep=;\r\n" + format_csv(delimiter=";"),
        format_csv([["NCT Number", " STATEMENT ", "site"], *CELLS[1:]]),
        format_csv([["Eligibility criteria"], ["Exported", "today", ""], [], *CELLS]),
        format_csv([CELLS[0], [], CELLS[1], ["", "", ""], CELLS[2], []]),
        format_csv([["", *cells, ""] for cells in CELLS]),
        format_csv([*CELLS[:2], CELLS[0], CELLS[2]]),
    ],
)
def test_read_rows_gives_equal_rows_for_csv_variants(read_table, content, name):
    assert read_table(content, name) == ROWS


def test_read_rows_prefers_exact_name_to_alias(read_table):
    [row] = read_table("Sentence,Text,Start Date,First Posted,criteria\na,b,c,d,e\n")
    assert list(row.items()) == [
        *[("Sentence", "a"), ("text", "b"), ("Start Date", "c"), ("date", "d"), ("criteria", "e")]
    ]


def test_read_rows_renames_duplicate_and_blank_columns(read_table):
    assert read_table("text,note,note,,text,note_2\na,b,c,d,e,f\n") == [
        {"text": "a", "note": "b", "note_3": "c", "column_4": "d", "text_2": "e", "note_2": "f"}
    ]


def test_read_rows_prefers_columns_option_to_role_name(read_table):
    rows = read_table("text,Body,ok\na,b,yes\n", columns={"text": "body", "label": "ok"})
    assert rows == [{"text_2": "a", "text": "b", "label": "yes"}]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"label": "ok"}, "no column 'ok'"),
        ({"text": "body"}, "no column 'body'"),
        ({"words": "text"}, "Unknown column role 'words'"),
        ({"text": "site", "label": "site"}, "two roles"),
    ],
)
def test_read_rows_rejects_invalid_columns_option(read_table, columns, message):
    with pytest.raises(BeaconError, match=message):
        read_table(format_csv(), columns=columns)


def test_read_rows_normalizes_section_names(read_table):
    rows = read_table("text,Section\na,Inclusion Criteria:\nb,EXCL\nc,N/A\ne,\n")
    assert [row["section"] for row in rows] == ["inclusion", "exclusion", "unknown", "unknown"]


def test_read_rows_keeps_column_order_when_splitting_blocks(read_table):
    dropped = Counter()
    cells = [["nct_id", "Eligibility Criteria", "phase"], ["N1", BLOCK, "2"], ["N2", "", "3"], []]
    rows = read_table(format_csv(cells), dropped=dropped)
    assert list(rows[0]) == ["trial_id", "section", "text", "phase"]
    assert [list(row.values()) for row in rows] == [
        ["N1", "inclusion", "Adult", "2"],
        ["N1", "exclusion", "Pregnancy", "2"],
    ]
    assert dropped == {"study without criteria": 1, "empty row": 1}


def test_read_rows_applies_section_cell_to_block_without_headings(read_table):
    assert read_table("section,criteria\nExclusion,Pregnancy\n") == [
        {"section": "exclusion", "text": "Pregnancy"}
    ]


def test_read_rows_splits_aact_blocks_at_tildes(read_table):
    content = "id|nct_id|criteria\n1|N1|" + BLOCK.replace("\n", "~") + "\n"
    assert [row["text"] for row in read_table(content, "eligibilities.txt")] == [
        "Adult",
        "Pregnancy",
    ]


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ('__label__0\t"a, ""b"""\r\n', {"label": "__label__0", "text": 'a, "b"'}),
        ("Title\n\n__label__1;a, b\n", {"label": "__label__1", "text": "a, b"}),
        ("a b\t__label__1\n", {"label": "__label__1", "text": "a b"}),
        ('s1\tAge\t"Adult" only\n', {"id": "s1", "label": "Age", "text": '"Adult" only'}),
        ("s1\tAdult\n", {"id": "s1", "text": "Adult"}),
        ("text\nAdult, any sex; fit\n", {"text": "Adult, any sex; fit"}),
        ('label, text\n1, "a, b"\n', {"label": "1", "text": "a, b"}),
        ("text,site\nAdult\n", {"text": "Adult", "site": ""}),
    ],
)
def test_read_rows_reads_headerless_and_irregular_tables(read_table, content, row):
    assert read_table(content) == [row]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('Title\ntext,site\n"a\nb",c\nd,e,f\n', "line 5: 3 cells under a header of 2"),
        ('text,site\na,b\n"c,d\n', "line 3: the file ends inside a quoted cell"),
        ('text,site\n"a"b,c\n', "line 2: a quoted cell goes on"),
        ("text,site\na,b\nc", "line 3: the file ends after 1 of 2 cells"),
        ("name,site\na,b\n", "no text or criteria column .found 'name', 'site'"),
        ("label 0\ta\n__label__1\tb\n", "no text or criteria column"),
        ("NCT Number,Study Title\nN1,a\n", "beacon fetch"),
        ("text,site\n", "holds no statements"),
    ],
)
def test_read_rows_rejects_malformed_table(read_table, content, message):
    with pytest.raises(BeaconError, match=rf"table\.csv.*{message}"):
        read_table(content)


def test_read_rows_parses_csv_across_chunk_boundaries(read_table):
    rows = read_table("text,n\r\n" + "".join(f'"é\r\n{n}",{n}\r\n' for n in range(40_000)))
    assert rows == [{"text": f"é\r\n{n}", "n": str(n)} for n in range(40_000)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,I,a\nA,I,b\nA,,c\n", ["inclusion", "inclusion", "unknown"]),
        ("A,I,a\nA,,b\nA,,c\n", ["inclusion"] * 3),
        ("A,,a\nA,,Exclusion criteria\nA,,b\nA,,c\n", ["unknown", "exclusion", "exclusion"]),
        (f'A,I,a\nA,I,"{BLOCK}"\nA,I,b\n', ["inclusion", "inclusion", "exclusion", "inclusion"]),
    ],
)
def test_read_rows_resolves_sections_when_metadata_cells_repeat(read_table, rows, expected):
    actual = read_table(f"trial_id,section,text\n{rows}")
    assert [row["section"] or "unknown" for row in actual] == expected


def test_read_rows_skips_title_rows_and_sheets_without_text(tmp_path):
    workbook, dropped = openpyxl.Workbook(), Counter()
    workbook.active.append(["Notes on this workbook"])
    sheet = workbook.create_sheet()
    posted = datetime(2020, 1, 2)
    for cells in [["Title"], ["NCT ID", "Text", "First Posted"], [12, "a", posted, "x"], [13]]:
        sheet.append(cells)
    workbook.save(tmp_path / "book.xlsx")
    assert list(read_rows(tmp_path / "book.xlsx", dropped=dropped)) == [
        {"trial_id": "12", "text": "a", "date": posted, "column_4": "x"}
    ]
    assert dropped == {"sheet without a text column": 1, "row above the header": 1, "empty text": 1}


def test_read_rows_converts_parquet_lists_and_nulls(tmp_path):
    columns = {"text": ["a", None, "c"], "conditions": [["x", "y"], [], None], "y": [1, 0, None]}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert list(read_rows(tmp_path / "t.parquet")) == [
        {"text": "a", "condition": "x|y", "label": 1},
        {"text": "c", "condition": "", "label": None},
    ]


@pytest.mark.parametrize("template", ["[{},{},{}]", "{}\n{}\n{}\n"])
def test_read_rows_reads_flat_json_with_varying_keys(read_table, template):
    content = template.format(
        '{"n": 1}', '{"Statement": "a", "n": 2}', '{"text": "b", "nct_id": 7}'
    )
    assert read_table(content, "t.json") == [{"text": "a", "n": 2}, {"text": "b", "trial_id": "7"}]


def test_read_criteria_puts_standard_columns_first(tmp_path):
    (tmp_path / "t.csv").write_text("site,text\n01,Adult\n")
    expected = {"trial_id": "", "condition": "", "section": "unknown", "text": "Adult"}
    frame = read_criteria(tmp_path / "t.csv")
    assert list(frame.columns) == [*expected, "site"]
    assert frame.to_dict("records") == [expected | {"site": "01"}]
    assert add_criteria_columns({"text": "Adult", "section": ""}) == expected


@pytest.mark.parametrize(
    "content",
    [
        "CHIP 2019\n\ns1\tAge\t成人\ns2\tGender\t女性\n",
        "s1,Age,成人\ns2,Gender,女性\n",
        '"s1"\t"Age"\t"成人"\n"s2"\t"Gender"\t"女性"\n',
    ],
)
def test_read_rows_detects_resaved_chip_table(tmp_path, content):
    (tmp_path / "train.txt").write_text(content, encoding="utf-8")
    rows = [tuple(row.values()) for row in read_rows(tmp_path / "train.txt")]
    assert rows == [("s1", "Age", "成人"), ("s2", "Gender", "女性")]
