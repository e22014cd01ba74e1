"""A user's own table: its labels, its trial ids, and what happens when labels are few."""

import io
import json

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import beacon
from beacon.curation.sources import read_source
from beacon.errors import BeaconError
from beacon.pipelines.data_curation.nodes import build_corpus
from beacon.vocabulary import load_vocabulary


@pytest.fixture
def read_labels(parameters, tmp_path):
    def read_table(labels, **options):
        texts = [f"Rule {n}" for n in range(len(labels))]
        pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "own.csv", index=False)
        return read_source(parameters(source={"path": str(tmp_path / "own.csv")} | options).source)

    return read_table


@pytest.fixture
def curate_table(parameters, tmp_path):
    def build_table_corpus(table, **overrides):
        table.to_csv(tmp_path / "own.csv", index=False)
        options = parameters(source={"path": str(tmp_path / "own.csv")}, **overrides)
        source = read_source(options.source)
        settings = options.disease, options.curation, options.split
        return build_corpus(source.rows, source.summary, load_vocabulary(), *settings)

    return build_table_corpus


def test_build_corpus_keeps_table_labels_unless_disease_is_named(curate_table):
    texts = [f"{'breast cancer' if n < 60 else 'asthma'} rule {n}" for n in range(400)]
    table = pd.DataFrame({"text": texts, "label": [1, 0] * 200})
    corpus, summary = curate_table(table)
    assert corpus["label"].sum() == 200
    assert summary["preparation"]["own_labels"] == ["0", "1"]
    corpus, summary = curate_table(table, disease={"name": "breast cancer"})
    assert corpus["label"].sum() == 30
    assert summary["preparation"]["own_labels"] is None


@pytest.mark.parametrize("named", [None, "eligible", "yes", True])  # YAML reads yes as True
def test_read_source_accepts_label_synonyms_and_counts_undecided_rows(read_labels, named):
    source = read_labels(["eligible", "Yes", "unsure", "no", "not eligible"], eligible_label=named)
    assert source.rows["eligible"].tolist() == [True, True, False, False]
    assert source.summary["dropped"] == {"label 'unsure', which is neither class": 1}


def test_read_source_requires_class_of_third_label(read_labels):
    labels = ["keep", "toss", "ask Monday"]
    with pytest.raises(BeaconError, match=r"source\.not_eligible_label=ask_monday\|toss"):
        read_labels(labels, eligible_label="keep")
    source = read_labels(labels, eligible_label="keep", not_eligible_label="toss")
    assert source.rows["eligible"].tolist() == [True, False]
    assert source.summary["dropped"] == {"label 'ask Monday', which is neither class": 1}
    both = read_labels(labels, eligible_label="keep|ask monday")
    assert both.rows["eligible"].tolist() == [True, False, True]


def test_read_source_inverts_classes_when_standard_negative_is_eligible(read_labels):
    rows = read_labels([0, 1, "no"], eligible_label=0).rows
    assert rows["eligible"].tolist() == [True, False, True]


def test_build_corpus_keeps_copies_in_one_split_without_trial_id(curate_table):
    named = pd.DataFrame(
        {"trial_id": f"T{n // 4}", "text": f"Rule {n}", "label": n % 2} for n in range(400)
    )
    copies = named.assign(trial_id="")
    copies.loc[200:, "text"] = copies["text"].str.replace(" ", " - ")  # the same hash
    corpus, summary = curate_table(pd.concat([copies, named]))
    assert corpus.groupby("wording")["part"].nunique().max() == 1
    assert summary["dropped"] == {"duplicate": 200}


def test_build_corpus_rejects_named_disease_without_conditions(curate_table):
    block = "Inclusion Criteria:\n- Breast cancer {0}\n- Adult {0}\nExclusion Criteria:\n- Gout {0}"
    table = pd.DataFrame({"trial_id": f"T{n}", "criteria": block.format(n)} for n in range(100))
    assert curate_table(table)[0]["label"].sum() == 200
    with pytest.raises(BeaconError, match=r"conditions\.txt"):
        curate_table(table, disease={"name": "breast cancer"})


def test_run_labels_corpus_with_user_vocabulary(workspace):
    (workspace.directory / "more.yml").write_text(
        "diseases:\n  wheeze:\n    includes: breast cancer\n"
    )
    overrides = "disease.name=wheeze,disease.vocabulary=more.yml"
    workspace.run_cli("run", "--pipeline=data_curation", "--params", overrides)
    corpus = pd.read_parquet(workspace.get_stored_path("03*/base/corpus.parquet"))
    assert corpus["label"].sum() > 100
    assert "no such file" in workspace.run_failing("run", "--params", "disease.vocabulary=none.yml")


def test_run_cross_validates_and_keeps_label_names_with_few_labels(workspace):
    kinds = {"Biopsy": ("a fresh tumor biopsy", 25), "Other": ("adequate organ function", 75)}
    table = pd.DataFrame(
        {"text": f"{text} {n}", "label": label}
        for label, (text, count) in kinds.items()
        for n in range(count)
    )
    table.to_csv(workspace.directory / "own.csv", index=False)
    overrides = "source.path=own.csv,source.eligible_label=biopsy,training.epochs=4"
    stdout = workspace.run_cli("run", "--pipeline=beacon_m3", "--params", overrides).stdout
    assert "5-fold cross-validation" in " ".join(stdout.split())
    rows = pd.read_parquet(workspace.get_stored_path("07*/base/m3/seed_42/predictions.parquet"))
    test = rows[rows["part"] == "test"]
    assert (len(test), test["label"].sum(), test["input"].nunique()) == (100, 25, 100)
    assert (test["flagged"] == test["label"]).mean() > 0.9
    study = json.loads(workspace.get_stored_path("08*/base/study.json").read_text())
    assert study["slices"]["All test rows"] == {"rows": 100, "positives": 25}

    card = (workspace.get_stored_path("06*/base/m3/seed_42/model") / "README.md").read_text()
    assert "`Biopsy` rather than `Other`" in card
    assert "eligible" not in card.partition("## Parameters")[0]
    scored = pd.read_csv(io.StringIO(workspace.run_cli("screen", "own.csv").stdout))
    assert (scored["decision"] == scored["label"]).mean() > 0.9
    assert "too small" in workspace.run_failing(
        "run", "--pipeline=beacon_stack", "--params", overrides
    )


def test_cross_validation_scores_each_fold_out_of_sample(workspace):
    """Random labels can be memorized, but not predicted."""
    words = ["age", "tumor", "prior", "renal", "brain", "pain", "stage", "lung", "heart", "liver"]
    texts = [f"{a} {b}" for a in words for b in words]
    labels = pd.Series([1] * 40 + [0] * 60).sample(frac=1, random_state=0).tolist()
    pd.DataFrame({"text": texts, "label": labels}).to_csv(
        workspace.directory / "own.csv", index=False
    )
    overrides = "source.path=own.csv,training.epochs=25,split.folds=2,model.encoder_dropout=false"
    workspace.run_cli("run", "--to-outputs=m1.model", "--params", overrides)
    rows = pd.read_parquet(workspace.get_stored_path("07*/base/m1/seed_42/predictions.parquet"))
    training_scores = beacon.Screener.load(workspace.directory / "data").predict_proba(texts)
    assert (
        roc_auc_score(rows["label"], rows["logit"])
        < 0.7
        < 0.85
        < roc_auc_score(labels, training_scores)
    )
