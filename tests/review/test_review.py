import math
import shutil
import sqlite3
import time
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from reviewing import BIOPSIES, isolated_cache, trials  # noqa: F401
from support import ROOT

from beacon.errors import BeaconError
from beacon.review import Review, get_question_path, learner, ranking
from beacon.review.encoder import ReviewEncoder
from beacon.review.exchange import build_label_table, find_conflicts
from beacon.review.features import LEXICAL_WIDTH, Features, LinearModel
from beacon.review.pool import Pool, Statement
from beacon.review.stopping import StoppingTest
from beacon.review.store import ReviewStore
from benchmarks.review_learning import stops_too_early

TRIALS = trials()
TRUTH = TRIALS["text"].isin(BIOPSIES).to_numpy()
FIRST_POSITIVE = int(TRUTH.argmax())


def create_review(criteria=TRIALS, about=None, **options):
    return Review(criteria, about, **{"encoder": None} | options)


def simulate_review(review, count, batch=1):
    order = []
    while len(order) < count and (positions := review.next(batch)):
        review.label(positions, TRUTH[positions])
        order += positions
    return order


@pytest.mark.parametrize("has_encoder", [False, True])
def test_next_finds_remaining_positives_after_one_label(has_encoder, tiny_encoder):
    review = create_review(encoder=tiny_encoder if has_encoder else None)
    review.label([FIRST_POSITIVE, 0], [True, False])
    assert TRUTH[simulate_review(review, 7)].sum() == len(BIOPSIES) - 1


def test_next_uses_about_synonyms_before_any_label():
    criteria = pd.concat([TRIALS, pd.DataFrame({"text": ["Known NSCLC"]})], ignore_index=True)
    assert create_review(criteria, "lung cancer").next(1) == [len(TRIALS)]
    assert TRUTH[create_review(about="needs a fresh biopsy").next(3)].all()


def test_about_examples_favour_no_section():
    unrelated = pd.DataFrame({"text": ["Subprotocol A", "Visit our website"], "section": "unknown"})
    criteria = pd.concat([TRIALS, unrelated], ignore_index=True)
    assert max(create_review(criteria, "needs a fresh biopsy").next(5)) < len(TRIALS)


def test_next_order_depends_on_seed_without_about():
    assert (
        create_review(seed=1).next(9)
        == create_review(seed=1).next(9)
        != create_review(seed=2).next(9)
    )


def test_label_applies_to_identical_statements():
    texts = ["Age ≥ 18", "Age  >= 18", "Age ≥ 18", "Pregnancy"]
    sections = ["inclusion", "Inclusion", "exclusion", None]
    review = create_review(pd.DataFrame({"text": texts, "section": sections}, index=[7, 7, 3, 1]))
    assert sorted(review.next(10)) == [0, 2, 3]
    review.label([1], [True])
    assert sorted(review.next(10)) == [2, 3]
    assert review.scores()[:2].tolist() == [1, 1] and review.scores()[2] < 1


def test_learner_uses_section_feature():
    rows = [(s, f"{text} cohort {n}") for n in "abcdef" for s in ("inclusion", "exclusion")
            for text in ("HIV infection", "Asthma")]  # fmt: skip
    criteria = pd.DataFrame(rows, columns=["section", "text"])
    truth = criteria["text"].str.contains("HIV") & (criteria["section"] == "exclusion")
    review = create_review(criteria)
    review.label(range(8), truth[:8])
    assert truth[review.next(4)].all()


def test_learner_uses_chinese_characters():
    review = create_review(
        pd.DataFrame({"text": ["妊娠或哺乳期妇女", "年龄大于18岁", "严重肝病", "哺乳期女性"]})
    )
    review.label([0, 1], [True, False])
    assert review.next(1) == [3]


@pytest.mark.parametrize("texts", [["only"], ["", None, "?!"], ["a", "b"]])
def test_review_completes_with_degenerate_pool(texts, tiny_encoder):
    review = create_review(pd.DataFrame({"text": texts}), "biopsy", encoder=tiny_encoder)
    while positions := review.next(1):
        review.label(positions, [True])
    assert review.can_stop(1.0) and (review.scores() == 1).all()


def test_compute_margins_equals_materialized_features(tiny_encoder):
    statements = Pool(TRIALS).statements
    encoder = ReviewEncoder(str(tiny_encoder))
    features = Features.from_statements(statements, [True] * len(statements), encoder)
    random = np.random.default_rng(0)
    model = LinearModel(random.normal(size=LEXICAL_WIDTH), random.normal(size=encoder.width), 0.3)
    rows = features.select_rows(range(len(statements)))
    expected = rows.lexical @ model.lexical + rows.dense @ model.dense + 0.3
    assert features.compute_margins(model) == pytest.approx(expected, abs=1e-4)
    # A statement has the same features in any pool, so that old labels remain usable.
    single = Features.from_statements(statements[5:6], [True], encoder)
    assert single.compute_margins(model) == pytest.approx(expected[5:6], abs=1e-4)


def test_ranker_shortlists_and_caches_large_pool(
    tiny_encoder,
    tmp_path,
    monkeypatch,
    isolated_cache,  # noqa: F811
):
    for name, value in {
        "MAX_SMALL_POOL_SIZE": 10,
        "SHORTLIST_SIZE": 8,
        "MIN_CACHED_POOL_SIZE": 10,
    }.items():
        monkeypatch.setattr(ranking, name, value)
    options = {"encoder": tiny_encoder, "path": tmp_path / "q.sqlite", "about": "biopsy"}
    first = create_review(**options)
    assert TRUTH[simulate_review(first, 4)].all()
    (stored,) = isolated_cache.rglob("*.features")
    built = stored.stat().st_ino
    expected = create_review(**options).scores()
    assert stored.stat().st_ino == built
    stored.write_bytes(b"damaged")
    assert create_review(**options).scores() == pytest.approx(expected)


def test_background_encoder_matches_blocking_scores(tiny_encoder):
    with create_review(encoder=tiny_encoder, wait=False) as review:
        review.label([FIRST_POSITIVE, 0], [True, False])
        static_scores = review.scores()
        context, deadline = review._learner.context, time.monotonic() + 120
        while not all(text in context for text in TRIALS["text"]):
            assert not context._is_stopped, "the encoder's subprocess failed"
            assert time.monotonic() < deadline
            time.sleep(0.05)
        review.label([0], [False])
        blocking = create_review(encoder=tiny_encoder)
        blocking.label([FIRST_POSITIVE, 0], [True, False])
        assert review.scores() == pytest.approx(blocking.scores(), abs=1e-3)
        assert review.scores() != pytest.approx(static_scores, abs=1e-3)


def test_subsample_labels_keeps_recent_labels_and_class_weights():
    answers = {Statement("unknown", str(n)): n % 10 == 0 for n in range(3000)}
    counts = learner._subsample_labels(answers)
    assert len(counts) == 300 + learner.RECENT_LABEL_COUNT + learner.MAX_OLDER_LABELS
    assert sum(count for key, count in counts.items() if not answers[key]) == pytest.approx(2700)
    assert counts[Statement("unknown", "2999")] == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Review(["a list"]), "`text` column"),
        (lambda: Review(TRIALS[:0]), "no rows"),
        (lambda: create_review(about="x" * 400), "at most 300"),
        (lambda: create_review(encoder=ROOT / "docs"), "cannot use the encoder"),
        (lambda: create_review().next(-1), "non-negative integer"),
        (lambda: create_review().label([-1], [True]), "not a position"),
        (lambda: create_review().label(TRUTH, TRUTH), "not a position"),
        (lambda: create_review().label([0, 1], [True]), "not 1 for 2"),
        (lambda: create_review().label([0], ["no"]), "True or False"),
        (lambda: create_review().label([0], [np.nan]), "True or False"),
        (lambda: create_review().can_stop(90), "such as 0.9"),
        (lambda: get_question_path(" "), "1 to 60"),
    ],
)
def test_review_rejects_invalid_arguments(call, message):
    with pytest.raises(BeaconError, match=message):
        call()


def test_stopping_test_matches_closed_form():
    # Nine found, so recall is below 0.9 only if two more exist. 100 were unread after the ninth.
    def compute_p_value(negatives):
        return math.comb(98, negatives) / math.comb(100, negatives)

    needed = next(
        negatives for negatives in range(100) if compute_p_value(negatives) < 0.05 * 3 / (2 + 6)
    )
    after = [StoppingTest(np.arange(9 + n) < 9, 9, 0, 100 - n) for n in (0, needed - 1, needed)]
    assert [test.supports_recall(0.9) for test in after] == [False, False, True]
    assert after[0].count_required_negatives(0.9) == needed
    assert after[1].compute_recall_bound() < 0.9 <= after[2].compute_recall_bound()
    assert after[2]._replace(skipped=2).count_required_negatives(0.9) is None


def test_stopping_test_bounds_error_rate_with_random_ranking():
    random = np.random.default_rng(0)
    assert sum(stops_too_early(random.permutation(600) < 60, 0.7) for _ in range(100)) <= 5


def test_can_stop_counts_only_draws_from_current_pool(tmp_path):
    user_selected = create_review()
    negatives = np.flatnonzero(~TRUTH)[:55]
    user_selected.label([FIRST_POSITIVE, *negatives], [True] + [False] * len(negatives))
    assert not user_selected.can_stop(0.5)

    review = create_review(about="biopsy", path=tmp_path / "q.sqlite")
    simulate_review(review, 45, batch=3)
    assert review.can_stop(0.5) and not review.can_stop(1.0)
    assert create_review(path=tmp_path / "q.sqlite").can_stop(0.5)
    refreshed = pd.concat([TRIALS, pd.DataFrame({"text": ["One more biopsy"]})])
    assert not create_review(refreshed, path=tmp_path / "q.sqlite").can_stop(0.5)


def test_labels_persist_when_pool_changes(tmp_path):
    path = tmp_path / "q.sqlite"
    create_review(about="tissue", path=path).label([FIRST_POSITIVE, 0], [True, False])
    refreshed = TRIALS.drop(FIRST_POSITIVE)[::-1].assign(trial_id="other")
    review = create_review(refreshed, path=path)
    assert review.about.text == "tissue"
    assert (review.scores()[refreshed["text"] == "Aged 18 or older"] == 0).all()
    assert refreshed["text"].iloc[review.next(2)].isin(BIOPSIES).all()  # trained on the old label


def test_store_shares_answers_and_undo_between_connections(tmp_path):
    one, other = (create_review(about="biopsy", path=tmp_path / "q.sqlite") for _ in range(2))
    (position,) = one.next(1)
    statement = one.pool.statements[one.pool.statement_indices[position]]
    first = one.record_answers([statement], ["yes"])
    assert position not in other.next(100)
    second = other.record_answers([statement], ["no"])
    assert one.scores()[position] == 0
    assert other.undo_entry(second) is None and one.scores()[position] == 1
    assert one.undo_entry(first) == position and other.next(1) == [position]


def test_skip_removes_statement_and_counts_as_missed():
    review = create_review(about="biopsy")
    skipped = Statement("inclusion", BIOPSIES[0])
    review.record_answers([skipped], ["skip"])
    assert FIRST_POSITIVE not in simulate_review(review, 100, batch=20)
    assert review.can_stop(0.8) and not review.can_stop(0.9)


def test_store_rejects_foreign_or_newer_file_unmodified(tmp_path):
    text, foreign, newer = (tmp_path / name for name in "abc")
    text.write_text("no database, " * 100)
    ReviewStore(newer).close()
    for path, command in ((foreign, "CREATE TABLE mine (x)"), (newer, "PRAGMA user_version = 2")):
        with closing(sqlite3.connect(path)) as database:
            database.execute(command)
    for path, message in ((text, "Cannot use"), (foreign, "not a review"), (newer, "Upgrade")):
        before = path.read_bytes()
        with pytest.raises(BeaconError, match=message):
            create_review(path=path)
        assert path.read_bytes() == before


def test_store_opens_format_1(tmp_path):
    path = shutil.copy(ROOT / "tests/fixtures/review_format_1.sqlite", tmp_path)
    review = create_review(path=path)
    assert review.about.text == "fresh biopsy"
    assert build_label_table(review.store)["label"].value_counts().to_dict() == {"yes": 6, "no": 3}
    assert list(find_conflicts(review.entries)) == [Statement("inclusion", BIOPSIES[0])]
    assert (review.get_stopping_test().skipped, len(review.get_stopping_test().draws)) == (1, 9)


def test_get_question_path_escapes_unsafe_characters():
    assert get_question_path("../A  b").as_posix() == "questions/%2e.%2fa b.sqlite"
    assert get_question_path("HER2+") != get_question_path("HER2-")
