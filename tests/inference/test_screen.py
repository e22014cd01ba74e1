import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import beacon
from beacon.curation.demo import generate_demo_studies
from beacon.inference.discovery import RECOMMENDATION_FILE

BREAST = ("--condition", "breast cancer")


def parse_output(result):
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False)


@pytest.fixture
def model(study):
    return study.get_stored_path("06*/base/m3/seed_42/model")


@pytest.fixture
def trials(workspace):
    (workspace.directory / "trials.json").write_text(json.dumps(generate_demo_studies()))
    return "trials.json"


@pytest.mark.parametrize("variant", ["m3", "stack"])
def test_screen_reproduces_pipeline_probabilities_with_moved_model(
    study, workspace, trials, variant
):
    moved = shutil.copytree(
        study.get_stored_path(f"06*/base/{variant}/seed_42/model"), workspace.directory / "m"
    )
    scored = parse_output(workspace.run_cli("screen", trials, "--model", moved, "--exact"))
    test = pd.read_parquet(study.get_stored_path(f"07*/base/{variant}/seed_42/predictions.parquet"))
    test = test[test["part"] == "test"]
    test = test.assign(text=test["input"].str.split(": ", n=1).str[1])
    both = test.merge(scored.drop_duplicates(["trial_id", "text"]), on=["trial_id", "text"])
    assert len(both) > 0.8 * len(test)  # the rest differ by normalisation
    np.testing.assert_allclose(both["probability_x"], both["probability_y"], atol=1e-5)
    assert (both["flagged"] == (both["decision"] == "eligible")).all()

    criteria = beacon.read_criteria(workspace.directory / trials)
    in_python = beacon.Screener.load(moved, exact=True).predict_proba(criteria)
    np.testing.assert_allclose(in_python, scored["probability"], atol=1e-6)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_screen_gives_same_output_for_trials_and_criteria_table(workspace, trials, model, suffix):
    workspace.run_cli("criteria", trials, "-o", f"rows.{suffix}")
    direct = workspace.run_cli("screen", trials, "--model", model)
    assert workspace.run_cli("screen", f"rows.{suffix}", "--model", model).stdout == direct.stdout
    rows = parse_output(direct)
    assert list(rows)[:6] == ["trial_id", "condition", "section", "text", "probability", "decision"]
    assert (rows["note"].str.contains("unvalidated") == (rows["section"] == "unknown")).all()
    assert "demo corpus" in direct.stderr


def test_screen_ignores_section_when_scoring(workspace, model):
    block = "Inclusion Criteria:\n- Prior surgery\nExclusion Criteria:\n- Prior surgery\n"
    rows = parse_output(workspace.run_cli("screen", "-", "--model", model, *BREAST, stdin=block))
    assert (rows["section"].nunique(), rows["probability"].nunique()) == (2, 1)


def test_screen_keeps_input_columns_and_counts_truncated_statements(workspace, model):
    (workspace.directory / "own.csv").write_text(f"id,text,decision\n007,=1+1 {'age ' * 99},mine\n")
    result = workspace.run_cli("screen", "own.csv", "--model", model, *BREAST)
    assert result.stdout.startswith("id,text,input_decision,condition,probability,decision\n")
    assert "\n007,'=1+1 age" in result.stdout
    assert "truncated to 48 tokens for scoring: 1." in result.stderr


def test_screen_sorts_with_rank_and_flags_more_at_higher_recall(workspace, trials, model):
    command = ("screen", trials, "--model", model)
    assert parse_output(workspace.run_cli(*command, "--rank"))[
        "probability"
    ].is_monotonic_decreasing
    eligible = [
        (
            parse_output(workspace.run_cli(*command, "--recall", recall))["decision"] == "eligible"
        ).sum()
        for recall in (0.2, 0.5)
    ]
    assert 0 < eligible[0] < eligible[1]
    assert "too few positives" in workspace.run_failing(*command, "--recall", 0.99)


def test_screen_rejects_mismatched_input_and_names_remedy(workspace, trials, model):
    command = ("screen", "-", "--model", model, "-o", "out.csv")
    assert "--condition" in workspace.run_failing(*command, stdin="Adults only")
    kaggle = "__label__0\tstudy interventions are A . glioma diagnosis and adults\n"
    assert "--env=kaggle" in workspace.run_failing(*command, *BREAST, stdin=kaggle)
    assert not (workspace.directory / "out.csv").exists()
    assert "beacon run" in workspace.run_failing("screen", trials)
    assert "no model under nowhere" in workspace.run_failing("screen", trials, "--model", "nowhere")
    assert "also an input" in workspace.run_failing("screen", trials, "--html", trials)
    screener = beacon.Screener.load(model)
    with pytest.raises(beacon.BeaconError, match="condition="):
        screener.predict_proba(["Adults only"])
    assert screener.predict_proba([]).shape == (0,)


def test_screen_rejects_damaged_or_newer_model(workspace, trials, model):
    copy = shutil.copytree(model, workspace.directory / "copy")
    (copy / "classifier/encoder/tokenizer.json").unlink()
    assert "tokenizer.json is missing or damaged" in workspace.run_failing(
        "screen", trials, "--model", copy
    )
    (copy / "beacon_model.json").write_text('{"format": 99}')
    assert "Upgrade BEACoN" in workspace.run_failing("screen", trials, "--model", copy)


def get_selected_model(workspace, trials, *options):
    stderr = workspace.run_cli("screen", trials, *options).stderr
    return workspace.directory / stderr.split("Model: ")[1].splitlines()[0]


def read_validation_f1(model):
    return json.loads((model / "beacon_model.json").read_text())["validation_f1"]


def test_find_model_prefers_recommendation_then_f1_regardless_of_file_times(study_copy, trials):
    models = [path.parent for path in study_copy.directory.glob("data/06*/**/beacon_model.json")]
    best = get_selected_model(study_copy, trials)
    assert read_validation_f1(best) == max(map(read_validation_f1, models))
    throwaway = "training.head_rate=1e-9,training.encoder_rate=1e-9"
    study_copy.run_cli("run", "--to-outputs", f"{best.parts[-5]}.model", "--params", throwaway)
    assert get_selected_model(study_copy, trials) == best
    assert (study_copy.directory / "data/latest/model").resolve() == best
    (best.parents[4] / RECOMMENDATION_FILE).unlink()
    best = get_selected_model(study_copy, trials)
    assert read_validation_f1(best) == max(map(read_validation_f1, models))
    os.utime(best.parent / "version.json", (0, 0))
    assert get_selected_model(study_copy, trials) == best


def test_find_model_lists_candidates_for_several_experiments(study_copy, trials):
    for name in ("breast", "lung"):
        overrides = f"source.path={trials},experiment={name},disease.name={name} cancer"
        study_copy.run_cli("run", "--to-outputs", "m1.model", "--params", overrides)
        if name == "breast":  # a demo model does not count as a second experiment
            assert "breast" in get_selected_model(study_copy, trials).parts
    message = study_copy.run_failing("screen", trials)
    assert "M1 for breast cancer" in message
    assert "M1 for lung cancer" in message
    assert "lung" in get_selected_model(study_copy, trials, "--model", "data/06_models/lung").parts


@pytest.mark.parametrize("pattern", ["beacon_model.json", "*/*/tokenizer.json"])
def test_find_model_skips_damaged_model(study_copy, trials, pattern):
    best = get_selected_model(study_copy, trials)
    file = next(best.glob(pattern))
    file.unlink()  # it may be hard-linked to another version's file
    file.write_text("{")
    assert get_selected_model(study_copy, trials) != best


def test_screen_reports_disease_and_rows_rejected_by_gate(study, workspace):
    (workspace.directory / "rows.csv").write_text("condition,text\nmTNBC,Adults\nAsthma,Adults\n")
    result = workspace.run_cli(
        "screen", "rows.csv", "--model", study.get_stored_path("06*/base/stack/seed_42/model")
    )
    rows = parse_output(result)
    assert rows["probability"][0] > rows["probability"][1] == 0
    assert rows["note"].tolist() == ["", "turned away by the disease rule: not on breast cancer"]
    assert "a model for breast cancer" in result.stderr
    assert "as not on breast cancer: 1 of 2" in result.stderr


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_screener_rejects_missing_condition_and_recall_in_percent(model, missing):
    screener = beacon.Screener.load(model)
    with pytest.raises(beacon.BeaconError, match="has none"):
        screener.predict_proba(["Adults", "Children"], condition=pd.Series(["gout", missing]))
    table = pd.DataFrame({"text": "Adults", "condition": ["gout", missing]})
    assert len(set(screener.predict_proba(table, condition="gout"))) == 1
    with pytest.raises(beacon.BeaconError, match=r"such as 0\.95"):
        screener.threshold_for_recall(95)


def test_cli_help_imports_no_heavy_library():
    script = (
        "import sys, beacon.cli; beacon.cli.main(['--help'], standalone_mode=False); "
        "print(sorted({'numpy', 'pandas', 'torch', 'kedro', 'pydantic'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")
