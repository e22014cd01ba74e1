"""The report, `data/latest/model` and `screen` agree, and a report holds no stale run."""

import json

import pandas as pd
import pytest
import yaml

import beacon
from beacon.config.variants import get_title, select_run
from beacon.framework.start import start_kedro


def load_study(workspace):
    return json.loads(workspace.get_stored_path("08*/base/study.json").read_text())


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([("m2", 0.9), ("m1", 0.9)], 1),
        ([("m1", 0.7), ("m1", 0.95), ("m2", 0.85), ("m2", 0.9)], 3),
        ([("oversampling", 0.9), ("m3", 0.8)], 1),
        ([("oversampling", 0.9), ("class_weights", 0.8)], 0),
    ],
)
def test_select_run_takes_the_best_mean_then_the_simplest(scores, expected):
    assert select_run(dict(enumerate(scores))) == expected


@pytest.mark.parametrize("overrides", ["seed=42", "training.head_rate=1e-6,training.epochs=1"])
def test_report_link_and_screen_choose_the_same_model(study_copy, overrides):
    study_copy.run_cli("run", "--pipeline=beacon_m1", "--params", overrides)
    study, latest = load_study(study_copy), study_copy.directory / "data/latest"
    default = beacon.Screener.load(study_copy.directory / "data")
    assert default.directory == (latest / "model").resolve()
    assert study["conclusion"][0].startswith(f"Use {get_title(default.record.variant)}:")
    assert default.record.validation_f1 == study["recommended_run"]["validation_f1"]
    assert (latest / "report.html").resolve() == study_copy.get_stored_path("08*/base/report.html")


@pytest.mark.parametrize("kind", ["beacon.datasets.TableDataset", "pandas.ParquetDataset"])
def test_report_includes_a_run_whose_predictions_the_catalog_moves(study_copy, kind):
    entry = {"type": kind, "filepath": "data/moved/{variant}.parquet"}
    catalog = study_copy.directory / "conf/local/catalog.yml"
    catalog.write_text(yaml.safe_dump({"{variant}.predictions": entry}))
    study_copy.run_cli("run", "--pipeline=beacon_m1", "--params", "seed=7")
    scores = pd.DataFrame(load_study(study_copy)["tables"]["table5_per_seed"])
    assert set(scores.query("system == 'M1'")["seed"]) == {7, 42, 100}


def test_report_names_the_runs_that_it_omits(study_copy):
    assert "Omitted" not in " ".join(load_study(study_copy)["conclusion"])
    output = study_copy.run_cli("run", "--pipeline=beacon_m1", "--params", "decision.threshold=0.3")
    report = study_copy.get_stored_path("08*/base/report.html").read_text()
    assert "Omitted from this report: M1 (seed 100); M2 (seed 42, 100);" in report
    assert "Omitted from this report" in output.stdout


def test_finished_runs_load_outside_a_run(study):
    with start_kedro().create(study.directory) as session:
        runs = session.load_context().catalog.load("m1.finished_runs")
    assert [run.summary["seed"] for run in runs] == [42, 100]
    expected = pd.read_parquet(study.get_stored_path("07*/base/m1/seed_100/predictions.parquet"))
    pd.testing.assert_frame_equal(runs[1].predictions, expected)
