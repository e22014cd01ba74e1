"""Shared by the review tests: synthetic trials with one rare kind of criterion."""

import itertools

import pandas as pd
import pytest

BIOPSIES = [
    "Willing to undergo a fresh tumor biopsy",
    "A fresh biopsy is mandatory at screening",
    "Tumor lesion that is accessible for biopsy",
    "Agrees to paired biopsies of the tumor",
    "Consent to a new core biopsy before treatment",
    "Disease amenable to a repeat biopsy",
]
PREFIXES = ["History of", "Known", "Uncontrolled", "Severe", "Treatment for", "Symptoms of"]
DISEASES = ["asthma", "diabetes", "epilepsy", "hepatitis", "psoriasis"]
DISEASES += ["gout", "angina", "stroke", "anemia", "glaucoma"]


def trials():
    """Return 12 trials with 67 distinct statements. Every second trial requires a biopsy."""
    exclusions = (
        f"{prefix} {disease}" for disease, prefix in itertools.product(DISEASES, PREFIXES)
    )
    rows = []
    for index in range(12):
        criteria = [("inclusion", "Aged 18 or older")]
        criteria += [("inclusion", BIOPSIES[index // 2])] * (index % 2)
        criteria += [("exclusion", text) for text in itertools.islice(exclusions, 5)]
        rows += [(f"NCT{index:08}", "Melanoma", section, text) for section, text in criteria]
    return pd.DataFrame(rows, columns=["trial_id", "condition", "section", "text"])


@pytest.fixture(autouse=True)
def isolated_cache(tmp_path, monkeypatch):
    directory = tmp_path / "cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(directory))
    monkeypatch.setattr("beacon.review.cache.user_cache_path", lambda *_, **__: directory)
    return directory
