"""The layouts in which registries, data sets and users store criteria."""

import gzip
import json
import zipfile
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from beacon.errors import BeaconError
from beacon.readers import expand_paths, read_criteria, read_rows

CASES_DIRECTORY = Path(__file__).with_name("cases")
CASES = json.loads((CASES_DIRECTORY / "expected.json").read_text("utf-8"))
BLOCK = "Inclusion Criteria:\n* Adult\n* Gout\nExclusion Criteria:\n* Twins"
ROWS = [("N1", "inclusion", "Adult"), ("N1", "inclusion", "Gout"), ("N1", "exclusion", "Twins")]


@pytest.fixture
def read_file(tmp_path):
    def read_file(name, content, **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_criteria(tmp_path / name, **options)

    return read_file


def get_triples(frame):
    return list(frame[["trial_id", "section", "text"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_read_criteria_gives_expected_rows_for_case(case):
    rows = get_triples(read_criteria(CASES_DIRECTORY / case["file"]))
    for phrase in case.get("absent", []):
        assert not [row for row in rows if phrase in row[2]]
    for trial, section, phrase in case["expect"]:
        rows.remove(next(row for row in rows if row[:2] == (trial, section) and phrase in row[2]))


RECORDS = {
    "two keys": {"Key Inclusion Criteria": "Adult\nGout", "Key Exclusion Criteria": "Twins"},
    "exclusions first": {"exclusion": "Twins", "inclusion": "- Adult\n- Gout"},
    "lists": {"inclusionCriteria": ["Adult", "Gout"], "exclusionCriteria": ["Twins"]},
    "printed lists": {"inclusions": "['Adult' 'Gout']", "exclusions": '["Twins"]'},
    "curled lists": {"inclusions": "[‘Adult’, ‘Gout’]", "exclusions": "[“Twins”]"},
    "a list of lines": {"criteria": BLOCK.splitlines()},
    "own headings win": {"inclusion_criteria": BLOCK, "exclusion_criteria": "NULL"},
    "a block as text": {"statement": BLOCK},
    "a block on one line": {
        "text": "Inclusion Criteria: 1. Adult 2. Gout Exclusion Criteria: Twins"
    },
    "flattened": {"study.protocolSection.eligibilityModule.eligibilityCriteria": BLOCK},
    "flattened with _": {"eligibilityModule_eligibilityCriteria": BLOCK},
}


@pytest.mark.parametrize("suffix", ["json", "csv", "xlsx"])
@pytest.mark.parametrize("name", RECORDS)
def test_read_criteria_gives_equal_rows_for_each_layout_and_format(tmp_path, name, suffix):
    frame, path = pd.DataFrame([{"nct_id": "N1"} | RECORDS[name]]), tmp_path / f"a.{suffix}"
    if suffix == "json":
        frame.to_json(path, orient="records")
    else:
        (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=False)
    assert get_triples(read_criteria(path)) == ROWS


def test_read_criteria_flattens_nested_criteria_object(read_file):
    record = {"nct_id": "N1", "eligibility": {"inclusion": ["Adult", "Gout"], "exclusion": "Twins"}}
    assert get_triples(read_file("a.json", record)) == ROWS


def test_read_criteria_splits_only_blocks_in_text_column(read_file):
    texts = [
        "Aged 18\nor more",
        "Meets no exclusion criteria",
        "(4) eGFR 30ml~59ml",
        "In:\n- a\n- b",
    ]
    frame = read_file("a.json", [{"text": text} for text in [*texts, BLOCK]])
    assert frame["text"].tolist() == [*texts, "Adult", "Gout", "Twins"]


def test_read_rows_does_not_split_labelled_block(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"text": BLOCK, "label": 1}))
    assert list(read_rows(tmp_path / "a.json")) == [{"text": BLOCK, "label": 1}]


@pytest.mark.parametrize(
    "cell", ["['Gout', \"Crohn's\"]", '["Gout", "Crohn\'s"]', "Gout<br>Crohn's"]
)
def test_read_criteria_joins_list_of_conditions(read_file, cell):
    assert read_file("a.json", {"text": "a", "conditions": cell})["condition"][0] == "Gout|Crohn's"


@pytest.mark.parametrize(
    ("name", "values", "sections"),
    [
        ("kind", ["Inclusion Criteria", "EXCLUSION"], ["inclusion", "exclusion"]),
        ("ie", ["E", "I"], ["exclusion", "inclusion"]),
        ("is_inclusion", ["True", "False"], ["inclusion", "exclusion"]),
        ("decision", ["included", "excluded"], ["unknown", "unknown"]),
        ("phase", ["I", "I"], ["unknown", "unknown"]),
    ],
)
def test_read_criteria_infers_section_column_from_values(read_file, name, values, sections):
    frame = read_file("a.csv", f"text,{name}\na,{values[0]}\nb,{values[1]}\n")
    assert (frame["section"].tolist(), frame[name].tolist()) == (sections, values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,a,b\nx,inclusion,exclusion\n", "'a', 'b' each hold inclusion and exclusion"),
        ("nct_id,mode\nN1,inclusion\nN1,exclusion\n", "no text or criteria column"),
        ("rule,inclusion\nAdult,1\nTwins,0\n", "no text or criteria column"),
    ],
)
def test_read_criteria_rejects_ambiguous_columns(read_file, content, message):
    with pytest.raises(BeaconError, match=message):
        read_file("a.csv", content)


def test_read_criteria_omits_ancestor_diseases_of_nci_record(read_file):
    record = json.loads((CASES_DIRECTORY / "nci_cts.json").read_text())["data"][0]
    record["diseases"] = [
        {"name": "Thymoma", "inclusion_indicator": "TRIAL"},
        {"name": "Neoplasm", "inclusion_indicator": "TREE"},
    ]
    frame = read_file("a.json", {"data": [record], "total": 1}, details=True)
    assert set(zip(frame["condition"], frame["min_age"], strict=True)) == {("Thymoma", "18 Years")}


@pytest.mark.parametrize("page", ["results", "data"])
def test_read_criteria_suggests_and_accepts_paths_for_unknown_json(read_file, page):
    content = {page: [{"ref": {"code": "N1"}, "site": "Bern", "who": {"rules": BLOCK}}]}
    with pytest.raises(BeaconError, match=r"--column criteria=(results\.)?who\.rules"):
        read_file("a.json", content)
    paths = {"criteria": f"{page}.who.rules", "trial_id": f"{page}.ref.code"}
    frame = read_file("a.json", content, columns=paths)
    assert (get_triples(frame), set(frame["site"])) == (ROWS, {"Bern"})


def test_read_criteria_follows_paths_through_list(read_file):
    record = {"id": "N1", "rules": [{"side": section, "says": text} for _, section, text in ROWS]}
    paths = {"trial_id": "id", "section": "rules.side", "criteria": "rules.says"}
    assert get_triples(read_file("a.json", record, columns=paths)) == ROWS
    paths["text"] = paths.pop("criteria")
    assert get_triples(read_file("a.json", record, columns=paths)) == ROWS


def test_read_criteria_skips_translations_in_eu_register(read_file):
    record = (CASES_DIRECTORY / "euctr.txt").read_text().replace("2. Two", "B. Two")
    translated = "E.3 Principal inclusion criteria: Steine\nE.4 Principal excl"
    second = record.replace("000001", "000002").replace("E.4 Principal excl", translated)
    second = second.replace("Principal incl", "Principal\xa0incl").replace("\n", "\r")
    frame = read_file("trials-full.txt", f"This file contains full details.\n\n{record}\n{second}")
    assert frame.groupby("trial_id")["text"].agg(list).tolist() == 2 * [
        ["Stones seen on ultrasound", "Two bouts of colic", "Jaundice", "Earlier bile duct surgery"]
    ]
    assert set(frame["condition"]) == {"Gallstones"}
    with pytest.raises(BeaconError, match="Full Trial Details"):
        read_file("a.txt", "EudraCT Number:  2099-000001-11\nSponsor Protocol Number: 1\n")


AACT = {
    "eligibilities.txt": "id|nct_id|gender|criteria\n1|N1|ALL|" + BLOCK.replace("\n", "~") + "\n",
    "conditions.txt": "id|nct_id|name|downcase_name\n1|N1|Gout|gout\n2|N2|Flu|flu\n3|N1|Gut|gut\n",
    "studies.txt": "nct_id|study_first_posted_date|last_update_posted_date|brief_title|phase\n"
    "N1|2020-01-02|2021-03-04|Tea|PHASE2\n",
    "sponsors.txt": "id|nct_id|name\n1|N1|Acme\n",
}


@pytest.mark.parametrize(
    "inputs", [["in"], ["in/*.txt"], ["in/eligibilities.txt"], ["in.zip"], ["packed"], None]
)
def test_read_rows_joins_aact_side_tables(tmp_path, inputs):
    for directory in ("in", "packed"):
        (tmp_path / directory).mkdir()
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, content in AACT.items():
            archive.writestr(f"export/{name}", content)
            (tmp_path / "in" / name).write_text(content)
            (tmp_path / "packed" / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    paths = [tmp_path / name for name in inputs or [f"in/{name}" for name in AACT]]
    dropped = Counter()
    frame = pd.DataFrame(read_rows(*paths, keep_dates=True, details=True, dropped=dropped))
    assert get_triples(frame) == ROWS
    metadata = frame[["condition", "date", "title", "phase", "sex", "updated"]].drop_duplicates()
    assert metadata.to_numpy().tolist() == [
        ["Gout|Gut", "2020-01-02", "Tea", "Phase 2", "All", "2021-03-04"]
    ]
    assert set(dropped) <= {"other table of an AACT download"}
    # Training fingerprints the files that a path expands to.
    assert tmp_path / "in/conditions.txt" in expand_paths(tmp_path / "in/eligibilities.txt")
