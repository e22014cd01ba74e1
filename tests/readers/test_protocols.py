"""Criteria within a protocol: in a Word file, or pasted from Word or a PDF."""

from collections import Counter

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from beacon.errors import BeaconError
from beacon.readers import limits, read_rows

CRITERIA = ["+ Adults with gout.", "+ Urate above 6 mg/dL.", "- Takes warfarin."]


def read_signed_criteria(path, dropped=None):
    signs = {"inclusion": "+", "exclusion": "-", "unknown": "?"}
    return [f"{signs[row['section']]} {row['text']}" for row in read_rows(path, dropped=dropped)]


@pytest.fixture
def read_pasted(tmp_path):
    def read_pasted(text, dropped=None):
        (tmp_path / "pasted.txt").write_text(text, encoding="utf-8")
        return read_signed_criteria(tmp_path / "pasted.txt", dropped)

    return read_pasted


def create_protocol(between="", after="", numbers=("5.1 ", "5.2 ")):
    return (
        f"{numbers[0]}Inclusion Criteria\n1. Adults with gout.\n2. Urate above{between} 6 mg/dL.\n"
        f"{numbers[1]}Exclusion Criteria\n1. Takes warfarin.\n{after}"
    )


@pytest.mark.parametrize(
    "page_break",
    [
        "\nPage 12 of 80\n",
        "\n\nProtocol GT-101 Version 3.0 Page 12\n\n\x0cCONFIDENTIAL\n",
        "\nAcme Ltd. Confidential\n- 12 -\nProtocol GT-101, Amendment 2\n",
    ],
)
def test_read_rows_drops_and_counts_page_headers(read_pasted, page_break):
    dropped = Counter()
    assert read_pasted(create_protocol(page_break), dropped) == CRITERIA
    lines = len([line for line in page_break.splitlines() if line])
    assert dropped == {"line of a page header or footer": lines}


@pytest.mark.parametrize(
    ("numbers", "title"),
    [
        (("5.1 ", "5.2 "), "5.3 Meals"),
        (("5.1.\t", "5.2.\t"), "5.3.\tMeals and drinks"),
        (("5.2.1 ", "5.2.2 "), "5.3 Meals"),
        (("5.1 ", "5.2 "), "6 MEALS"),
        (("5.1 ", "5.2 "), "6. Study Drug"),
        (("4. ", "5. "), "6. MEALS"),
        (("## ", "## "), "## Meals"),
        (("", ""), "Withdrawal Criteria"),
        (("", ""), "STUDY PROCEDURES"),
    ],
)
def test_read_rows_drops_and_counts_next_chapter(read_pasted, numbers, title):
    dropped = Counter()
    assert (
        read_pasted(create_protocol("", f"{title}\nAvoid beer.\n1. No liver.", numbers), dropped)
        == CRITERIA
    )
    assert dropped == {"line of another chapter": 3}


def test_read_rows_drops_contents_and_earlier_chapters(read_pasted):
    contents = "5.1 Inclusion Criteria ........ 12\n5.2 Exclusion Criteria\t13\n"
    assert (
        read_pasted(f"{contents}4 Design\nAn open study.\n5 Population\n{create_protocol()}")
        == CRITERIA
    )


@pytest.mark.parametrize(
    ("rows", "joined"),
    [
        ("Takes anticoagu-\nlants.", "Takes anticoagulants."),
        ("Has non-\nsmall cell cancer.", "Has non-small cell cancer."),
        ("Is HIV-\npositive.", "Is HIV-positive."),
        ("Needs pre-\nor postoperative care.", "Needs pre- or postoperative care."),
        ("Weighs under\n40\nkg.", "Weighs under 40 kg."),
        ("Has had an operation on the toe during\nChemotherapy.", None),
    ],
)
def test_read_rows_joins_wrapped_lines(read_pasted, rows, joined):
    assert read_pasted(create_protocol(after=f"2. {rows}"))[3:] == [
        "- " + (joined or " ".join(rows.split()))
    ]


def test_read_rows_keeps_items_that_resemble_titles_or_page_headers(read_pasted):
    items = ["Study treatment in the past", "Grade 2 by CTCAE version 5", "Randomization", "Gout"]
    text = "".join(f"{number}. {item}\n" for number, item in enumerate(items, 4))
    assert read_pasted(create_protocol(after=f"2. A\n3. B\n{text}"))[5:] == [
        f"- {item}" for item in items
    ]
    plain = "Inclusion criteria:\nMeasurable by RECIST version 1.1\nKeeps results confidential"
    assert len(read_pasted(plain)) == 2
    flat = "Exclusion criteria:\nGout\nDiscontinuation of steroids\nRandomization\nTwins"
    assert len(read_pasted(flat)) == 4
    assert read_pasted("Adults\n5.2 Exclusion Criteria\nTwins") == ["? Adults", "- Twins"]


def test_read_rows_extracts_criteria_from_word_protocol(tmp_path):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Acme, page 1"
    document.add_heading("Design", 1)
    document.add_paragraph("An open study.")
    document.add_heading("Inclusion Criteria", 2)
    document.add_paragraph("Gout in:", "List Number")
    for joint in ("Toe", "Knee"):
        document.add_paragraph(joint, "List Bullet 2")
    paragraph = document.add_paragraph("Platelets ", "List Number")
    for change in (
        '<w:r {}><w:sym w:font="Symbol" w:char="F0B3"/></w:r>',
        "<w:del {}><w:r><w:delText> 75</w:delText></w:r></w:del>",
        '<w:ins {}><w:r><w:t xml:space="preserve"> 100 x 10</w:t></w:r></w:ins>',
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    paragraph.add_run("9").font.superscript = True
    document.add_heading("Exclusion Criteria", 2)
    document.add_heading("Medical history", 3)
    checklist = document.add_table(1, 3).rows[0].cells
    for cell, text in zip(checklist, ["1", "Takes warfarin.", "☐ Yes ☐ No"], strict=True):
        cell.text = text
    document.add_heading("Meals", 2)
    document.add_paragraph("Avoid beer.")
    document.save(tmp_path / "a.docx")
    assert read_signed_criteria(tmp_path / "a.docx") == [
        *("+ Gout in: Toe; Knee", "+ Platelets ≥ 100 x 10^9", "- Takes warfarin.")
    ]


def test_read_rows_reads_word_table_by_column(tmp_path, monkeypatch):
    document = docx.Document()
    cells = [cell for row in document.add_table(3, 2).rows for cell in row.cells]
    texts = ["Inclusion", "Exclusion", CRITERIA[0][2:], CRITERIA[2][2:], CRITERIA[1][2:], ""]
    for cell, text in zip(cells, texts, strict=True):
        cell.text = text
    document.save(tmp_path / "a.docx")
    assert read_signed_criteria(tmp_path / "a.docx") == CRITERIA
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 100)
    with pytest.raises(BeaconError, match="limit of 100 bytes"):
        read_signed_criteria(tmp_path / "a.docx")


def test_read_rows_rejects_long_document_without_heading(tmp_path):
    document = docx.Document()
    document.add_paragraph("Minutes of the meeting. " * 300)
    document.save(tmp_path / "a.docx")
    with pytest.raises(BeaconError, match="no heading such as 'Inclusion Criteria'"):
        read_signed_criteria(tmp_path / "a.docx")


def test_read_rows_rejects_text_over_limit(read_pasted):
    with pytest.raises(BeaconError, match="limit of 4,000,000"):
        read_pasted("Gout\n" * (limits.MAX_PROTOCOL_CHARS // 4))
