"""Questions that are trained with few labels, a negated name, or labels without a section."""

import io
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from reviewing import BIOPSIES, isolated_cache, trials  # noqa: F401
from support import ROOT

import beacon
from beacon.criteria import Criterion
from beacon.review import Review, get_question_path, store
from beacon.review.exchange import build_label_table, find_conflicts
from beacon.review.server import views
from beacon.review.topic import TrainedTopic

TRIALS = trials()
EXPECTED_ANSWERS = ["not_mentioned", "required"] * 6
POSITIVES = [("inclusion", text, "yes") for text in BIOPSIES[:4]]
NEGATIVES = [("exclusion", "Known gout", "no"), ("exclusion", "Severe asthma", "no")]


@pytest.fixture(autouse=True)
def _write_trials(workspace, monkeypatch):
    monkeypatch.chdir(workspace.directory)
    TRIALS.to_csv("trials.csv", index=False)


def import_labels(workspace, rows, *options, name="biopsy"):
    table = pd.DataFrame(rows, columns=["section", "text", "label"])
    table.dropna(axis=1).to_csv("labels.csv", index=False)
    return workspace.run_cli("review", "--question", name, "--import-labels=labels.csv", *options)


def ask_answers(workspace, name="biopsy"):
    result = workspace.run_cli("ask", "trials.csv", "--topic", name)
    assert str(get_question_path(name)) in result.stderr
    return pd.read_csv(io.StringIO(result.stdout))["answer"].tolist()


def open_review(criteria=TRIALS):
    return Review(criteria, "biopsy", path=get_question_path("biopsy"), encoder=None)


@pytest.mark.parametrize("negatives", [NEGATIVES, []])
def test_few_imported_labels_do_not_make_every_trial_positive(workspace, negatives):
    import_labels(workspace, POSITIVES + negatives)
    assert ask_answers(workspace) == EXPECTED_ANSWERS


def test_review_of_one_trial_does_not_make_every_trial_positive(workspace):
    rows = [*POSITIVES[:2], *NEGATIVES]
    with open_review(pd.DataFrame(rows, columns=["section", "text", "label"])) as review:
        review.label(range(4), [True, True, False, False])
    assert ask_answers(workspace) == EXPECTED_ANSWERS


def test_review_of_a_small_pool_does_not_predict_positive_for_unrelated_statements(workspace):
    import_labels(workspace, POSITIVES + NEGATIVES)
    texts = ["Willing to undergo a hearing test", BIOPSIES[4]]
    with open_review(pd.DataFrame({"section": "inclusion", "text": texts})) as review:
        assert (review.scores() >= 0.5).tolist() == [False, True]


def test_import_stores_about_and_encoder(workspace, tiny_encoder):
    import_labels(workspace, POSITIVES, "--about=tissue", f"--encoder={tiny_encoder}")
    with closing(store.ReviewStore(get_question_path("biopsy"))) as saved:
        assert saved.read_settings() == {"about": "tissue", "encoder": str(tiny_encoder)}


@pytest.mark.parametrize(
    ("name", "expected", "inclusion", "exclusion"),
    [
        ("no prior chemotherapy", "required", "No previous chemotherapy", "Prior chemotherapy"),
        ("chemotherapy-naive", "required", "No prior chemotherapy", "Prior cytotoxic drugs"),
        ("not pregnant", "required", "Negative pregnancy test", "Pregnant women"),
        ("no insurance", "excluded", "Has insurance", "No insurance"),
        ("non-smokers", "required", "Non-smoker", "Current smokers"),
        ("non-English speakers", "excluded", "Speaks English", "Unable to speak English"),
        ("non-English speakers", "excluded", "Reads English", "Patients who don't read English"),
        ("without diabetes", "required", "No history of diabetes", "Diabetes mellitus"),
        ("unable to consent", "excluded", "Able to consent", "Unable to give consent"),
        ("cannot swallow", "excluded", "Able to swallow tablets", "Dysphagia"),
        ("prisoners never allowed", "excluded", "Not in prison", "Prisoners"),
        ("prisoners aren't allowed", "excluded", "Not in prison", "Prisoners"),
        ("no prisoners allowed", "excluded", "Not in prison", "Prisoners"),
        ("must not smoke", "excluded", "Never smoked", "Smokers"),
        ("biopsy not required", "allowed", "Biopsy is optional", "Tissue need not be given"),
        ("requires no prior surgery", "required", "No prior surgery", "Any earlier operation"),
        ("non-invasive ventilation", "excluded", "No non-invasive ventilation", "Use of NIV"),
    ],
)
def test_negated_name_does_not_invert_the_answer(workspace, name, expected, inclusion, exclusion):
    criteria = [Criterion("inclusion", inclusion), Criterion("exclusion", exclusion)]
    import_labels(workspace, [(*each, "yes") for each in criteria] + NEGATIVES, name=name)
    topic = TrainedTopic(get_question_path(name), name)
    assert [topic.answer([each]).answer for each in criteria] == [expected] * 2


def test_imported_labels_without_a_section_apply_to_every_section(workspace):
    rows = [(None, text, "yes") for text in BIOPSIES[:4]] + [(None, BIOPSIES[5], "no")]
    import_labels(workspace, rows)
    assert ask_answers(workspace) == [*EXPECTED_ANSWERS[:-1], "not_mentioned"]
    with open_review() as review:
        assert (len(review.answered), review.get_stopping_test().found) == (5, 4)
        assert [row["section"] for row in views.list_answers(review)] == ["inclusion"] * 5
        assert build_label_table(review.store)["section"].tolist() == ["unknown"] * 5


def test_imported_label_without_a_section_conflicts_with_an_answer(workspace):
    with open_review() as review:
        review.label([0], [False])
        message = import_labels(workspace, [(None, TRIALS["text"][0], "yes")]).stderr
        assert "1 in conflict" in message and "You say no, labels.csv says yes" in message
        assert review.scores()[0] == 0
        review.label([0], [False])
        assert not find_conflicts(review.entries)


def test_answers_in_a_pool_without_sections_apply_to_trials_with_sections(workspace):
    with open_review(TRIALS[["text"]]) as review:
        positions = TRIALS.index[TRIALS["text"].isin(BIOPSIES)]
        review.label(positions, [True] * 5 + [False])
    assert ask_answers(workspace) == [*EXPECTED_ANSWERS[:-1], "not_mentioned"]


def test_python_ask_takes_the_name_of_a_format_1_question(workspace):
    get_question_path("q1").parent.mkdir()
    shutil.copy(ROOT / "tests/fixtures/review_format_1.sqlite", get_question_path("q1"))
    assert beacon.ask(TRIALS, "q1")["answer"].tolist() == EXPECTED_ANSWERS


def test_locked_store_names_the_lock_as_the_cause(monkeypatch):
    monkeypatch.setattr(store, "LOCK_TIMEOUT_SECONDS", 0)
    with open_review() as review, closing(sqlite3.connect(review.store.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(beacon.BeaconError, match="Another program"):
            review.label([0], [True])
