"""Trial details, as `read_criteria(details=True)` returns them."""

import json

import pytest

from beacon.readers import DETAILS, read_criteria

BLOCK = "Inclusion Criteria:\n* Adult\nExclusion Criteria:\n* Pregnancy"
STUDY = {
    "protocolSection": {
        "identificationModule": {"nctId": "NCT90000001", "briefTitle": "Tea for gout"},
        "statusModule": {
            "overallStatus": "NOT_YET_RECRUITING",
            "lastUpdatePostDateStruct": {"date": "2024-03-04"},
        },
        "designModule": {"phases": ["PHASE1", "PHASE2"]},
        "eligibilityModule": {"eligibilityCriteria": BLOCK, "minimumAge": "18 Years", "sex": "ALL"},
    }
}
XML = f"""<clinical_study><id_info><nct_id>NCT90000001</nct_id></id_info>
<brief_title>Tea for gout</brief_title><overall_status>Not yet recruiting</overall_status>
<phase>Phase 1/Phase 2</phase><eligibility><criteria><textblock>{BLOCK}</textblock></criteria>
<gender>All</gender><minimum_age>18 Years</minimum_age><maximum_age>N/A</maximum_age></eligibility>
<last_update_posted type="Actual">March 4, 2024</last_update_posted></clinical_study>"""
TABLE = f"""NCT Number,Study Title,Study Status,Phases,Minimum Age,Sex,Last Update Posted,criteria
NCT90000001,Tea for gout,NOT_YET_RECRUITING,PHASE1|PHASE2,18 Years,ALL,4 March 2024,"{BLOCK}"
"""


def read_file(tmp_path, name, content, details=True):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return read_criteria(tmp_path / name, details=details)


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", json.dumps(STUDY)), ("a.xml", XML), ("a.csv", TABLE)]
)
def test_read_criteria_normalizes_details_in_every_format(tmp_path, name, content):
    assert read_file(tmp_path, name, content)[
        list(DETAILS)
    ].drop_duplicates().to_numpy().tolist() == [
        [
            *("Tea for gout", "Not yet recruiting", "Phase 1/Phase 2", "18 Years", "", "All"),
            *("https://clinicaltrials.gov/study/NCT90000001", "2024-03-04"),
        ]
    ]


def test_read_criteria_omits_details_by_default(tmp_path):
    frame = read_file(tmp_path, "a.json", json.dumps(STUDY), details=False)
    assert list(frame) == ["trial_id", "condition", "section", "text"]


def test_read_criteria_keeps_only_https_urls(tmp_path):
    table = "trial_id,text,url\nA,a,javascript:x()\nISRCTN12345678,b,http://x\nC,c,https://x.test\n"
    links = read_file(tmp_path, "a.csv", table)["url"].tolist()
    assert links == ["", "https://www.isrctn.com/ISRCTN12345678", "https://x.test"]


def test_read_criteria_numbers_trials_with_and_without_ids(tmp_path):
    table = "nct_id,criteria\nA,Adult\nB,Fit\nA,Gout\nN/A,Gout\nN/A,Flu\n"
    assert read_file(tmp_path, "a.csv", table)["record"].tolist() == [1, 2, 1, 4, 5]
