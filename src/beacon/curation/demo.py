"""Small synthetic corpora, so that the pipelines run without any data."""

import json
import random
import re
import textwrap
from importlib.resources import files
from typing import Any

type Json = dict[str, Any]

_SEED = 2008
_TRIALS_PER_GROUP = {"breast_cancer": 46, "other_cancer": 45, "other": 39}
_YEARS = (2008, 2024)
_CRITERIA_PER_SECTION = (3, 5)
# Phrases that occur under both headings prevent a perfect score.
_AMBIGUOUS_RATE = 0.3
_SECOND_CONDITION_RATE = 0.3
_LAYOUT_WEIGHTS = {"markdown": 8, "numbered": 4, "wrapped": 4, "tildes": 2, "no_headings": 1}
_SLOT = re.compile(r"\{(\w+)\}")


def generate_demo_studies() -> list[Json]:
    """Return synthetic study records in the registry's API v2 format, equal on every call."""
    phrases = json.loads(files(__package__).joinpath("demo_phrases.json").read_text("utf-8"))
    rng = random.Random(_SEED)
    groups = [group for group, count in _TRIALS_PER_GROUP.items() for _ in range(count)]
    rng.shuffle(groups)
    return [_generate_study(number, name, phrases, rng) for number, name in enumerate(groups, 1)]


def _generate_study(number: int, name: str, phrases: Json, rng: random.Random) -> Json:
    group = phrases["groups"][name]
    condition, disease = rng.choice(list(group["conditions"].items()))
    conditions = [condition]
    if rng.random() < _SECOND_CONDITION_RATE:
        conditions.insert(rng.randrange(2), rng.choice(phrases["second_conditions"]))
    slots = {**phrases["slots"], **group["slots"], "disease": [disease]}
    inclusion, exclusion = (
        [_fill_slots(template, slots, rng) for template in templates]
        for templates in _draw_templates([phrases["pools"][pool] for pool in group["pools"]], rng)
    )
    date = f"{rng.randint(*_YEARS)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    return {
        "protocolSection": {
            "identificationModule": {
                "nctId": f"DEMO{number:04}",
                "briefTitle": _fill_slots(rng.choice(phrases["titles"]), slots, rng),
            },
            "statusModule": {"studyFirstPostDateStruct": {"date": date}},
            "conditionsModule": {"conditions": conditions},
            "eligibilityModule": {"eligibilityCriteria": _format_block(inclusion, exclusion, rng)},
        }
    }


def _draw_templates(pools: list[dict[str, list[str]]], rng: random.Random) -> list[list[str]]:
    """Draw a trial's inclusion and exclusion templates without replacement."""
    unused = {key: [template for pool in pools for template in pool[key]] for key in pools[0]}
    for templates in unused.values():
        rng.shuffle(templates)
    return [
        [
            unused["either" if rng.random() < _AMBIGUOUS_RATE else section].pop()
            for _ in range(rng.randint(*_CRITERIA_PER_SECTION))
        ]
        for section in ("inclusion", "exclusion")
    ]


def _fill_slots(template: str, slots: dict[str, list[str]], rng: random.Random) -> str:
    text = _SLOT.sub(lambda slot: rng.choice(slots[slot[1]]), template)
    return text[0].upper() + text[1:]


def _format_block(inclusion: list[str], exclusion: list[str], rng: random.Random) -> str:
    (layout,) = rng.choices(list(_LAYOUT_WEIGHTS), list(_LAYOUT_WEIGHTS.values()))
    if layout == "no_headings":
        return "\n\n".join(inclusion + exclusion)
    lines = []
    for section, criteria in (("Inclusion", inclusion), ("Exclusion", exclusion)):
        lines.append(f"Key {section} Criteria:" if layout == "numbered" else f"{section} Criteria:")
        lines += [_format_list_item(layout, *item) for item in enumerate(criteria, start=1)]
    if layout == "wrapped":
        return textwrap.indent("\n\n".join(lines), " " * 8)
    return ("~" if layout == "tildes" else "\n").join(lines)


def _format_list_item(layout: str, number: int, text: str) -> str:
    if layout == "markdown":
        return "* " + re.sub(r"[<>]", r"\\\g<0>", text)
    if layout == "numbered":
        return f"{number}. {text}"
    if layout == "wrapped":
        return textwrap.fill(
            text, 64, initial_indent="  -  ", subsequent_indent=" " * 5, break_on_hyphens=False
        )
    return text


def generate_demo_categories() -> list[dict[str, str]]:
    """Return synthetic English rows: each category's templates filled with all its subjects."""
    phrases = json.loads(files(__package__).joinpath("demo_categories.json").read_bytes())
    return [
        {"id": "", "part": "", "text": template.format(subject), "category": category}
        for category, (templates, subjects) in phrases.items()
        for template in templates
        for subject in subjects
    ]
