import re
from random import Random

import pandas as pd
import pytest

from beacon.curation.corpus import hash_criteria, label_statements
from beacon.curation.every_disease import build_every_disease_rows
from beacon.curation.opposites import invert_criterion
from beacon.curation.preparation import Preparation
from beacon.evaluation.behaviour import build_pair_rows, load_opposite_pairs

GOUT = Preparation(
    style="registry", condition="unused", disease="gout", synonyms=[], reads="condition"
)


def sample_opposites(text):
    return {invert_criterion(text, Random(seed)) for seed in range(300)} - {None}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Age >= 18 years", "Age < 18 years"),
        ("Weight 40 kg or more", "Weight less than 40 kg"),
        ("Renal: creatinine < 2 mg/dL", "Renal: creatinine 2 mg/dL or more"),
        ("ECOG performance status 0-1", "ECOG performance status 2-4"),
        ("Karnofsky 70-100", "Karnofsky 30-50"),
        ("Age 18 to 65 years", "Age < 18 or > 65 years"),
        ("Able to swallow capsules", "Unable to swallow capsules"),
        ("Negative pregnancy test", "Positive pregnancy test"),
        ("No prior radiotherapy or surgery", "Prior radiotherapy or surgery"),
        ("History of stroke", "No history of stroke"),
    ],
)
def test_invert_criterion_inverts_simple_statement(text, expected):
    assert expected in sample_opposites(text)


@pytest.mark.parametrize(
    "text",
    [
        "Patients must be >= 18 years",
        "Platelets > 100 and neutrophils > 1.5",
        "Bilirubin < 1.5 x ULN unless due to Gilbert's syndrome",
        "Renal failure (creatinine > 2 mg/dL)",
        "Women aged 50 or older",
        "Major surgery less than 4 weeks before enrolment",
        "ECOG 1-2",
        "Age under 18 or over 65",
        "No more than two regimens",
        "Not HER2 positive or triple negative",
        "Able to read or write",
        "",
        "Renal: ",
    ],
)
def test_invert_criterion_returns_none_when_unsafe(text):
    assert not sample_opposites(text)


def test_invert_criterion_generates_no_pair_of_behaviour_suite():
    for pairs in load_opposite_pairs().values():
        for pair in pairs:
            for one, other in (pair, pair[::-1]):
                suite_hash, *generated_hashes = hash_criteria(
                    pd.Series([other, *sample_opposites(one)])
                )
                assert suite_hash not in generated_hashes, pair


def test_every_disease_rows_flip_label_and_skip_held_out_opposites():
    texts = ["Able to walk", "Negative urine test", "Unable to walk."]
    statements = pd.DataFrame({"trial_id": ["T1", "T1", "T2"], "text": texts}).assign(
        condition="gout", date="", eligible=True
    )
    corpus = label_statements(statements, GOUT).assign(part=["train", "train", "test"])
    rows = build_every_disease_rows(statements, corpus, GOUT, False, 0, 1, opposites=True)
    assert dict(zip(rows["input"], rows["label"], strict=True)) == {
        "Able to walk": True,
        "Negative urine test": True,
        "Positive urine test": False,
    }


def test_opposites_and_pair_rows_are_skipped_for_custom_labels():
    custom = GOUT.copy_with(disease=None, own_labels=("other", "relevant"))
    statements = pd.DataFrame({"trial_id": ["T1"], "text": ["Able to walk"]}).assign(
        condition="gout", date="", eligible=True
    )
    corpus = label_statements(statements, GOUT).assign(part="train")
    assert (
        len(build_every_disease_rows(statements, corpus, custom, False, 0, 1, opposites=True)) == 1
    )
    assert build_pair_rows(custom).empty


def test_invert_criterion_reverses_direction_in_every_spelling():
    assert not [
        text
        for text in sample_opposites("Age 18 or older")
        if re.search(">|more|old", text.replace("no more", ""))
    ]
    assert {
        digit for text in sample_opposites("ECOG 0-2") for digit in re.findall(r"(?<!> )\d", text)
    } == {"3", "4"}
