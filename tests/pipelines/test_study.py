import json
import os

import nbformat
import pandas as pd
import pytest
from kedro.framework.project import pipelines
from nbclient import NotebookClient
from support import ROOT

import beacon
from beacon.curation.demo import generate_demo_studies
from beacon.evaluation.behaviour import load_opposite_pairs
from beacon.evaluation.conclusion import write_conclusion
from beacon.evaluation.uncertainty import AGAINST_CONTROLS, AGAINST_SIMPLEST
from beacon.framework.start import start_kedro


def read_table(workspace, name):
    return pd.read_csv(workspace.get_stored_path("08*/base/tables") / f"{name}.csv")


def count_seeds(workspace):
    return read_table(workspace, "table2_scores").groupby("system")["seeds"].first().to_dict()


def test_study_runs_shared_stages_and_identical_trainings_once(study):
    assert study.first_run.count("build_corpus") == study.first_run.count("embed_statements") == 1
    assert study.first_run.count("m2.train_classifier") == 2
    assert "m2_5.train_classifier" not in study.first_run
    m2, m2_5 = (
        pd.read_parquet(study.get_stored_path(f"07*/base/{name}/seed_100/predictions.parquet"))
        for name in ("m2", "m2_5")
    )
    pd.testing.assert_frame_equal(m2, m2_5)


def test_study_reports_every_system_on_every_slice(study):
    scores = read_table(study, "table2_scores")
    assert set(scores["slice"]) == {"All test rows", "Core", "Unseen wording"}
    assert count_seeds(study) == {
        **dict.fromkeys(["M1", "M2", "M2.5", "M3", "Opposites", "Stack"], 2),
        **dict.fromkeys(["Class weights", "Random oversampling"], 2),
        **dict.fromkeys(["M1, tuned threshold", "M1, threshold 0.5"], 2),
        **dict.fromkeys(["TF-IDF", "Keyword rule"], 1),
    }
    rows = pd.read_parquet(study.get_stored_path("07*/base/m3/seed_42/predictions.parquet"))
    core = rows[(rows["part"] == "test") & rows["target"]]
    listed = read_table(study, "table5_per_seed").query(
        "slice == 'Core' and system == 'M3' and seed == 42"
    )
    assert listed["fp"].item() == (core["flagged"] & ~core["label"]).sum()
    assert r"$\pm$" in (study.get_stored_path("08*/base/tables") / "table2_scores.tex").read_text()


def test_controls_match_the_smote_ratio(study):
    sets = {
        name: pd.read_parquet(
            study.get_stored_path(f"05*/base/{name}/seed_42/training_set.parquet")
        )
        for name in ("m2", "class_weights", "oversampling")
    }
    assert sets["oversampling"]["count"].sum() == sets["m2"]["count"].sum()
    assert sets["class_weights"]["weight"].sum() == pytest.approx(sets["m2"]["count"].sum())
    assert (sets["class_weights"]["count"] == 1).all()


def test_report_pools_seeds_of_one_configuration_only(study_copy):
    study_copy.run_cli("run", "--pipeline=beacon_m1", "--params", "seed=7")
    assert (count_seeds(study_copy)["M1"], count_seeds(study_copy)["M3"]) == (3, 2)
    study_copy.run_cli("run", "--pipeline=beacon_m1", "--params", "seed=100,training.epochs=1")
    assert (count_seeds(study_copy)["M1"], "M3" in count_seeds(study_copy)) == (1, False)
    study_copy.run_cli("study", "--seeds", "42,100")
    assert not [node for node in study_copy.executed_nodes if "." in node]  # only the pooled report
    assert count_seeds(study_copy)["M1"] == 3


@pytest.mark.parametrize(
    ("gap", "p", "positives", "phrase"),
    [
        (0.05, 0.01, 50, "by +0.050, which is statistically significant"),
        (0.01, 0.60, 50, "by +0.010, which is not significant"),
        (-0.05, 0.01, 50, "by -0.050, which is statistically significant"),
        (0.05, 0.01, 3, "3 positives, too few to score"),
    ],
)
def test_conclude_keeps_the_validation_leader_and_reports_the_test_gap(gap, p, positives, phrase):
    validation = pd.DataFrame({"f1": [0.8, 0.9], "seeds": 3}, index=["M1", "M3"])
    intervals = pd.DataFrame({"system": ["M1", "M3"], "f1": 0.8, "f1_low": 0.7, "f1_high": 0.9})
    gaps = pd.DataFrame(
        [
            (AGAINST_SIMPLEST, "M1", gap, p),
            (AGAINST_CONTROLS, "Keyword rule", 0.2, 0.001),
            (AGAINST_CONTROLS, "TF-IDF", -0.1, 0.01),
            (AGAINST_CONTROLS, "Class weights", 0.02, 0.3),
        ],
        columns=["question", "against", "difference", "p_holm"],
    ).assign(system="M3")
    text = " ".join(write_conclusion("M3", validation, intervals, gaps, positives))
    assert text.startswith("Use M3") == (positives > 3)
    assert phrase in text
    for control in ("beats Keyword", "loses to TF-IDF", "cannot be told from Class"):
        assert (control in text) == (positives > 3)


def test_external_pipeline_scores_another_corpus(study_copy):
    (study_copy.directory / "other.json").write_text(json.dumps(generate_demo_studies()[:40]))
    assert "external.path" in study_copy.run_failing("run", "--pipeline=external")
    study_copy.run_cli("run", "--pipeline=external", "--params", "external.path=other.json")
    result = json.loads(
        study_copy.get_stored_path("08*/base/m3/*/external_scores.json").read_text()
    )
    model, keyword = result["scores"][:2]
    assert (model["system"], keyword["recall"]) == ("M3", 1)
    assert model["auroc"] > 0.7


def test_report_opens_with_its_conclusion_in_a_browser(study, browser_page):
    browser_page.goto(study.get_stored_path("08*/base/report.html").as_uri())
    assert browser_page.locator(".conclusion").inner_text().startswith("Use ")
    assert "Demo corpus" in browser_page.locator(".warning").inner_text()
    assert browser_page.locator("#table4_mcnemar details[open] tbody tr").count() == 15
    assert browser_page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 8


def test_every_stored_dataset_has_a_layer_and_previews(study):
    with start_kedro().create(study.directory) as session:
        catalog = session.load_context().catalog
    for name in pipelines["__default__"].all_outputs():
        assert catalog.get(name).metadata["kedro-viz"]["layer"]
        assert name.endswith(".finished_runs") or catalog.get(name).preview()
    assert {node.namespace for node in pipelines["modelling"].nodes} == {"m1", "m2", "m2_5", "m3"}


def test_notebook_runs_on_a_finished_study(study):
    notebook = nbformat.read(ROOT / "notebooks" / "explore_study.ipynb", as_version=4)
    environment = os.environ | {"BEACON_FOLDER": str(study.directory)}
    NotebookClient(notebook, timeout=120).execute(env=environment)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("Use " in output.get("text", "") for output in outputs)
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_report_scores_each_model_on_the_opposite_pairs(study):
    shares = read_table(study, "behaviour").set_index("system")["all pairs"]
    assert {"M1", "M3", "Opposites", "Stack"} <= set(shares.index)
    pairs = [pair for kind in load_opposite_pairs().values() for pair in kind]
    right = []
    for seed in (42, 100):
        stack = beacon.Screener.load(
            study.get_stored_path(f"06*/base/stack/seed_{seed}/model"), exact=True
        )
        for pair in pairs:
            usual, opposite = stack.predict_proba(pair, "breast cancer")
            right.append(usual >= stack.threshold > opposite)
    assert shares["Stack"] == pytest.approx(sum(right) / len(right))
