import io
import json

import pandas as pd
import pytest
from sklearn.metrics import f1_score

import beacon
from beacon.reporting.figures import draw_sweep

SWEEP = ("study", "--seeds=42", "--sweep", "decision.threshold=null,0.5")


def test_sweep_shares_its_stages_and_every_run_is_listed(study_copy, browser_page):
    printed = study_copy.run_cli(*SWEEP).stdout
    assert not [name for name in study_copy.executed_nodes if "train" in name]
    report = study_copy.directory / printed.rpartition("Sweep report: ")[2].strip()
    browser_page.goto(report.as_uri())
    advice = browser_page.locator(".conclusion p").all_inner_texts()
    assert [line.partition(":")[0] for line in advice] == [
        "With decision.threshold=null",
        "With decision.threshold=0.5",
    ]
    assert browser_page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 1

    runs = pd.read_csv(io.StringIO(study_copy.run_cli("runs").stdout))
    assert list(runs)[-3:] == ["created", "decision.threshold", "model"]
    assert len(runs) == 8 * 2 + 5
    (swept,) = runs[(runs["variant"] == "m3") & (runs["decision.threshold"] == 0.5)].itertuples()
    directory = study_copy.directory / swept.model
    screener = beacon.Screener.load(directory)
    assert screener.threshold == screener.record.parameters["decision"]["threshold"] == 0.5
    assert swept.test_f1 == round(screener.record.test_scores["All test rows"]["f1"], 4)
    assert "threshold: 0.5" in (directory / "README.md").read_text()


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("smote.ratio=0.5,7", "smote.ratio"),
        ("smote.rato=0.5", "Did you mean smote.ratio"),
        ("smote.ratio", "with its values"),
        ("search.ratio=[0.5,1", "with its values"),
        ("seed=1,2", "--seeds"),
    ],
)
def test_sweep_rejects_invalid_values_before_any_run(workspace, sweep, message):
    assert message in workspace.run_failing("study", "--sweep", sweep)
    assert "no run" in workspace.run_failing("runs")
    assert not (workspace.directory / "data").exists()


@pytest.mark.parametrize("ratio", [2, 30])
def test_imbalance_is_set_in_training_alone(study_copy, study, ratio):
    study_copy.run_cli("run", "--to-outputs=corpus", "--params", f"curation.imbalance={ratio}")
    whole, cut = (
        pd.read_parquet(s.get_stored_path("03*/base/corpus.parquet")) for s in (study, study_copy)
    )
    labels = cut.query("part == 'train'")["label"]
    assert (~labels).sum() / labels.sum() == pytest.approx(ratio, rel=0.04)
    held_out = [rows.query("part != 'train'").reset_index(drop=True) for rows in (whole, cut)]
    pd.testing.assert_frame_equal(*held_out)
    summary = json.loads(study_copy.get_stored_path("03*/base/corpus_summary.json").read_text())
    assert summary["dropped"]["training row beyond curation.imbalance"] == len(whole) - len(cut)


def test_two_sweeps_give_a_row_of_panels_for_each_value_of_the_second():
    settings = {f"{a}{b}": {"a": a, "b": b} for a in "123" for b in "xy"}
    scores = {f"{m}{end}": 0.5 for m in ("f1", "auroc", "auprc") for end in ("", "_low", "_high")}
    rows = [{"setting": title, "system": name} | scores for title in settings for name in "PQ"]
    panels = draw_sweep({"intervals": rows, "intervals_at_half": rows}, settings).axes
    assert [panel.get_title()[-3:] for panel in panels] == ["b=x"] * 4 + ["b=y"] * 4
    first, second = (line.get_xdata() for line in panels[0].lines)
    assert len(first) == 3
    assert (first != second).all()  # equal scores stand side by side


def test_every_variant_is_scored_at_the_papers_threshold_too(study):
    table = pd.read_csv(
        study.get_stored_path("08*/base/tables") / "intervals_at_half.csv", index_col=0
    )
    runs = (
        study.get_stored_path(f"07*/base/m2/seed_{seed}/predictions.parquet") for seed in (42, 100)
    )
    tests = [pd.read_parquet(path).query("part == 'test'") for path in runs]
    expected = sum(f1_score(rows["label"], rows["logit"] >= 0) for rows in tests) / 2
    assert table.loc["M2", "f1"] == pytest.approx(expected)
