"""Assembly of rows into trials: ids, sections, cohorts and versions."""

import io
import json
import zipfile
from collections import Counter
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import beacon
from beacon.config.parameters import Source
from beacon.curation.sources import read_source
from beacon.errors import BeaconError
from beacon.readers import read_rows

CASES_DIRECTORY = Path(__file__).with_name("trials")
CASES = json.loads((CASES_DIRECTORY / "expected.json").read_text("utf-8"))
HIV = "Known HIV infection"
PAIR = "trial_id,inclusion,exclusion\n"
STATEMENTS = "trial_id,section,text\n"


@pytest.fixture
def write_files(tmp_path):
    def write_files(**contents):
        for stem, content in contents.items():
            (tmp_path / f"{stem}.csv").write_text(content.replace("HIV", HIV), encoding="utf-8")
        return [tmp_path / f"{stem}.csv" for stem in contents]

    return write_files


def get_answers(criteria):
    answers = beacon.ask(criteria, "HIV")
    return " ".join(answers["trial_id"] + ":" + answers["answer"])


@pytest.fixture
def ask_table(write_files):
    """Also checks that DataFrames, raw or from `read_criteria`, give the file's answers."""

    def ask_table(content):
        [path] = write_files(table=content)
        answers = get_answers(path)
        assert get_answers(pd.read_csv(path, keep_default_na=False, na_values=[""])) == answers
        assert get_answers(beacon.read_criteria(path, details=True)) == answers
        return answers

    return ask_table


def write_workbook(path, merged_ranges=(), **sheets):
    workbook = openpyxl.Workbook()
    for title, content in sheets.items():
        sheet = workbook.create_sheet(title)
        for line in content.replace("HIV", HIV).splitlines():
            sheet.append([cell or None for cell in line.split(",")])
        for cell_range in merged_ranges:
            sheet.merge_cells(cell_range)
    workbook.save(path)
    return path


def write_study(path, updated, exclusion):
    block = f"Inclusion Criteria:\n* Adult\nExclusion Criteria:\n* {exclusion}"
    modules = {
        "identificationModule": {"nctId": "NCT90000001"},
        "statusModule": {"lastUpdatePostDateStruct": {"date": updated}},
        "eligibilityModule": {"eligibilityCriteria": block},
    }
    path.write_text(json.dumps({"protocolSection": modules}))
    return path


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_ask_gives_expected_answers_for_case(case):
    answers = beacon.ask(CASES_DIRECTORY / case["file"], case["topic"])
    assert answers["answer"].tolist() == case["answers"]
    assert answers["trial_id"].tolist() == case.get("trial_ids", [""] * len(answers))


@pytest.mark.parametrize("header", ["section", "I/E", "Type", "IECAT"])
@pytest.mark.parametrize(
    ("inclusion", "exclusion"),
    [
        ("I", "E"),
        ("INC01", "EXC01"),
        ("IC-1", "EC-2"),
        ("5.1 Inclusion criteria", "5.2 Exclusion criteria (medical)"),
        ("Critères d'inclusion", "Critères de non-inclusion"),
        ("Einschlusskriterien", "Ausschlusskriterien"),
        ("Criterios de inclusión", "Criterios de exclusión"),
        ("Inclusiecriteria", "Exclusiecriteria"),
        ("入选标准", "排除标准"),
        ("Eligible", "Not eligible"),
    ],
)
def test_ask_recognizes_section_spellings(ask_table, header, inclusion, exclusion):
    table = f"trial_id,{header},text\nA,{inclusion},HIV\nB,{exclusion},HIV\n"
    assert ask_table(table) == "A:required B:excluded"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (STATEMENTS + "A,Withdrawal,HIV\n", "line 2: the section 'Withdrawal'"),
        (STATEMENTS + "A,Not an exclusion,HIV\n", "'Not an exclusion' is not recognised"),
        (STATEMENTS + "A,1,Adult\nA,2,HIV\n", "section '1'"),
        ("trial_id,side,text\nA,inclusion,a\nA,exclusion,b\nA,out,HIV\n", "line 4: the section"),
        ("trial_id,criterion_type,text\nA,keep,a\nA,out,HIV\nA,opt,b\n", "section 'keep'"),
        (STATEMENTS + "A,inclusion,a\nA,inclusion,b\n,exclusion,HIV\n", "line 4: the trial id"),
        (PAIR + "A,Adult,HIV\nA,Adult,Gout\n", "Trial A .*line 2 and .*line 3.*`cohort`"),
        *(
            (
                f"trial_id,updated,inclusion,exclusion\nA,{a},Adult,HIV\nA,{b},Adult,Gout\n",
                "earlier",
            )
            for a, b in [("03/04/2026", "04/03/2026"), ("2026", "2026-03-04"), ("", "2026-03-04")]
        ),
        (
            "trial_id,version,updated,inclusion,exclusion\nA,2,2020,Adult,HIV\nA,1,2026,Adult,Gout\n",
            "neither is shown to be the earlier",
        ),
    ],
)
def test_read_criteria_rejects_ambiguous_table(write_files, table, message):
    with pytest.raises(BeaconError, match=message):
        beacon.read_criteria(write_files(table=table))


@pytest.mark.parametrize(
    "placeholder",
    [
        "",
        "n.a.",
        "#N/A",
        "-",
        "?",
        "TBD",
        "None",
        "Not yet registered",
        "NCT00000000",
        "NCTXXXXXXXX",
    ],
)
def test_ask_separates_trials_with_placeholder_ids(ask_table, placeholder):
    rows = f"{placeholder},Adult,HIV\n{placeholder},Adult,Gout\n"
    assert ask_table(PAIR + rows) == ":excluded :not_mentioned"


@pytest.mark.parametrize(
    "header", ["Protocol No.", "Study", "Trial code", "Registry ID", "EudraCT", "Acronym", "ID"]
)
def test_ask_recognizes_id_headers(ask_table, header):
    table = f"{header},section,text\nP-1,inclusion,Adult\nP-1,exclusion,HIV\nP-2,exclusion,Gout\n"
    assert ask_table(table) == "P-1:excluded P-2:not_mentioned"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            STATEMENTS + "p-1,exclusion,HIV\nB,exclusion,Gout\n P–1 ,inclusion,Adult\n",
            "p-1:excluded B:not_mentioned",
        ),
        (
            STATEMENTS + "nct 90000001,inclusion,Adult\nNCT90000001,exclusion,HIV\n",
            "NCT90000001:excluded",
        ),
        (
            "key,section,text\nNCT90000001,E,HIV\nNCT90000002,E,Gout\n",
            "NCT90000001:excluded NCT90000002:not_mentioned",
        ),
        ("title,section,text\nTea,E,HIV\nRest,E,Gout\nTea,I,Adult\n", ":excluded :not_mentioned"),
        (
            STATEMENTS + "A,inclusion,Adult\n,exclusion,Gout\n,,HIV\nB,,No HIV\n",
            "A:excluded B:excluded",
        ),
        (STATEMENTS + "A,inclusion,Adult\n〃,exclusion,HIV\n", "A:excluded"),
        (STATEMENTS + "A,,\n,exclusion,HIV\nB,,\n,exclusion,Gout\n", "A:excluded B:not_mentioned"),
        (
            STATEMENTS + "TBD,I,Adult\nTBD,E,HIV\nTBD,I,Adult\nTBD,E,Gout\n",
            ":excluded :not_mentioned",
        ),
        (
            STATEMENTS + "A,I,Adult\nTBD,I,Adult\n,E,HIV\nTBD,E,Gout\n",
            "A:not_mentioned :excluded :not_mentioned",
        ),
        ("trial_id,title,section,text\nA,Tea,I,Adult\n,Rest,E,HIV\n", "A:not_mentioned :excluded"),
        (PAIR + "A,Adult,Gout\n,Fit,HIV\n,,Flu\nB,Adult,Flu\n", "A:excluded B:not_mentioned"),
        (PAIR + "A,Adult,Gout\n,Adult,HIV\n", "A:not_mentioned :excluded"),
        (PAIR + "A,Adult,HIV\nA,Fit,Gout\n", "A:excluded"),
        (PAIR + "A,,HIV\nA,Adult,\n", "A:excluded"),
        (
            "trial_id,text\nA,Inclusion criteria\nA,Adult\nA,Exclusion criteria:\nA,HIV\n",
            "A:excluded",
        ),
        ("trial_id,is_exclusion,text\nA,1,HIV\nB,0,HIV\n", "A:excluded B:required"),
        ("trial_id,section,kind,text\nA,Infections,exclusion,HIV\n", "A:excluded"),
        ("trial_id,Inclusion criteria,Non-inclusion criteria\nA,Adult,HIV\n", "A:excluded"),
        ("trial_id,inclusion,Exclusion criteria (medical)\nA,Adult,HIV\n", "A:excluded"),
        ("trial_id,inclusion,exclusion,exclusion 2\nA,Adult,Gout,HIV\n", "A:excluded"),
        ("trial_id,group,section,text\nA,Age,I,Adult\nA,Infections,E,HIV\n", "A:excluded"),
        (
            'trial_id,criteria\nA,"Exclusion:\n- HIV\n- Flu"\nA,"Inclusion:\n- Adult\n- Fit"\n',
            "A:excluded",
        ),
        ("criteria\nNo HIV\nAdult\n", ":excluded :not_mentioned"),
    ],
)
def test_ask_assigns_rows_to_trial_and_section(ask_table, table, expected):
    assert ask_table(table) == expected


@pytest.mark.parametrize("header", ["cohort", "Study arm", "Part", "Population"])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,Escalation,Adult,HIV\nA,Expansion,Adult,Gout\n", "conditional"),
        ("A,1,Adult,HIV\nA,2,Adult,HIV\n", "excluded"),
        ("A,1,Adult,HIV\nA,2,Adult,HIV\nA,3,Adult,Gout\n", "conditional"),
        ("A,All,Adult,HIV\nA,1,Fit,Gout\n", "excluded"),
        ("A,All,Adult,Gout\nA,1,Fit,HIV\n", "conditional"),
        ("A,1 and 2,Adult,HIV\nA,1,Fit,Flu\nA,2,Fit,Gout\n", "excluded"),
        ("A,1,Adult,Gout\n,2,Adult,HIV\n", "conditional"),
        ("A,1,HIV,Gout\nA,2,Adult,Gout\n", "allowed"),
    ],
)
def test_ask_answers_cohorts_separately(ask_table, header, rows, expected):
    assert ask_table(f"trial_id,{header},inclusion,exclusion\n{rows}") == f"A:{expected}"


@pytest.mark.parametrize(
    ("header", "older", "newer"),
    [
        ("updated", "01/02/2020", "03/04/2026"),
        ("updated", "25.01.2026", "02.03.2026"),
        ("updated", "9 Jan 2026", "March 2026"),
        ("Last modified", "2026-03-04 09:00", "2026-03-04 17:00"),
        ("updated", "45000", "46000"),
        ("version", "v1.9", "v1.10"),
        ("Amendment", "Original", "Amendment 1"),
        ("Revision", "A", "B"),
    ],
)
def test_ask_uses_newer_version_in_either_order(ask_table, header, older, newer):
    rows = [f"A,{older},Adult,HIV\n", f"A,{newer},Adult,Gout\n"]
    for ordered in (rows, rows[::-1]):
        table = f"trial_id,{header},inclusion,exclusion\n" + "".join(ordered)
        assert ask_table(table) == "A:not_mentioned"


def test_ask_infers_day_first_from_other_trials(ask_table):
    rows = "A,03/04/2026,Adult,HIV\nA,04/03/2026,Adult,Gout\nB,25/12/2025,Adult,Gout\n"
    table = "trial_id,updated,inclusion,exclusion\n" + rows
    assert ask_table(table) == "A:excluded B:not_mentioned"


def test_ask_keeps_statements_with_individual_dates(ask_table):
    table = "trial_id,updated,section,text\nA,2020,E,HIV\nA,2021,E,Gout\nA,2022,I,Adult\n"
    assert ask_table(table) == "A:excluded"


def test_read_criteria_supersedes_only_section_of_newer_file(write_files):
    header = "trial_id,updated,section,text\n"
    paths = write_files(a=header + "A,2020,I,Adult\nA,2020,E,HIV\n", b=header + "A,2026,I,Fit\n")
    assert beacon.read_criteria(paths)["text"].tolist() == [HIV, "Fit"]


@pytest.mark.parametrize("header", ["nct_id,text\nA,", "nct_id,criteria\nA,", "text\n"])
def test_ask_takes_section_from_file_or_sheet_name(write_files, tmp_path, header):
    tables = {"Exclusion criteria": header + "HIV\n", "Inclusion criteria": header + "Adult\n"}
    expected = "A:excluded" if "A," in header else ":excluded"
    assert get_answers(write_files(**tables)) == expected
    assert get_answers(write_workbook(tmp_path / "book.xlsx", **tables)) == expected


def test_ask_takes_section_from_text_file_name(tmp_path):
    (tmp_path / "exclusion.txt").write_text(f"- {HIV}\n- Gout\n")
    (tmp_path / "inclusion.txt").write_text("- Adult\n- Fit\n")
    assert get_answers(tmp_path) == ":excluded"


@pytest.mark.parametrize("stem", ["excluded", "hiv_exclusion"])
def test_read_criteria_ignores_section_in_descriptive_file_name(write_files, stem):
    paths = write_files(**{stem: "nct_id,criteria\nA,No HIV\n"})
    assert beacon.read_criteria(paths)["section"].tolist() == ["unknown"]


def test_ask_reads_text_with_protocol_number_line_as_prose(tmp_path):
    (tmp_path / "a.txt").write_text(f"Protocol\tABC-123\n\nExclusion Criteria:\n- {HIV}\n")
    assert get_answers(tmp_path) == ":excluded"


def test_ask_takes_cohort_from_sheet_name(tmp_path):
    sheets = {"Cohort A": PAIR + "A,Adult,HIV", "Cohort B": PAIR + "A,Adult,Gout"}
    assert get_answers(write_workbook(tmp_path / "book.xlsx", **sheets)) == "A:conditional"


def test_ask_fills_merged_cells(tmp_path):
    table = "trial_id,arm,inclusion,exclusion\nA,1,Adult,HIV\n,2,Child,"
    path = write_workbook(tmp_path / "book.xlsx", ["A2:A3", "D2:D3"], trials=table)
    assert get_answers(path) == "A:excluded"


def test_read_rows_drops_and_counts_duplicate_records(write_files):
    paths = write_files(a=PAIR + "A,Adult,HIV\n" * 2, b=STATEMENTS + "a,I,adult.\na,E,HIV\n")
    dropped = Counter()
    assert [row["text"] for row in read_rows(*paths, dropped=dropped)] == ["Adult", HIV]
    assert dropped == {"duplicate record of a trial": 2}


def test_assembly_drops_superseded_record_for_every_consumer(tmp_path):
    paths = [
        write_study(tmp_path / "new.json", "2026-01-01", "Gout"),
        write_study(tmp_path / "old.json", "2020-01-01", HIV),
    ]
    assert beacon.read_criteria(paths)["text"].tolist() == ["Adult", "Gout"]
    statements = read_source(
        Source(
            path=list(map(str, paths)),
            encoding=None,
            columns={},
            eligible_label=None,
            not_eligible_label=None,
        )
    )
    assert statements.rows["text"].tolist() == ["Adult", "Gout"]
    assert statements.summary["dropped"] == {"older record of a trial": 1}
    frame = pd.concat([beacon.read_criteria(path, details=True) for path in paths])
    assert get_answers(frame) == "NCT90000001:not_mentioned"


def test_read_criteria_rejects_different_records_with_equal_dates(tmp_path):
    write_study(tmp_path / "a.json", "2026-01-01", "Gout")
    write_study(tmp_path / "b.json", "2026-01-01", HIV)
    with pytest.raises(BeaconError, match=r"NCT90000001 .*a\.json.*b\.json"):
        beacon.read_criteria(tmp_path)


def test_ask_merges_eu_country_records(tmp_path):
    record = (Path(__file__).with_name("cases") / "euctr.txt").read_text()
    (tmp_path / "eu.txt").write_text(record.replace("Jaundice", HIV) + "\n" + record)
    assert beacon.ask(tmp_path, "HIV")["answer"].tolist() == ["excluded"]


def test_read_criteria_uses_newer_aact_download(tmp_path):
    for year, exclusion in (("2026", "Gout"), ("2020", HIV)):
        (tmp_path / year).mkdir()
        (tmp_path / year / "eligibilities.txt").write_text(
            f"nct_id|criteria\nA|Inclusion Criteria:~* Adult~Exclusion Criteria:~* {exclusion}\n"
        )
        (tmp_path / year / "studies.txt").write_text(
            f"nct_id|brief_title|last_update_posted_date\nA|Tea|{year}-01-01\n"
        )
    assert beacon.read_criteria(tmp_path)["text"].tolist() == ["Adult", "Gout"]


def test_review_resolves_ids_and_sections_of_dataframe():
    frame = pd.read_csv(io.StringIO(STATEMENTS + "A,I,Adult\n,Non-inclusion,Gout\nB,E,Flu\n"))
    pool = beacon.Review(frame, encoder=None).pool
    assert pool.trial_indices.tolist() == [0, 0, 1]
    assert pool.get_column("section").tolist() == ["inclusion", "exclusion", "exclusion"]


def test_review_rejects_dataframe_with_superseded_records():
    table = "trial_id,version,text\nA,1,Adult\nA,1,Flu\nA,2,Adult\n"
    with pytest.raises(BeaconError, match=r"superseded.*read_criteria"):
        beacon.Review(pd.read_csv(io.StringIO(table)), encoder=None)


def test_read_criteria_rejects_zip_named_xlsx(tmp_path):
    for member in ("a.csv", "xl/workbook.xml"):
        with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as archive:
            archive.writestr(member, "text\nAdult\n")
        with pytest.raises(BeaconError, match=r"\A[^\n]*book\.xlsx: [^\n]*\Z"):
            beacon.read_criteria(tmp_path / "book.xlsx")
