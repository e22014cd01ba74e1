import gzip
import json
import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beacon.criteria import split_criteria

TEST_DIRECTORY = Path(__file__).parent
CASES = json.loads((TEST_DIRECTORY / "criteria.json").read_text("utf-8"))
REGISTRY = TEST_DIRECTORY.parents[2] / "shared/data/registry/studies.jsonl.gz"
SIGNS = {"inclusion": "+", "exclusion": "-", "unknown": "?"}
deterministic = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def split_with_signs(block):
    """Return the criteria, each prefixed with + (inclusion), - (exclusion) or ? (unknown)."""
    return [f"{SIGNS[section]} {text}" for section, text in split_criteria(block)]


def add_inclusion_signs(*texts):
    return [f"+ {text}" for text in texts]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_split_criteria_matches_reference_cases(case):
    criteria = split_criteria(case["criteria"])
    assert [criterion.section for criterion in criteria] == [row[0] for row in case["expect"]]
    for criterion, (_, *phrases) in zip(criteria, case["expect"], strict=True):
        assert [phrase for phrase in phrases if phrase not in criterion.text] == []


@pytest.mark.parametrize(
    ("heading", "sign"),
    [
        ("Key inclusion criteria for all patients", "+"),
        ("**Inclusion Criteria:**", "+"),
        ("## Inclusion criteria (all must be met)", "+"),
        ("4.1 INCLUSION CRITERIA", "+"),
        ("A. Inclusion", "+"),
        ("To be eligible, patients must:", "+"),
        ("Who can participate:", "+"),
        ("Non-inclusion criteria", "-"),
        ("Main criteria for exclusion:", "-"),
        ("The exclusion criteria are as follows:", "-"),
        ("Patients will be excluded if:", "-"),
        ("You cannot take part if you:", "-"),
        ("Subjects must not meet any of the following exclusion criteria:", "-"),
        ("Inclusion/Exclusion criteria", "?"),
        ("Inclusion and exclusion criteria:", "?"),
        ("Eligibility criteria:", "?"),
    ],
)
def test_split_criteria_sets_section_and_drops_heading(heading, sign):
    assert split_with_signs(f"{heading}\n- Gout\n- Left-handed") == [
        f"{sign} Gout",
        f"{sign} Left-handed",
    ]


@pytest.mark.parametrize(
    ("heading", "prefix"),
    [
        ("Key inclusion criteria for cohort A", "+ cohort A"),
        ("## Inclusion criteria (part 2)", "+ part 2"),
        ("Arm B: Inclusion criteria", "+ Arm B"),
        ("Inclusion criteria: Part 1", "+ Part 1"),
        ("Inclusion criteria for preterm infants:", "+ preterm infants"),
        ("Cohort 2 (relapsed)\nInclusion criteria:", "+ Cohort 2 (relapsed)"),
        ("Sibling Donor Exclusion Criteria:", "- Sibling Donor"),
        ("Patients will be excluded from cohort C if:", "- cohort C"),
        ("Controls:\nExclusion Criteria:", "- Controls"),
        ("Main Exclusion Criteria, Parts A, B and D", "- Parts A, B and D"),
        ("Exclusion criteria (Groups 1, 2, 3, 4 and 5)", "- Groups 1, 2, 3, 4 and 5"),
        ("Cohorts A1, A2, B, and C Exclusion Criteria", "- Cohorts A1, A2, B, and C"),
        ("Further exclusion criteria - Arms IIa, IIb, and III", "- Arms IIa, IIb, and III"),
    ],
)
def test_split_criteria_prefixes_cohort_from_heading(heading, prefix):
    assert split_with_signs(f"{heading}\n- Gout\n- Tall") == [f"{prefix}: Gout", f"{prefix}: Tall"]


def test_split_criteria_prefixes_cohort_to_both_sections():
    pair = "Arm {}:\nInclusion:\n- Gout\nExclusion:\n- Tall\n"
    assert split_with_signs(pair.format(1) + pair.format(2)) == [
        *("+ Arm 1: Gout", "- Arm 1: Tall", "+ Arm 2: Gout", "- Arm 2: Tall")
    ]


@pytest.mark.parametrize("marker", ["", "* "])
@pytest.mark.parametrize(
    "heading",
    [
        " Exclusion",
        " EXCLUSION CRITERIA",
        " exclusion criteria:",
        "Exclusion Criteria:",
        " Exclusions",
    ],
)
def test_split_criteria_starts_section_at_trailing_heading(heading, marker):
    block = f"Inclusion:\n{marker}Tall\n{marker}Gout for the past two years{heading}\n{marker}Twins"
    assert split_with_signs(block) == ["+ Tall", "+ Gout for the past two years", "- Twins"]


def test_split_criteria_finds_trailing_heading_when_another_follows():
    block = "Inclusion:\n* Tall\n* Owns a car Exclusion Criteria\n* Twins\nExclusion:\n* Gout"
    assert split_with_signs(block) == ["+ Tall", "+ Owns a car", "- Twins", "- Gout"]


@pytest.mark.parametrize(
    "text",
    [
        "We use separate inclusion criteria for two groups: (1) Nurses and (2) Wards.",
        "The trial has inclusion criteria on two levels: 1) School and 2) Pupil.",
        "Recruiters check the inclusion criteria in two steps: (a) by post and (b) by phone.",
        "Meets none of the listed Exclusion Criteria",
    ],
)
def test_split_criteria_keeps_sentence_that_mentions_criteria(text):
    assert split_with_signs(f"Inclusion Criteria:\n\n{text}\n\n* Gout") == add_inclusion_signs(
        text, "Gout"
    )


@pytest.mark.parametrize(
    "text",
    [
        "No exclusion criteria",
        "Inclusion body myositis",
        "Inclusion in a rival trial",
        "Exclusion of other causes: by biopsy",
        "Exclusion criteria of the parent study do not apply",
        "Usual scanner exclusion criteria (e.g. shrapnel)",
        "Left-handed patients are excluded",
        "E. coli infection",
        "H. pylori cleared",
        "2.5 Gy or less to the heart",
        "1.5 T scanner tolerated",
        "-2 dioptres or worse",
        "Signs&notes reviewed",
        "Carrier of CYP2D6*4 or CYP2D6*10",
        "Pain of grade 2. Itch of grade 3. Either counts",
    ],
)
@pytest.mark.parametrize("marker", ["", "* ", "1. "])
def test_split_criteria_keeps_text_resembling_heading_or_marker(marker, text):
    assert split_with_signs(
        f"Inclusion Criteria:\n{marker}{text}\n{marker}Gout"
    ) == add_inclusion_signs(text, "Gout")


@pytest.mark.parametrize(
    "block",
    [
        "Inclusion criteria: Gout\nInclusion criteria: Left-handed\nExclusion criteria: Twins",
        "Inclusion Criteria - Gout\nLeft-handed\nExclusion criteria include Twins",
        "Inclusion Criteria: - Gout - Left-handed Exclusion Criteria: - Twins",
        "Inclusion Criteria: • Gout • Left-handed EXCLUSION CRITERIA • Twins",
        "Inclusion Criteria: (1) Gout (2) Left-handed Exclusion Criteria: (1) Twins",
        "inclusion criteria: a) Gout b) Left-handed exclusion criteria: a) Twins",
        "Inclusion Criteria:~1. Gout~2. Left-handed~Exclusion Criteria:~Twins",
        "\ufeffInclusion:\r\n\uf0b7\tGout\r\n➢ Left-handed\r\nExclusion:\r\n–Twins",
        "1. Inclusion criteria\n1.1 Gout\n1.2 Left-handed\n2. Exclusion criteria\n2.1 Twins",
        "Inclusion Criteria:\nPatients must meet all of the following:\n  - Gout\n  - Left-handed\n"
        "Patients will be excluded if:\n  - Twins",
        "Inclusion Criteria:\n* All of the following:\n  * Gout\n  * Left-handed\n"
        "Exclusion Criteria: Patients must not have any of the following:\n* Twins",
        "Inclusion Criteria:\n* • Gout\n\n  * Left-handed\nExclusion Criteria:\n* Twins",
        "Inclusion Criteria:\n1. Gout\n   2. Left-handed\nExclusion Criteria:\nTwins",
    ],
)
def test_split_criteria_is_invariant_to_layout(block):
    assert split_with_signs(block) == ["+ Gout", "+ Left-handed", "- Twins"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("* Urate \\&gt; 6 &amp; **rising**", ["Urate > 6 & rising"]),
        ("- Gout\n\t- in a toe\n\t- twice\n- Twins", ["Gout; in a toe; twice", "Twins"]),
        ("1. Gout in:\na. Toe\nb. Knee\n2. Twins", ["Gout in: Toe; Knee", "Twins"]),
        ("- Gout, except:\n- toe\n- knee\n- Twins", ["Gout, except: toe; knee", "Twins"]),
        ("Adult\nGout in:\nToe;\nKnee.\nTwins", ["Adult", "Gout in: Toe; Knee.", "Twins"]),
        ("Adult\nGout in:\n- Toe\n- Knee\nTwins", ["Adult", "Gout in: Toe; Knee", "Twins"]),
        ("- Gout\nOR\n- Pseudogout\n- Twins", ["Gout OR Pseudogout", "Twins"]),
        ("Arm A:\n- Gout\n- Tall\nArm B:\n- Twins", ["Arm A: Gout", "Arm A: Tall", "Arm B: Twins"]),
        ("Must not have:\n- Gout\n- Twins", ["Must not have: Gout", "Must not have: Twins"]),
        (
            "Men with all of the following:\ngout\ntwins",
            ["Men with all of the following:", "gout", "twins"],
        ),
        ("* Gout\n* 4) Tall\n* Twins\n* Deaf", ["Gout", "Tall", "Twins", "Deaf"]),
        ("- Gout\n12. Tall\n- Twins\n- Deaf", ["Gout", "Tall", "Twins", "Deaf"]),
        ("* Gout\n* a) Tall\n* Twins", ["Gout", "Tall", "Twins"]),
        ("* 3. Gout\n* 4. Tall\n* Twins", ["Gout", "Tall", "Twins"]),
        ("1. Gout\n2. Tall\n(3) Twins", ["Gout", "Tall", "Twins"]),
        ("1 Gout\n2 Tall\n3 Twins", ["Gout", "Tall", "Twins"]),
        ("1. Stable diet:\n2. Owns a car\n3. Tall", ["Stable diet:", "Owns a car", "Tall"]),
        ("- Tests as below:\n- Willing to fast", ["Tests as below:", "Willing to fast"]),
        ("1. Gout in:\nToe\nKnee\nHip\n2. Twins", ["Gout in: Toe; Knee; Hip", "Twins"]),
        (
            "2. Gout in: 1. Toe; 2. Knee; 3. Hip\n3. Tall",
            ["Gout in: 1. Toe; 2. Knee; 3. Hip", "Tall"],
        ),
        ("- Has gout. Build:\n- Tall\n- Twins", ["Has gout.", "Build: Tall", "Twins"]),
        ("Gout\nNote: any joint counts\nTall", ["Gout; Note: any joint counts", "Tall"]),
        ("Tall\nGout, or\nPseudogout\nTwins", ["Tall", "Gout, or Pseudogout", "Twins"]),
        (
            "Tall\nGood organ function:\nANC > 1\nPlatelets > 90\nAST normal\nTwins",
            ["Tall", "Good organ function: ANC > 1; Platelets > 90; AST normal", "Twins"],
        ),
        (
            "Tall\nWash-out of:\nSteroids: a week\nColchicine: a day\nTwins",
            ["Tall", "Wash-out of: Steroids: a week; Colchicine: a day", "Twins"],
        ),
        (
            "1. Tall\n2. Urate > 6\n   * Able to walk\n   * Twins\n   * Deaf",
            ["Tall", "Urate > 6", "Able to walk", "Twins", "Deaf"],
        ),
        ("Arm A (mild)\nGout\nArm B\nTall", ["Arm A (mild): Gout", "Arm B: Tall"]),
        (
            "Module 1:\nPart A:\nGout\nPart B:\nTall\nModule 2:\nTwins",
            ["Module 1: Part A: Gout", "Module 1: Part B: Tall", "Module 2: Twins"],
        ),
        (
            "Adequate liver function\nBilirubin < 2\nALT < 90\nTall",
            ["Adequate liver function; Bilirubin < 2; ALT < 90", "Tall"],
        ),
        ("* Gout;\n  * Tall;\n    * Twins", ["Gout;", "Tall;", "Twins"]),
        ("Staff\n* Gout\n* Tall", ["Staff: Gout", "Staff: Tall"]),
        ("I1. Gout\nI2. Tall", ["Gout", "Tall"]),
        ("Medical Conditions\n1. Gout\n2. Tall", ["Medical Conditions: Gout", "Tall"]),
        (
            "Tall\nOne of the following:\nGout\nLupus\nPsoriasis\nAble to walk",
            ["Tall", "One of the following: Gout; Lupus; Psoriasis", "Able to walk"],
        ),
        ("Arm A:\nGout\nArm B: Tall", ["Arm A: Gout", "Arm B: Tall"]),
        ("- Gout seen on\nMRI\n- Twins", ["Gout seen on MRI", "Twins"]),
        (
            "- Gout\n- These are excluded:\n  - Toe\n- Twins",
            ["Gout", "These are excluded: Toe", "Twins"],
        ),
    ],
)
def test_split_criteria_groups_related_lines(body, expected):
    assert split_with_signs(f"Inclusion Criteria:\n{body}") == add_inclusion_signs(*expected)


def test_split_criteria_disambiguates_tilde():
    texts = ["Aged 20~60", "ECOG 0-1", "2 flares a year", "Tophus (~2 cm)", "Weight ~50 kg"]
    assert split_with_signs("~".join(["Inclusion Criteria:", *texts])) == add_inclusion_signs(
        *texts
    )


def test_split_criteria_joins_wrapped_line_resembling_marker_or_heading():
    first = "Pain that the patient, when asked at each of two visits a week apart, rates as at most"
    block = f"Inclusion Criteria:\n\n  -  {first}\n     2. No other\n     exclusion criteria."
    assert split_with_signs(textwrap.indent(block, " " * 8)) == [
        f"+ {first} 2. No other exclusion criteria."
    ]


def test_split_criteria_joins_wrapped_item_without_hanging_indent():
    text = "Gout that a rheumatologist or a family doctor has treated on two occasions at the same"
    block = textwrap.indent(f"Inclusion Criteria:\n\n1. {text}\nHospital", " " * 8)
    assert split_with_signs(block) == [f"+ {text} Hospital"]


def test_split_criteria_keeps_requirement_in_heading():
    block = "Exclusion criteria for patients over 70:\n- Gout"
    assert split_with_signs(block) == ["- for patients over 70: Gout"]


def test_split_criteria_limits_requirement_sentence_to_its_list():
    prefix = "Patients with a flare in the past week are excluded:"
    assert split_with_signs(f"{prefix}\n- Toe\n\nLeft-handed") == [
        f"- {prefix}",
        "- Toe",
        "? Left-handed",
    ]


def test_split_criteria_continues_titled_section_after_exception():
    block = "Inclusion:\nGout\nThe following are excluded:\nToe\nTwins\nExclusion:\nTall"
    assert split_with_signs(block) == [
        "+ Gout",
        "+ The following are excluded: Toe",
        "+ Twins",
        "- Tall",
    ]


@pytest.mark.parametrize(("title", "sign"), [("", "?"), ("Inclusion Criteria:\n", "+")])
@pytest.mark.parametrize(
    "block",
    [
        "DISEASE CHARACTERISTICS: Proven Kaposi sarcoma No gout PATIENT CHARACTERISTICS: Age: 21 to"
        " 64 Renal: Urate under 7 mg/dL No pressure over 95 mm Hg PRIOR CONCURRENT THERAPY:"
        " Surgery: None planned",
        "DISEASE CHARACTERISTICS:\n- Proven Kaposi sarcoma\n- No gout\nPATIENT CHARACTERISTICS:\n"
        "Age:\n- 21 to 64\nRenal\n- Urate under 7 mg/dL\n- No pressure over 95 mm Hg\n"
        "PRIOR CONCURRENT THERAPY:\nSurgery\n- None planned",
    ],
)
def test_split_criteria_keeps_sub_labels_in_nci_layout(block, title, sign):
    texts = [
        "Proven Kaposi sarcoma",
        "No gout",
        "Age: 21 to 64",
        "Renal: Urate under 7 mg/dL",
        "Renal: No pressure over 95 mm Hg",
        "Surgery: None planned",
    ]
    assert split_with_signs(title + block) == [f"{sign} {text}" for text in texts]


def test_split_criteria_ends_inner_title_with_nci_part():
    block = (
        "DISEASE CHARACTERISTICS:\nGout\nExclusion criteria:\nToe\nPATIENT CHARACTERISTICS:\nTall"
    )
    assert split_with_signs(block) == ["? Gout", "- Toe", "? Tall"]


@pytest.mark.parametrize("block", ["Inclusion Criteria:", "---", "~", "&nbsp;"])
def test_split_criteria_keeps_block_without_criteria(block):
    assert split_with_signs(block) == [f"? {block}"]


WORDS = st.sampled_from(["gout", "urate", "5-fluorouracil", "1.5", "mg/dL", ">=", "ER-/PR-", "of"])
STATEMENTS = st.lists(WORDS, max_size=25).map(lambda words: " ".join(["Has", *words, "today"]))
LISTS = st.lists(STATEMENTS, min_size=1, max_size=12)
FRAGMENTS = st.sampled_from(
    [
        *("\n", "\n\n", "\r\n", "\n    ", "~", " ", ": ", ". ", "; ", " (", ") ", "**", "\\>"),
        *("\n- ", "\n  * ", " • ", "\n1. ", " 2. ", "\na) ", " or ", " except:\n"),
        *("\nInclusion Criteria:\n", ". Exclusion Criteria: ", "\nDISEASE CHARACTERISTICS: "),
        *("\nPatients will be excluded if:\n", "\nCohort A:\n", " Hepatic: "),
    ]
)


@deterministic
@given(
    LISTS,
    LISTS,
    st.sampled_from(["-  ", "* ", "• ", "{}. ", "({}) "]),
    st.integers(40, 400),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_split_criteria_recovers_items_of_rendered_list(
    inclusion, exclusion, marker, width, newline
):
    lines = []
    for heading, texts in (("Inclusion Criteria:", inclusion), ("Exclusion Criteria:", exclusion)):
        lines.append(heading)
        for number, text in enumerate(texts, start=1):
            item = marker.format(number) + text
            lines.append(
                textwrap.fill(item, width, subsequent_indent="   ", break_on_hyphens=False)
            )
    assert split_with_signs(newline.join(lines)) == add_inclusion_signs(*inclusion) + [
        f"- {text}" for text in exclusion
    ]


@settings(deterministic, max_examples=500)
@given(
    st.lists(
        st.tuples(st.lists(FRAGMENTS, min_size=1, max_size=3), st.sampled_from("wW")), max_size=25
    )
)
def test_split_criteria_preserves_words_and_order(pieces):
    block = "".join(
        f"{''.join(fragments)} {initial}ord{number}x"
        for number, (fragments, initial) in enumerate(pieces)
    )
    numbers = re.findall(r"ord(\d+)x", " ".join(text for _, text in split_criteria(block)))
    # A label is repeated on each of its items, so only first appearances count.
    assert [int(number) for number in dict.fromkeys(numbers)] == list(range(len(pieces)))


@deterministic
@given(st.lists(st.one_of(FRAGMENTS, st.text(max_size=5))).map("".join))
def test_split_criteria_is_empty_only_for_blank_block(block):
    criteria = split_criteria(block)
    assert bool(criteria) == bool(block.strip())
    assert all(text and text == text.strip() and "\n" not in text for _, text in criteria)


@pytest.mark.parametrize(
    "unit", [" ", "~", "1", "-", "**", "(", "1. ", "a:\n", "Age: ", "inclusion criteria "]
)
@pytest.mark.parametrize("prefix", ["", "PATIENT CHARACTERISTICS: "])
def test_split_criteria_keeps_end_of_long_degenerate_block(prefix, unit):
    block = prefix + unit * (100_000 // len(unit)) + " Prior tamoxifen"
    assert split_criteria(block)[-1].text.endswith("Prior tamoxifen")


@pytest.mark.skipif(not REGISTRY.exists(), reason="the registry sample is not in this checkout")
def test_split_criteria_is_non_empty_for_every_registry_study():
    with gzip.open(REGISTRY, "rt", encoding="utf-8") as rows:
        protocols = (json.loads(row)["protocolSection"] for row in rows)
        blocks = [protocol["eligibilityModule"]["eligibilityCriteria"] for protocol in protocols]
    assert all(map(split_criteria, blocks))
