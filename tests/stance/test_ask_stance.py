import json
from pathlib import Path

import pytest
from support import SHARED_DATA, needs_real_data

from beacon.criteria import Criterion, split_criteria
from beacon.stance import Topic
from beacon.vocabulary import load_vocabulary
from benchmarks.ask_accuracy import collect_hiv_answers, compute_f2_scores

DIRECTORY = Path(__file__).parent
VOCABULARY = load_vocabulary()
SECTIONS = {"i": "inclusion", "e": "exclusion", "u": "unknown"}
LINES = [
    line for line in (DIRECTORY / "stances.txt").read_text("utf-8").splitlines() if line[0] != "#"
]


@pytest.mark.parametrize("case", json.loads((DIRECTORY / "topics.json").read_text()))
def test_topic_answers_for_criteria_block(case):
    verdict = Topic(case["topic"], VOCABULARY).answer(split_criteria(case["criteria"]))
    assert verdict.answer == case["answer"]


@pytest.mark.parametrize("line", LINES)
def test_topic_answers_for_listed_criteria(line):
    topic, answer, texts = line.split(" | ")
    criteria = [Criterion(SECTIONS[text[0]], text[3:]) for text in texts.split(" // ")]
    assert Topic(topic, VOCABULARY).answer(criteria).answer == answer, line


def test_shipped_topic_is_excluded_by_its_own_name():
    names = [entry.name for entry in VOCABULARY.entries.values() if entry.is_topic]
    answers = {n: Topic(n, VOCABULARY).answer([Criterion("exclusion", n)]).answer for n in names}
    assert len(names) >= 40
    assert answers == dict.fromkeys(names, "excluded")


@pytest.mark.parametrize(
    "unit", ["HIV ", "HIV, ", "(HIV ", "no HIV: ", "hepatitis B or ", "İ§ HIV. "]
)
def test_topic_returns_exact_spans_for_repeated_word(unit):
    text = unit * 300 + "HIV"
    (evidence,) = Topic("HIV", VOCABULARY).answer([Criterion("exclusion", text)]).evidence
    matches = [text[start:end] for start, end in evidence.spans]
    # Adjacent occurrences merge into one span.
    assert " ".join(matches).split(" ") == ["HIV"] * text.count("HIV")


@needs_real_data
def test_hiv_f2_is_at_least_that_of_published_svm():
    labels, rule_answers, svm_answers = collect_hiv_answers(SHARED_DATA)
    for rule_score, svm_score in zip(
        compute_f2_scores(labels, rule_answers), compute_f2_scores(labels, svm_answers), strict=True
    ):
        assert rule_score >= svm_score
