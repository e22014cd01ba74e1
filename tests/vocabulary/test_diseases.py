import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from pydantic import TypeAdapter

from beacon.cli import main
from beacon.errors import BeaconError
from beacon.vocabulary import DiseaseDefinition, DiseaseRule, load_vocabulary, mentions_cancer

VOCABULARY = load_vocabulary()
CASES = json.loads((Path(__file__).parent / "conditions.json").read_text())
# For each disease, the texts that name it and those that do not, separated by semicolons.
EXAMPLES = {
    "breast cancer": (
        "Neoplasms, Breast; Carcinoma, Ductal, Breast; Breastcancer; hertwo positive breast cancer;"
        "Triple Negative Breast Cancer; Non-metastatic Breast Cancer; Breast and Ovarian Cancer;"
        "Carcinoma in situ of left breast; histologically confirmed carcinoma of the breast;"
        "no prior chemotherapy for breast cancer; Paget's Disease of the Nipple; Mammary Tumours",
        "Breast; Benign Breast Tumor; Solid Tumors (Excluding Lung or Breast Cancer); Non-breast "
        "Cancer; cancer breast feeding; Breast Feeding|Lung Cancer; breast feeding or cancer",
    ),
    "liver cancer": (
        "HCC; Hepatoma; Malignant neoplasm of liver",
        "Colon Cancer Liver Metastases; Secondary Malignant Neoplasm of Liver; Hepatitis;"
        "Malignant Tumor of Pancreas Metastatic to Liver",
    ),
    "SCLC": ("Carcinoma, Small Cell Lung", "Non Small Cell Lung Cancer; NSCLC"),
    "colon cancer": ("Colonic Neoplasms", "Rectal Cancer"),
    "non-Hodgkin's lymphoma": ("DLBCL; Lymphoma, Follicular", "Hodgkin Lymphoma"),
    "ALL": ("Leukaemia, Lymphoblastic, Acute; B-ALL; Relapsed ALL", "All Solid Tumors; AML"),
    "hypertension": (
        "Hypertensive Patients; Blood Pressure, High",
        "Pulmonary Arterial Hypertension; Hypertension, Portal; Pre-hypertension",
    ),
    "portal hypertension": ("Hypertension, Portal", "Hypertension"),
    "type 1 diabetes": (
        "Diabetes, Types 1 and 2; Type 1 or 2 Diabetes; Diabetes Mellitus|Type 1; IDDM",
        "Diabetes Mellitus, Non-Insulin-Dependent; Type 2 Diabetes, Stage 1",
    ),
    "hepatitis C": ("Hepatitis B and C; Chronic HCV", "Hepatitis B; Hepatitis|Vitamin C"),
    "HIV": ("HIV-1 Infection; AIDS", "HIV Seronegativity; Hearing Aids"),
    "severe asthma": ("Asthma, Severe", "Mild Asthma"),
    "metastatic lung cancer": ("Metastatic NSCLC", "NSCLC"),
    # Names that the vocabulary does not list.
    "Sjögren's syndrome": ("Primary Sjogren Syndrome", "Metabolic Syndrome"),
    "aplastic anemia": ("Anaemia, Aplastic", "Anemia"),
    "vulvar cancer": ("Carcinoma of the Vulva", "Vulvar Pain; Lung Cancer"),
    "kidney transplant": ("Renal Transplantation", "Liver Transplantation"),
    "乳腺癌": ("晚期乳腺癌患者", "肺癌"),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["condition"])
def test_disease_rule_matches_reference_cases(case):
    rule = DiseaseRule(VOCABULARY.get_disease(case["disease"]))
    assert rule.matches(case["condition"]) is case["matches"]


@pytest.mark.parametrize("disease", EXAMPLES)
def test_disease_rule_matches_synonyms_but_not_near_misses(disease):
    rule = DiseaseRule(VOCABULARY.get_disease(disease))
    hits, misses = (texts.split(";") for texts in EXAMPLES[disease])
    assert list(filter(rule.matches, hits + misses)) == hits


def test_matcher_finds_name_of_every_builtin_entry():
    VOCABULARY.check_includes(Path("shipped"))
    for entry in VOCABULARY.entries.values():
        assert VOCABULARY.get_matcher(entry.name).find_spans(entry.name), entry.name


def test_mentions_cancer_accepts_only_cancer_names():
    assert all(map(mentions_cancer, ["NSCLC", "Glioblastoma", "AML", "Thymoma", "Leukaemia"]))
    assert not any(map(mentions_cancer, ["Glaucoma", "Asthma", "Coma", ""]))


def test_disease_rule_matches_stored_definition_without_vocabulary(tmp_path):
    extra = tmp_path / "mine.yml"
    extra.write_text("diseases:\n  gout:\n    names: [podagra]\n")
    adapter = TypeAdapter(DiseaseDefinition)
    definition = load_vocabulary([extra]).get_disease("gout", ["urate arthropathy"])
    stored = adapter.validate_json(adapter.dump_json(definition))
    assert stored == definition
    assert all(map(DiseaseRule(stored).matches, ["Podagra", "Arthropathy, Urate", "Gouty Flare"]))
    assert not DiseaseRule(load_vocabulary().get_disease("gout")).matches("Podagra")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("diseases: [", "not valid YAML"),
        ("illnesses: {}", "has the key 'illnesses'"),
        ("diseases: [gout]", "must be a mapping"),
        ("diseases: {gout: {names: {a: b}}}", "must be a list"),
        ("diseases: {gout: {includes: nothing}}", "not an entry"),
    ],
)
def test_load_vocabulary_rejects_invalid_file(tmp_path, content, message):
    (tmp_path / "mine.yml").write_text(content)
    with pytest.raises(BeaconError, match=message):
        load_vocabulary([tmp_path / "mine.yml"])


@pytest.mark.parametrize("name", ["", "***", "word " * 40])
def test_get_disease_rejects_empty_or_long_name(name):
    with pytest.raises(BeaconError, match="Give a name"):
        VOCABULARY.get_disease(name)


def test_conditions_command_counts_trials_per_condition(tmp_path):
    table = tmp_path / "criteria.csv"
    table.write_text("trial_id,condition,text\nA,Gout,x\nB,NSCLC,y\nB,NSCLC,z\nC,NSCLC,y\nD,LC,y\n")
    result = CliRunner().invoke(
        main, ["conditions", str(table), "--disease", "lung cancer", "--synonym", "LC"]
    )
    assert list(csv.reader(io.StringIO(result.stdout))) == [
        ["condition", "trials", "matches"],
        ["NSCLC", "2", "true"],
        ["LC", "1", "true"],
        ["Gout", "1", "false"],
    ]
