import pytest

from beacon.errors import BeaconError
from beacon.vocabulary import load_vocabulary

ENTRY = "topics:\n  metal implant:\n    names: "


@pytest.fixture
def load_text(tmp_path):
    def load_from_text(text, encoding="utf-8"):
        (tmp_path / "mine.yml").write_text(text, encoding=encoding)
        return load_vocabulary([tmp_path / "mine.yml"])

    return load_from_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{ENTRY}pacemaker; shrapnel",
        f"{ENTRY}|\n      pacemaker\n      shrapnel\n",
        f"{ENTRY}|\n      - pacemaker\n      - shrapnel\n",
        f"{ENTRY}>\n      pacemaker,\n      shrapnel\n    kinds: null\n",
        f"{ENTRY}pacemaker\n    names: shrapnel",
        f"{ENTRY}pacemaker\n  metal implant:\n    names: shrapnel",
        f"{ENTRY}pacemaker\n{ENTRY}shrapnel",
        f"{ENTRY}pacemaker\n---\n{ENTRY}shrapnel",
        f"{ENTRY}[pacemaker, shrapnel, null]\ndiseases: ~",
    ],
)
def test_load_vocabulary_reads_every_synonym(load_text, text, encoding):
    vocabulary = load_text(text, encoding)
    assert vocabulary.list_synonyms("metal implant") == ["metal implant", "pacemaker", "shrapnel"]


@pytest.mark.parametrize(
    ("text", "matching", "other"),
    [
        (f"{ENTRY}1,25-dihydroxyvitamin D, shrapnel", "Shrapnel", "ECOG 1"),
        (f"{ENTRY}steel | titanium plate", "A titanium plate", "Titanium allergy"),
        (f"{ENTRY}knee screw\nwords:\n  knee, genu:", "Genu screw", "Hip screw"),
        (f"{ENTRY}knee screw\nwords:\n  knee | genu:", "Genu screw", "Hip screw"),
        (f"{ENTRY}\n      - 'Plate, Steel'", "Plate, steel", "Plate"),
    ],
)
def test_load_vocabulary_reads_punctuation_in_synonyms(load_text, text, matching, other):
    matcher = load_text(text).get_matcher("metal implant")
    assert matcher.find_spans(matching)
    assert not matcher.find_spans(other)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ENTRY}\n      pacemaker\n      shrapnel", "line 4: .*ends without a comma"),
        (f"{ENTRY}>\n      pacemaker\n      shrapnel\n", "ends without a comma"),
        (f"{ENTRY}\n      - pacemaker, shrapnel", "one synonym or several"),
        (f"{ENTRY}plate (steel, titanium)", "not one whole synonym"),
        (f"{ENTRY}[1,25-dihydroxyvitamin D]", "not one whole synonym"),
        (f"{ENTRY}pacemaker / shrapnel", "not one whole synonym"),
        ("topics:\n  pacemaker, shrapnel:", "may be several names"),
        ("topics:\n  metal implant:\n  names:", "has the key 'names'"),
        ("topics:\n  - name: metal implant", "must be a mapping of names. Example"),
        ("words:\n  heart attack: MI", "has a space"),
        ("# topics:", "defines nothing"),
    ],
)
def test_load_vocabulary_rejects_ambiguous_shape(load_text, text, message):
    with pytest.raises(BeaconError, match=message):
        load_text(text)
