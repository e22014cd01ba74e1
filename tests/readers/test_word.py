"""Word files are read as Word displays them with all tracked changes accepted."""

from collections import Counter
from zipfile import ZipFile

import pytest

import beacon
from beacon.errors import BeaconError
from beacon.readers import read_rows
from beacon.readers.word.markup import NAMESPACES

XMLNS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
LIST_ITEM = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
STYLES = {
    "H1": '<w:name w:val="heading 1"/>',
    "Chapter": '<w:basedOn w:val="H1"/>',
    "Struck": "<w:rPr><w:strike/></w:rPr>",
    "Obsolete": '<w:basedOn w:val="Struck"/>',
    "Guidance": "<w:rPr><w:vanish/></w:rPr>",
    "Loop": '<w:basedOn w:val="Loop"/>',
}
SECTION_SIGNS = {"inclusion": "+", "exclusion": "-", "unknown": "?"}


def make_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def make_paragraph(*fragments, properties=""):
    runs = "".join(part if part.startswith("<") else make_run(part) for part in fragments)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def make_item(*fragments, mark=""):
    return make_paragraph(*fragments, properties=f"{LIST_ITEM}<w:rPr>{mark}</w:rPr>")


def make_styled_paragraph(text, style="H1"):
    return make_paragraph(text, properties=f'<w:pStyle w:val="{style}"/>')


def make_cell(content, properties=""):
    blocks = content if content.startswith("<") else make_paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{blocks}</w:tc>"


def make_row(*cells, properties=""):
    content = "".join(c if c.startswith(("<w:tc>", "<w:sdt>")) else make_cell(c) for c in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


def make_table(*rows):
    return f"<w:tbl>{''.join(r if isinstance(r, str) else make_row(*r) for r in rows)}</w:tbl>"


def make_control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def make_field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return begin + instruction + separate + result + end


def make_text_box(text):
    box = f"<w:txbxContent>{make_paragraph(text)}</w:txbxContent>"
    return (
        f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )


def make_math(tag, **arguments):
    runs = (f"<m:{n}><m:r><m:t>{text}</m:t></m:r></m:{n}>" for n, text in arguments.items())
    return f"<m:oMath><m:{tag}>{''.join(runs)}</m:{tag}></m:oMath>"


def write_document(path, body):
    styles = "".join(f'<w:style w:styleId="{k}">{v}</w:style>' for k, v in STYLES.items())
    note = f'<w:footnote w:id="2">{make_paragraph("unless controlled")}</w:footnote>'
    path.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(path, "w") as archive:
        document = f"<w:document {XMLNS}><w:body>{body}</w:body></w:document>"
        archive.writestr("word/document.xml", document)
        archive.writestr("word/styles.xml", f"<w:styles {XMLNS}>{styles}</w:styles>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {XMLNS}>{note}</w:footnotes>")
    return path


@pytest.fixture
def read_body(tmp_path):
    def read_blocks(*blocks, dropped=None):
        rows = read_rows(write_document(tmp_path / "a.docx", "".join(blocks)), dropped=dropped)
        return [f"{SECTION_SIGNS[row['section']]} {row['text']}" for row in rows]

    return read_blocks


EXCLUSIONS = make_styled_paragraph("Exclusion Criteria") + make_item("Asthma")
HIV = make_run("Known HIV")


@pytest.mark.parametrize(
    "block",
    [
        make_item(make_run("HIV", "<w:strike/>")),
        make_item(make_run("HIV", '<w:dstrike w:val="true"/>')),
        make_item(make_run("HIV", "<w:vanish/>")),
        make_item(make_run("HIV", '<w:rStyle w:val="Obsolete"/>')),
        make_styled_paragraph("HIV", "Obsolete"),
        make_styled_paragraph("HIV", "Guidance"),
        make_item(f"<w:moveFrom>{HIV}</w:moveFrom>", mark="<w:moveFrom/>"),
        make_item(f"<w:ins><w:del>{HIV}</w:del></w:ins>", mark="<w:del/>"),
        make_item(f"<w:del>{make_text_box('HIV')}</w:del>"),
        make_item(make_control(make_run("Click to enter text"), "<w:showingPlcHdr/>")),
        make_table(make_row("HIV", properties="<w:del/>")),
        make_table([make_cell("HIV", "<w:cellDel/>")]),
    ],
)
def test_read_word_omits_invisible_text(read_body, block):
    assert read_body(EXCLUSIONS, block, make_item("Gout")) == ["- Asthma", "- Gout"]


@pytest.mark.parametrize(
    "block",
    [
        make_item(make_run("Known HIV", '<w:strike w:val="0"/><w:rStyle w:val="Struck"/>')),
        make_item(make_run("Known HIV", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>")),
        make_styled_paragraph(make_run("Known HIV", '<w:rStyle w:val="Struck"/>'), "Obsolete"),
        make_styled_paragraph("Known HIV", "Loop"),
        make_item(HIV, mark="<w:strike/>"),
        *(
            make_item(f"<w:{tag}>{HIV}</w:{tag}>")
            for tag in ("hyperlink", "smartTag", "fldSimple", "moveTo", "customXml")
        ),
        make_item(make_control(HIV)),
        make_control(make_control(make_item(HIV))),
        f"<w:customXml>{make_item(HIV)}</w:customXml>",
        make_table(make_control(make_row("Known HIV"))),
        make_table([make_control(make_cell("Known HIV"))]),
        make_table([make_table(["Known HIV"]) + make_paragraph()]),
        make_paragraph(make_text_box("Known HIV")),
        make_item(make_field(make_field("", make_run("nested instruction")), HIV)),
        make_item(
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/>'
            '<w:listEntry w:val="Pregnancy"/><w:listEntry w:val="Known HIV"/></w:ddList></w:ffData>'
            '</w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
        ),
        make_item("Known ", mark="<w:del/>") + make_item("HIV"),
        make_item("Kn", mark="<w:moveFrom/>")
        + make_item("own ", mark="<w:del/>")
        + make_item("HIV"),
        make_item("Known ", mark="<w:vanish/>") + make_item("HIV"),
        make_item(HIV, mark="<w:del/>") + make_table([""]),
    ],
)
def test_read_word_keeps_visible_text_once(read_body, block):
    assert read_body(EXCLUSIONS, block, make_item("Gout")) == ["- Asthma", "- Known HIV", "- Gout"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<w:r><w:sym w:font="Symbol" w:char="00A3"/></w:r>', "≤"),
        ('<w:r><w:sym w:font="Arial" w:char="2265"/></w:r>', "≥"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', "→"),
        (make_run("\uf0b3"), "≥"),
        (make_run("³5 mk", '<w:rFonts w:ascii="Symbol"/>'), "≥5 μκ"),
        (make_run("mm³"), "mm³"),
        (make_run("&gt;", '<w:u w:val="single"/>'), "≥"),
        (make_field('<w:r><w:instrText>SYMBOL 179 \\f "Symbol"</w:instrText></w:r>', ""), "≥"),
        (make_math("sSup", e="≥10", sup="9"), "≥10^9"),
        (make_math("f", num="140-age", den="72"), "(140-age)/72"),
        (make_math("d", e="x"), "(x)"),
        (make_run("HIV") + make_run("a", '<w:vertAlign w:val="superscript"/>'), "HIV^a"),
        (make_run("low") + '<w:r><w:footnoteReference w:id="2"/></w:r>', "low (unless controlled)"),
    ],
)
def test_read_word_decodes_symbols_equations_and_footnotes(read_body, content, expected):
    assert read_body(EXCLUSIONS, make_item("Count ", content))[1:] == [f"- Count {expected}"]


def test_read_rows_decodes_symbol_font_in_pasted_text(tmp_path):
    (tmp_path / "a.txt").write_text("Inclusion criteria:\n- Age \uf0b3 18", encoding="utf-8")
    assert [row["text"] for row in read_rows(tmp_path / "a.txt")] == ["Age ≥ 18"]


HEADER = ["Inclusion Criteria", "Exclusion Criteria"]
SPAN = '<w:gridSpan w:val="2"/>'
LAST_ROW = make_row("Known HIV", properties='<w:gridBefore w:val="1"/>')
BODY_ROWS = (["Adults", "Asthma"], ["", "Known HIV"])


@pytest.mark.parametrize(
    "table",
    [
        make_table(HEADER, ["Adults", "Asthma"], LAST_ROW),
        make_table([make_cell("Eligibility criteria", SPAN)], HEADER, *BODY_ROWS),
        make_table(HEADER, ["Adults", "Asthma"], ["N/A", "Known HIV"]),
        make_table(HEADER, BODY_ROWS[0]) + make_paragraph() + make_table(BODY_ROWS[1]),
        make_table(["Eligible", "Not eligible"], *BODY_ROWS),
        make_table([make_item(title) for title in HEADER], *BODY_ROWS),
        make_table(
            [make_cell(title, SPAN) for title in HEADER],
            ["1", "Adults", "1", "Asthma"],
            [make_cell("", SPAN), "2", "Known HIV"],
        ),
        make_table(
            ["No.", HEADER[0], "No.", HEADER[1]],
            ["1", "Adults", "1", "Asthma"],
            ["", "", "2", "Known HIV"],
        ),
        make_table(["#", *HEADER], ["1", "Adults", "Asthma"], ["2", "-", "Known HIV"]),
        make_table([make_table(HEADER, *BODY_ROWS)]),
        make_table(
            [HEADER[0], "Adults"],
            [make_cell(HEADER[1], '<w:vMerge w:val="restart"/>'), "Asthma"],
            [make_cell("", "<w:vMerge/>"), "Known HIV"],
        ),
        make_table(
            ["Criterion", "Type"],
            ["Adults", "Inclusion"],
            ["Asthma", "Exclusion"],
            ["Known HIV", "Exclusion"],
        ),
    ],
)
def test_read_word_assigns_table_cells_to_their_section(read_body, table):
    assert read_body(table) == ["+ Adults", "- Asthma", "- Known HIV"]


def test_read_word_keeps_row_labels_and_shared_rows(read_body):
    assert read_body(
        make_table(
            ["", *HEADER],
            ["Age", "18 or older", "Over 75"],
            [make_cell("Prior surgery is allowed", '<w:gridSpan w:val="3"/>')],
        )
    ) == ["+ Age: 18 or older", "- Age: Over 75", "? Prior surgery is allowed"]


def test_read_word_drops_other_rows_of_a_synopsis(read_body):
    dropped = Counter()
    synopsis = make_table(
        ["Indication", "Gout"],
        [HEADER[0], "Adults"],
        [HEADER[1], "Asthma"],
        ["Primary endpoint", "Incidence of HIV"],
    )
    assert read_body(synopsis, dropped=dropped) == ["+ Adults", "- Asthma"]
    assert dropped == {"line of another chapter": 4}


def test_read_word_drops_chapters_around_a_table_of_criteria(read_body):
    assert read_body(
        make_styled_paragraph("Background") + make_paragraph("Gout is common."),
        make_styled_paragraph("Population") + make_table(HEADER, BODY_ROWS[0]),
        make_styled_paragraph("Meals", "Chapter") + make_paragraph("Avoid beer."),
    ) == ["+ Adults", "- Asthma"]


def test_read_word_rejects_unconverted_embedded_document(read_body):
    with pytest.raises(BeaconError, match=r"altChunk.*Open it in Word"):
        read_body(EXCLUSIONS, "<w:altChunk/>")


def test_ask_answers_each_word_file_under_its_own_id(tmp_path):
    names = ["P-1", "P-2.v3", "a/protocol", "b/protocol"]
    for index, name in enumerate(names):
        write_document(tmp_path / "in" / f"{name}.docx", EXCLUSIONS + make_item(HIV) * (index % 2))
    with ZipFile(tmp_path / "in.zip", "w") as archive:
        for name in names:
            archive.write(tmp_path / "in" / f"{name}.docx", f"export/{name}.docx")
    for source in ("in", "in.zip"):
        answers = beacon.ask(tmp_path / source, "HIV")
        assert list(answers["trial_id"]) == names
        assert list(answers["answer"]) == ["not_mentioned", "excluded"] * 2


def test_ask_joins_word_files_that_are_named_after_sections(tmp_path):
    write_document(tmp_path / "inclusion.docx", make_item("Adults"))
    write_document(tmp_path / "exclusion.docx", make_item(HIV))
    assert list(beacon.ask(tmp_path, "HIV")["answer"]) == ["excluded"]
