import io
import pickle
import socket

import pandas as pd
import pytest
from reviewing import BIOPSIES, isolated_cache, trials  # noqa: F401

from beacon.criteria import Criterion
from beacon.review import Review, get_question_path, inputs, load_trained_topic
from beacon.review.exchange import find_conflicts
from beacon.review.pool import Statement
from beacon.review.topic import TrainedTopic

TRIALS = trials()
QUESTION = ("--question", "biopsy")


def train_question(directory, positives, negatives, name="biopsy", encoder=None, criteria=TRIALS):
    review = Review(criteria, name, path=directory / get_question_path(name), encoder=encoder)
    for texts, answer in ((positives, True), (negatives, False)):
        positions = criteria.index[criteria["text"].isin(texts)]
        review.label(positions, [answer] * len(positions))
    return review


def read_table(path):
    return pd.read_csv(path, keep_default_na=False)


def test_result_tables_distinguish_labels_from_predictions(workspace):
    TRIALS.assign(score="mine").to_csv(workspace.directory / "trials.csv", index=False)
    first_trial = TRIALS["text"][TRIALS["trial_id"] == "NCT00000000"]
    train_question(workspace.directory, BIOPSIES[:4], first_trial)
    result = workspace.run_cli("review", "trials.csv", *QUESTION, "--format=csv", "--trials=t.csv")
    statements = read_table(io.StringIO(result.stdout))
    assert len(statements) == len(TRIALS) and set(statements["input_score"]) == {"mine"}
    positives = statements[statements["answer"] == "yes"]
    assert list(positives.index) == list(range(6)) and set(positives["text"]) == set(BIOPSIES)
    assert positives["answered_by"].tolist() == ["person"] * 4 + ["model"] * 2
    assert ((statements["score"] == "") == (statements["answered_by"] == "person")).all()

    rows = (
        read_table(workspace.directory / "t.csv")
        .loc[:, "answer":"guessed_evidence"]
        .values.tolist()
    )
    assert len(rows) == 12
    assert rows[:3] == [
        ["no", "person", "", ""],
        ["yes", "person", f"inclusion: {BIOPSIES[0]}", ""],
        ["no", "model", "", ""],
    ]
    assert rows[11] == ["yes", "model", "", f"inclusion: {BIOPSIES[5]}"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_labels_round_trip_through_export_and_import(workspace, suffix):
    special_texts = ["=1+1", "1. Age &amp;lt; 18", 'a "b",\nc', "年龄≥18岁", "NA", "-"]
    criteria = pd.DataFrame({"text": special_texts, "section": ["inclusion", ""] * 3})
    review = train_question(
        workspace.directory, special_texts[:3], special_texts[3:], criteria=criteria
    )
    workspace.run_cli("review", *QUESTION, "--export-labels", f"labels.{suffix}")
    workspace.run_cli("review", "--question=theirs", "--import-labels", f"labels.{suffix}")
    imported = Review(
        criteria, path=workspace.directory / get_question_path("theirs"), encoder=None
    )
    assert imported.scores().tolist() == review.scores().tolist() == [1, 1, 1, 0, 0, 0]


def test_import_reports_conflict_without_overwriting(workspace):
    train_question(workspace.directory, BIOPSIES[:3], [], name="theirs")
    workspace.run_cli("review", "--question=theirs", "--export-labels=ann.csv")
    assert list(read_table(workspace.directory / "ann.csv")) == [*TRIALS, "label"]
    review = train_question(workspace.directory, BIOPSIES[:1], BIOPSIES[1:2])
    stderr = workspace.run_cli("review", *QUESTION, "--import-labels=ann.csv").stderr
    assert "1 known already, 1 in conflict, 1 new" in stderr
    assert f"You say no, ann.csv says yes: inclusion: '{BIOPSIES[1]}'" in stderr
    assert review.scores()[TRIALS["text"].isin(BIOPSIES[:3])].tolist() == [1, 0, 1]

    review.record_answers([Statement("inclusion", BIOPSIES[1])], ["no"])
    stderr = workspace.run_cli("review", *QUESTION, "--import-labels=ann.csv").stderr
    assert "3 known already" in stderr and not find_conflicts(review.entries)


def test_import_rejects_predictions_and_invalid_labels(workspace):
    TRIALS.assign(label="yes").to_csv(workspace.directory / "trials.csv", index=False)
    review = train_question(workspace.directory, BIOPSIES[:1], [])
    workspace.run_cli("review", "trials.csv", *QUESTION, "-o", "all.csv")
    assert "not a table of labels" in workspace.run_failing(
        "review", *QUESTION, "--import-labels=all.csv"
    )
    (workspace.directory / "odd.csv").write_text("text,label\nFirst one,yes\nSecond one,maybe\n")
    assert "'maybe'" in workspace.run_failing("review", *QUESTION, "--import-labels=odd.csv")
    assert len(review.entries) == 1


def test_command_rejects_invalid_options_before_writing(workspace):
    TRIALS.to_csv(workspace.directory / "trials.csv", index=False)
    assert "Give the FILE" in workspace.run_failing("review", *QUESTION)
    assert "missing.csv" in workspace.run_failing("review", "missing.csv", *QUESTION)
    assert "missing.csv" in workspace.run_failing(
        "review", *QUESTION, "--import-labels=missing.csv"
    )
    assert "Review the question first" in workspace.run_failing(
        "review", "trials.csv", *QUESTION, "-ox.csv"
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert "Choose another" in workspace.run_failing(
            "review", "trials.csv", *QUESTION, "--port", port
        )
    assert not (workspace.directory / "questions").exists()
    train_question(workspace.directory, BIOPSIES[:1], [])
    assert "also an input" in workspace.run_failing(
        "review", "trials.csv", *QUESTION, "--trials=trials.csv"
    )
    assert "of its own" in workspace.run_failing(
        "review", "trials.csv", *QUESTION, "--trials=x.csv", "-ox.csv"
    )


def test_load_criteria_uses_cache_until_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MIN_CACHED_BYTES", 0)
    file = tmp_path / "trials.txt"

    def load_texts(content, read):
        file.write_text(content)
        return inputs.load_criteria([str(file)], {}, lambda: [{"text": read}])["text"].tolist()

    assert load_texts("a", "first") == load_texts("a", "not read") == ["first"]
    assert load_texts("b", "second") == ["second"]


@pytest.mark.parametrize("has_encoder", [False, True])
def test_trained_topic_answers_for_new_trials(tmp_path, has_encoder, tiny_encoder):
    encoder = tiny_encoder if has_encoder else None
    review = train_question(tmp_path, BIOPSIES[:5], [BIOPSIES[5], "Known gout"], encoder=encoder)
    topic = pickle.loads(pickle.dumps(TrainedTopic(review.store.path)))  # as in a worker process
    unrelated, new = (
        Criterion("exclusion", "Severe migraine"),
        "Willing to have a fresh tumor biopsy",
    )
    verdict = topic.answer([unrelated, Criterion("inclusion", new)])
    assert verdict.answer == "required" and [each.text for each in verdict.evidence] == [new]
    assert topic.answer([unrelated]).answer == "not_mentioned"
    assert topic.answer([Criterion("inclusion", BIOPSIES[5])]).answer == "not_mentioned"


@pytest.mark.parametrize("name", ["requires English", "language"])
def test_trained_topic_treats_excluded_absence_as_required(tmp_path, name):
    rows = [("inclusion", "Speaks English"), ("exclusion", "Unable to speak English")]
    criteria = pd.concat(
        [TRIALS, pd.DataFrame(rows, columns=["section", "text"])], ignore_index=True
    )
    review = train_question(tmp_path, [text for _, text in rows], [], name, criteria=criteria)
    topic = TrainedTopic(review.store.path, name)
    assert [topic.answer([Criterion(*row)]).answer for row in rows] == ["required"] * 2


def test_load_trained_topic_requires_positive_label(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_trained_topic("biopsy") is None and load_trained_topic("long " * 20) is None
    train_question(tmp_path, [], ["Known gout"])
    assert load_trained_topic("biopsy") is None
    train_question(tmp_path, BIOPSIES[:4], [])
    TRIALS.to_csv("trials.csv", index=False)
    result = workspace.run_cli("ask", "trials.csv", "--topic=Biopsy")
    assert str(get_question_path("biopsy")) in result.stderr
    answers = read_table(io.StringIO(result.stdout))
    assert answers["answer"].tolist() == ["not_mentioned", "required"] * 6
    assert set(answers["topic"]) == {"Biopsy"}
