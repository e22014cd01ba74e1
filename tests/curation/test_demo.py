from collections import Counter, defaultdict

import pytest

from beacon.criteria import split_criteria
from beacon.curation.demo import generate_demo_studies


@pytest.fixture(scope="module")
def protocols():
    return [study["protocolSection"] for study in generate_demo_studies()]


@pytest.fixture(scope="module")
def criteria(protocols):
    blocks = [protocol["eligibilityModule"]["eligibilityCriteria"] for protocol in protocols]
    return [criterion for block in blocks for criterion in split_criteria(block)]


def test_demo_studies_are_deterministic():
    assert generate_demo_studies() == generate_demo_studies()


def test_demo_studies_have_unique_ids_and_demo_titles(protocols):
    names = [protocol["identificationModule"] for protocol in protocols]
    assert [name["nctId"] for name in names] == [f"DEMO{number:04}" for number in range(1, 131)]
    assert all("demo" in name["briefTitle"].lower() for name in names)


def test_demo_studies_cover_every_year(protocols):
    dates = [protocol["statusModule"]["studyFirstPostDateStruct"]["date"] for protocol in protocols]
    assert {int(date[:4]) for date in dates} == set(range(2008, 2025))


def test_demo_conditions_include_synonyms_and_near_misses(protocols):
    lists = [protocol["conditionsModule"]["conditions"] for protocol in protocols]
    spellings = {"Breast Cancer", "Neoplasms, Breast", "Carcinoma of the Breast", "Lung Cancer"}
    near_misses = {"Breast Feeding", "Breast Reconstruction"}
    assert spellings | near_misses <= {condition for listed in lists for condition in listed}
    assert any("Breast Cancer" in second for listed in lists for second in listed[1:])


def test_demo_blocks_split_into_short_criteria_of_every_section(criteria):
    sections = Counter(criterion.section for criterion in criteria)
    assert 950 <= len(criteria) <= 1100
    assert min(sections["inclusion"], sections["exclusion"]) > 400 > sections["unknown"] > 0
    assert all(5 <= len(criterion.text.split()) <= 18 for criterion in criteria)
    assert not any(set(criterion.text) & set("{}\\~") for criterion in criteria)


def test_demo_criteria_include_some_under_both_headings(criteria):
    sections = defaultdict(set)
    for section, text in criteria:
        sections[text].add(section)
    assert sum({"inclusion", "exclusion"} <= seen for seen in sections.values()) >= 20
