import json
import shutil
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from support import ROOT

import beacon
from beacon.config.parameters import Ngrams
from beacon.curation.corpus import label_statements
from beacon.curation.demo import generate_demo_studies
from beacon.curation.every_disease import build_every_disease_rows
from beacon.curation.preparation import Preparation
from beacon.inference import acceleration
from beacon.inference.acceleration import add_cascade
from beacon.inference.cascade import fit_stages, run_stages
from beacon.inference.choice import choose_for_eligibility
from beacon.inference.combiners import Combiner
from beacon.inference.record import ModelRecord
from beacon.members.interface import Member, TrainingInputs, compute_log_odds, expand_binary_logits
from beacon.members.network import NetworkMember
from beacon.members.ngrams import MARGIN_SCALE, NgramMember
from beacon.stats.calibration import compute_f1_at_threshold
from beacon.stats.decision import DecisionRule
from beacon.stats.recall_bound import find_recall_threshold

FIXTURE = ROOT / "tests" / "fixtures" / "format_1" / "model"
TEXTS = ["Adults", "Pregnant or breast feeding women", "No prior chemotherapy " * 40]


def fit_ngram_member(texts, labels, **settings):
    parsed = Ngrams(kind="ngrams", strength=1, **settings)
    rows = pd.DataFrame({"input": texts, "label": labels})
    weights, _ = NgramMember.fit(parsed, TrainingInputs(rows, max(labels) + 1, seed=0))
    return NgramMember.build(parsed, None, weights), weights


@pytest.mark.parametrize("seed", range(8))
def test_choose_for_eligibility_is_never_worse_than_best_member(seed):
    random = np.random.default_rng(seed)
    labels = random.random(60) < 0.4
    logits = {
        f"m{n}": expand_binary_logits(labels + random.normal(0, 0.5 + n, 60)) for n in range(3)
    }
    combiner, member_f1 = choose_for_eligibility(logits, labels)
    assert compute_f1_at_threshold(
        None, labels, compute_log_odds(combiner.combine_logits(logits))
    ) >= max(member_f1.values())


@pytest.mark.parametrize(
    ("by_date", "expected"), [(False, {"old", "new", "undated"}), (True, {"old"})]
)
def test_every_disease_rows_share_no_trial_text_or_period_with_held_out_rows(by_date, expected):
    statements = pd.DataFrame(
        [
            ("T1", "gout", "2001-01-01", "trained on"),
            ("T2", "asthma", "2010-01-01", "held out"),
            ("T2", "asthma", "2002-01-01", "of the held-out trial"),
            ("T3", "asthma", "2002-01-01", "Held out."),
            ("T4", "asthma", "2003-01-01", "old"),
            ("T5", "asthma", "2011-01-01", "new"),
            ("T6", "asthma", "", "undated"),
        ],
        columns=["trial_id", "condition", "date", "text"],
    ).assign(eligible=True)
    preparation = Preparation(
        style="registry", condition="unused", disease="gout", synonyms=[], reads="condition"
    )
    corpus = label_statements(statements[:2], preparation).assign(part=["train", "test"])
    rows = build_every_disease_rows(statements, corpus, preparation, by_date, 100, 2)
    assert set(rows["input"]) == {"trained on", *expected}


@pytest.mark.parametrize("class_thresholds", [(0, 1), (0, -3), (0, 0, 0, 0)])
def test_run_stages_passes_only_low_confidence_rows_to_second_member(class_thresholds):
    random, shape = np.random.default_rng(0), (1000, len(class_thresholds))
    logits = {"first": random.normal(0, 2, shape), "second": random.normal(0, 0.1, shape)}
    exact = logits["first"] + logits["second"]
    row_counts = {}

    def get_logits(name, rows):
        row_counts[name] = len(rows)
        return logits[name][rows]

    earlier = {name: random.normal(0, values.std(), shape) for name, values in logits.items()}
    stages = fit_stages(
        earlier, Combiner(weights=dict.fromkeys(logits, 1)), class_thresholds, 0.005
    )
    estimates = run_stages(stages, get_logits, 1000, class_thresholds)
    assert row_counts["first"] == 1000
    assert 0 < row_counts["second"] < 200
    agree = (estimates - class_thresholds).argmax(axis=1) == (exact - class_thresholds).argmax(
        axis=1
    )
    assert agree.mean() > 0.99


def test_fit_stages_omits_early_stages_with_too_few_rows():
    logits = dict.fromkeys(["first", "second"], expand_binary_logits(np.linspace(-3, 3, 100)))
    assert len(fit_stages(logits, Combiner(weights=dict.fromkeys(logits, 1)), (0, 0), 0.005)) == 1


@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_ngram_logits_match_scikit_learn_tf_idf(analyzer):
    texts = [*TEXTS, "No prior İmatinib, ECOG 0-1", "年龄>18岁 adults", "Breast feeding; 年龄"]
    member, weights = fit_ngram_member(texts, [0, 1, 2] * 2, analyzer=analyzer, longest=3)
    pattern = member.record.word_pattern if analyzer == "word" else None
    stock = TfidfVectorizer(
        analyzer=analyzer, ngram_range=(1, 3), sublinear_tf=True, min_df=2, token_pattern=pattern
    )
    inputs = [*texts, "§", "prior prior women"]
    slopes, intercepts = weights["coefficients"][:, :-1], weights["coefficients"][:, -1]
    expected = MARGIN_SCALE * (stock.fit(texts).transform(inputs) @ slopes.T + intercepts)
    np.testing.assert_allclose(member.logits(inputs), expected, atol=1e-6)


@pytest.mark.parametrize(
    "pair",
    [
        ("Age >= 18 years", "Age < 18 years"),
        ("ECOG 0-1", "ECOG 3-4"),
        ("HER2+ disease", "HER2- disease"),
        ("Hepatitis B", "Hepatitis C"),
    ],
)
def test_word_ngrams_distinguish_comparators_signs_and_single_characters(pair):
    member, _ = fit_ngram_member(pair * 4, [1, 0] * 4, analyzer="word", longest=2)
    first, second = compute_log_odds(member.logits(list(pair)))
    assert first > 1 > -1 > second


def test_quantized_logits_match_exact_logits_at_any_length(study):
    (member,) = beacon.Screener.load(
        study.get_stored_path("06*/base/m3/seed_42/model")
    ).members.values()
    quantized = member.export()
    np.testing.assert_allclose(quantized.logits(TEXTS), member.logits(TEXTS), atol=0.15)
    assert quantized.count_truncated(TEXTS) == member.count_truncated(TEXTS) == 1


def test_temporary_export_closes_session_before_deleting_weights(study, monkeypatch):
    (member,) = beacon.Screener.load(
        study.get_stored_path("06*/base/m3/seed_42/model")
    ).members.values()
    exported = member.export()
    exported.logits(TEXTS)
    session, directory, sessions_at_deletion = (
        weakref.ref(exported._session),
        exported.directory,
        [],
    )
    remove = shutil.rmtree
    monkeypatch.setattr(
        shutil, "rmtree", lambda path: (sessions_at_deletion.append(session()), remove(path))
    )
    del exported
    assert sessions_at_deletion == [None]
    assert not directory.exists()


def test_add_cascade_omits_cascade_that_loses_validation_f1(study, monkeypatch):
    screener = beacon.Screener.load(study.get_stored_path("06*/base/m3/seed_42/model"))
    rows = pd.read_parquet(study.get_stored_path("07*/base/m3/seed_42/predictions.parquet"))
    fast = add_cascade(screener, rows).record.fast
    assert fast.f1["validation"] == pytest.approx(screener.record.validation_f1)

    class RandomMember(Member):
        load = save = None

        def logits(self, texts, progress_title=None):
            return np.random.default_rng(0).normal(size=(len(texts), 2))

    monkeypatch.setattr(NetworkMember, "export", lambda *_, **__: RandomMember())
    assert add_cascade(screener, rows).record.fast is None


class LookupMember(Member):
    """Takes each input as an index into `log_odds`. Its export scores `export_error` lower."""

    load = save = None

    def __init__(self, log_odds, cost, export_error=0.0):
        self.log_odds, self.cost, self.export_error = log_odds, cost, export_error

    def logits(self, texts, progress_title=None):
        return expand_binary_logits(self.log_odds[list(map(int, texts))])

    def export(self):
        return LookupMember(self.log_odds - self.export_error, self.cost)


@pytest.mark.parametrize("recall", [0.5, 0.8])
def test_cascade_keeps_recall_lower_bound_despite_early_stage_errors(monkeypatch, recall):
    monkeypatch.setattr(acceleration, "compose_opposite_inputs", lambda *_: [])
    labels = np.arange(3000) % 2 == 0
    cheap, costly = np.where(labels, 3, -3) + np.random.default_rng(0).normal(size=(2, 3000))
    rows = pd.DataFrame({"label": labels, "logit": cheap + costly, "probability": 0.5}).assign(
        input=np.arange(3000).astype(str),
        part=np.repeat(["validation", "calibration", "test"], 1000),
    )
    positives, rule = rows.query("part == 'calibration' and label"), DecisionRule()
    changes = {
        "combiner": Combiner(weights={"cheap": 1, "costly": 1}),
        "decision": rule,
        "calibration_scores": rule.compute_probability(positives["logit"].to_numpy()).tolist(),
        "calibration_groups": list(range(len(positives))),
    }
    record = ModelRecord.read(FIXTURE).model_copy(update=changes)
    members = {"cheap": LookupMember(cheap, 0), "costly": LookupMember(costly, 1, export_error=1)}
    model = add_cascade(beacon.Screener(members, record, exact=True), rows)
    assert len(model.stages) == 2

    screener = beacon.Screener(model.members, model.record, recall=recall)
    last_stage = rule.compute_probability((cheap + costly - 1)[positives.index])
    expected = find_recall_threshold(last_stage, np.arange(len(positives)), recall)
    assert screener.threshold == pytest.approx(expected, abs=1e-12)
    flagged = screener.score_inputs(positives["input"].tolist()) >= screener.threshold
    assert flagged[last_stage > expected + 1e-12].all()
    assert flagged.mean() > recall


@pytest.mark.parametrize("recall", [0.2, 0.6])
def test_format_1_cascade_uses_exact_threshold_and_scores_with_recall(tmp_path, recall):
    (tmp_path / "trials.json").write_text(json.dumps(generate_demo_studies()))
    rows = beacon.read_criteria(tmp_path / "trials.json")
    fast, exact = (beacon.Screener.load(FIXTURE, exact, recall) for exact in (False, True))
    assert fast.threshold == exact.threshold
    estimates, expected = fast.predict_proba(rows), exact.predict_proba(rows)
    unflagged = estimates < fast.threshold
    np.testing.assert_allclose(estimates[unflagged], expected[unflagged], atol=1e-4)
    assert (expected[~unflagged] > exact.threshold - 1e-4).mean() > 0.95
    assert not np.allclose(estimates, expected, atol=1e-3)  # the clear positives stopped early


def test_cascade_scores_are_independent_of_batch_and_need_no_torch():
    script = (
        "import beacon, json, sys; score = beacon.Screener.load(sys.argv[1]).predict_proba; "
        f"texts = {TEXTS}; alone = [score([text], 'breast cancer')[0] for text in texts]; "
        "print(json.dumps([alone, list(score(texts, 'breast cancer')), sorted(sys.modules)]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, FIXTURE])
    alone, together, modules = json.loads(printed)
    assert alone == together
    assert len(set(alone)) == len(TEXTS)
    assert not {"torch", "sklearn"} & set(modules)
