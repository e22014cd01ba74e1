import numpy as np
import pandas as pd
import pytest
from support import SHARED_DATA, needs_real_data

from beacon.curation.preparation import Preparation, split_kaggle_row
from beacon.curation.sources import read_source
from beacon.errors import BeaconError
from beacon.pipelines.data_curation.nodes import build_corpus
from beacon.text.normalization import normalize_text
from beacon.vocabulary import load_vocabulary

BREAST = {"disease": "breast cancer", "synonyms": [], "reads": "condition"}
BREAST["definition"] = load_vocabulary().get_disease("breast cancer")


def curate_source(settings):
    source = read_source(settings.source)
    return build_corpus(
        source.rows,
        source.summary,
        load_vocabulary(),
        settings.disease,
        settings.curation,
        settings.split,
    )


def write_kaggle_file(directory, extra=()):
    """60 criteria, each under two drugs, for breast and for lung cancer."""
    rows = [
        (f"__label__{n % 2}", f"study interventions are {drug} . {disease} diagnosis and rule {n}")
        for n in range(60)
        for drug in ("A.B", "C")
        for disease in ("breast cancer", "lung cancer")
    ]
    path = directory / "kaggle.csv"
    path.write_text("".join(f"{label}\t{text}\n" for label, text in [*rows, *extra]))
    return {"path": str(path)}


def test_normalize_text_keeps_numbers_units_and_comparators():
    text = " ANC  ≥ 1.5×10⁹/L,\n1½ mg/m² &lt; ULN; signs&notes"
    assert normalize_text(text) == "ANC >= 1.5x10^9/L, 1 1/2 mg/m2 < ULN; signs&notes"


def test_compose_input_prefixes_one_short_condition():
    preparation = Preparation(style="registry", condition="required", **BREAST)
    assert preparation.compose_input("Asthma|Neoplasms, Breast", "Adult") == "breast cancer: Adult"
    assert preparation.compose_input("Asthma|Eczema", "Adult") == "Asthma: Adult"
    assert len(preparation.compose_input("word " * 500, "Adult")) < 60


def test_is_target_reads_statement_only_without_condition_or_in_paper_mode():
    default = Preparation(style="registry", condition="optional", **BREAST)
    paper = Preparation(style="registry", condition="optional", **BREAST | {"reads": "statement"})
    assert not default.is_target("Asthma", "A history of breast cancer")
    assert default.is_target("", "A history of breast cancer")
    assert paper.is_target("Asthma", "A history of breast cancer")


def test_split_kaggle_row_splits_at_first_spaced_dot():
    row = "study interventions are St. John . glioma diagnosis and age . weight"
    assert split_kaggle_row(row) == ("glioma", "age . weight")


def test_build_corpus_keeps_trials_in_one_split_and_counts_all_rows(parameters):
    corpus, summary = curate_source(parameters(curation={"caps": {"eligible_non_cancer": 20}}))
    assert corpus.groupby("trial_id")["part"].nunique().max() == 1
    assert (corpus["subtype"] == "eligible_non_cancer").sum() == 20
    assert summary["read"] == len(corpus) + sum(summary["dropped"].values())
    assert summary["dropped"]["no label, or under no heading"] > 0
    fractions = corpus.loc[corpus["label"], "part"].value_counts(normalize=True)
    expected = {"train": 0.63, "validation": 0.135, "test": 0.135, "calibration": 0.1}
    assert fractions.to_dict() == pytest.approx(expected, abs=0.04)


def test_build_corpus_split_depends_on_seed_but_not_row_order(parameters, tmp_path):
    source = write_kaggle_file(tmp_path)
    first, _ = curate_source(parameters(source=source))
    path = tmp_path / "kaggle.csv"
    path.write_text("".join(reversed(path.read_text().splitlines(keepends=True))))
    pd.testing.assert_frame_equal(curate_source(parameters(source=source))[0], first)
    reseeded, _ = curate_source(parameters(source=source, split={"seed": 1}))
    assert (reseeded["part"] != first["part"]).any()


def test_build_corpus_is_independent_of_block_size(parameters, tmp_path, monkeypatch):
    for settings in (parameters(), parameters(source=write_kaggle_file(tmp_path))):
        with monkeypatch.context() as patch:
            patch.setattr("beacon.curation.corpus.ROWS_PER_BLOCK", 97)
            in_blocks = curate_source(settings)[0]
        pd.testing.assert_frame_equal(in_blocks, curate_source(settings)[0])


def test_build_corpus_differs_from_paper_in_labels_conflicts_and_split(parameters, tmp_path):
    conflict = ("__label__1", "study interventions are C . breast cancer diagnosis and rule 0")
    source = write_kaggle_file(tmp_path, [conflict, conflict])
    default, default_summary = curate_source(
        parameters("kaggle", source=source, split={"folds": None})
    )
    paper, paper_summary = curate_source(parameters("paper", source=source))

    assert not default.loc[default["subtype"] == "eligible_other_cancer", "label"].any()
    assert (default["subtype"] == "eligible_other_cancer").sum() == 60
    assert "eligible_other_cancer" not in set(paper["subtype"])

    assert sorted(default.loc[default["input"] == conflict[1], "label"]) == [False, True]
    assert paper.loc[paper["input"] == conflict[1], "label"].tolist() == [True]
    assert default_summary["conflicts"] == paper_summary["conflicts"] == 1
    assert default_summary["dropped"] == {"duplicate": 1}

    assert default.loc[default["part"] != "train", "unseen"].all()
    assert paper_summary["overlap"]["groups"] > 0
    assert set(paper["part"]) == {"train", "validation", "test"}


def test_build_corpus_orders_splits_by_date_when_temporal(parameters):
    corpus, _ = curate_source(parameters(split={"by": "date"}))
    spans = corpus.groupby("part")["date"].agg(["min", "max"])
    spans = spans.loc[["train", "validation", "calibration", "test"]]
    assert (spans["max"].to_numpy()[:-1] < spans["min"].to_numpy()[1:]).all()


def test_build_corpus_labels_by_disease_name(parameters):
    lung, _ = curate_source(parameters(disease={"name": "lung cancer"}))
    assert lung.loc[lung["label"], "input"].str.startswith("lung cancer: ").all()
    plain, _ = curate_source(parameters(disease={"name": "none"}))
    assert (plain["label"] == plain["eligible"]).all()
    with pytest.raises(BeaconError, match="No eligible statement is on scurvy"):
        curate_source(parameters(disease={"name": "scurvy"}))


@pytest.mark.parametrize("labels", [(1, 0), ("Eligible", "Not eligible"), ("TRUE", "false")])
def test_build_corpus_recognizes_standard_labels_without_options(parameters, tmp_path, labels):
    table = pd.DataFrame({"Statement": [f"Rule {n}" for n in range(80)], "Label": labels * 40})
    table.to_csv(tmp_path / "own.csv", sep=";", index=False)
    corpus, summary = curate_source(parameters(source={"path": str(tmp_path / "own.csv")}))
    assert summary["preparation"]["disease"] is None
    assert (corpus["label"] == (corpus["input"].str[5:].astype(int) % 2 == 0)).all()


def test_read_source_requires_eligible_label_when_labels_are_ambiguous(parameters, tmp_path):
    path = tmp_path / "own.csv"
    pd.DataFrame({"wording": ["One", "Two"], "verdict": ["keep", "toss"]}).to_csv(path, index=False)
    source = {"path": str(path), "columns": {"text": "wording", "label": "verdict"}}
    with pytest.raises(BeaconError, match=r"keep, toss.*source\.eligible_label"):
        read_source(parameters(source=source).source)
    rows = read_source(parameters(source=source | {"eligible_label": "Keep"}).source).rows
    assert rows["eligible"].tolist() == [True, False]

    path.write_text(
        "label,text\n0,study interventions are A . x\n1,study interventions are B . y\n"
    )
    with pytest.raises(BeaconError, match="uses 0 for eligible"):
        read_source(parameters(source={"path": str(path)}).source)


def test_read_source_rejects_mixed_styles(parameters, tmp_path):
    source = write_kaggle_file(tmp_path, [("__label__0", "Adults only")])
    with pytest.raises(BeaconError, match="mixes Kaggle rows"):
        curate_source(parameters(source=source))


def test_build_corpus_rejects_split_with_one_class(parameters):
    with pytest.raises(BeaconError, match="needs both"):
        curate_source(parameters(curation={"caps": {"eligible_target": 1}}))


@needs_real_data
def test_build_corpus_reads_real_kaggle_files_with_separate_encodings(parameters):
    files = [
        {"path": str(SHARED_DATA / "kaggle/labeledEligibilitySample20k.csv"), "encoding": "cp1252"},
        str(SHARED_DATA / "kaggle/clinical_trials_on_cancer_12k.csv"),
    ]
    corpus, summary = curate_source(parameters("kaggle", source={"path": files}))
    assert summary["read"] == 32_000
    assert summary["overlap"] == {"groups": 0, "statements": 0}
    assert np.isclose(corpus.loc[corpus["target"], "label"].mean(), 0.5, atol=0.05)
