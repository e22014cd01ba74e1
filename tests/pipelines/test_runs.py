import json
import shutil

import pandas as pd
import pytest
from support import ROOT, get_quick_parameters, save_tiny_encoder

from beacon.curation.demo import generate_demo_studies

CURATE = {"build_corpus", "compose_pairs"}
EMBED = {"embed_statements", "build_neighbour_graph"}
SEARCH = {"m3.search_and_augment"}
TRAIN = {"m3.train_classifier", "m3.score_held_out_rows"}
DECIDE = {"m3.apply_decision_rule", "m3.package_model"}
M3 = ("run", "--to-outputs", "m3.model")


def test_variant_pipeline_writes_a_report_and_only_under_data(workspace):
    printed = workspace.run_cli("run", "--pipeline=beacon_m3").stdout
    paths = dict(line.split(": ") for line in printed.splitlines() if ": data" in line)
    assert (workspace.directory / paths["Model M3"] / "README.md").is_file()
    assert "Demo corpus" in (workspace.directory / paths["Report"]).read_text()
    assert {path.name for path in workspace.directory.iterdir()} == {"conf", "data"}
    suffixes = {p.suffix for p in workspace.directory.glob("data/**/*") if p.is_file()} - {""}
    assert suffixes <= {
        ".txt",
        ".parquet",
        ".safetensors",
        ".json",
        ".md",
        ".png",
        ".csv",
        ".tex",
        ".html",
    }

    assert workspace.run_cli("run", "--pipelines", "beacon_m3").stdout == printed
    assert workspace.executed_nodes == []


def test_stage_runs_alone_or_names_the_missing_stage(workspace):
    assert "--pipeline=data_curation" in workspace.run_failing("run", "--pipeline=embedding")
    for stage in ("data_curation", "embedding", "augmentation", "optimization"):
        workspace.run_cli("run", f"--pipeline={stage}")
        assert workspace.executed_nodes
    swarm = pd.read_parquet(
        workspace.get_stored_path("05*/base/m3/seed_42/swarm_evaluations.parquet")
    )
    points = pd.read_parquet(workspace.get_stored_path("05*/base/m3/seed_42/synthetics.parquet"))
    assert len(swarm) == 6
    assert points["accepted"].sum() == swarm.loc[swarm["fitness"].idxmax(), "accepted"]
    assert {"base", "partner", "score", "target"} <= set(points)
    stale = workspace.run_failing("run", "--pipeline=modelling", "--params", "split.seed=1")
    assert "There is no corpus for the present source and parameters" in stale


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("checkpoint_seconds=5,report.resamples=200,smote.ratio=0.5,filter.threshold=0.1", set()),
        ("experiment=other", set()),
        ("decision.threshold=0.3", DECIDE),
        ("training.head_rate=0.02", TRAIN | DECIDE),
        ("model.dropout=0.1", TRAIN | DECIDE),
        ("seed=7", SEARCH | TRAIN | DECIDE),
        ("search.particles=1", SEARCH | TRAIN | DECIDE),
        # The random encoder's points pass any filter, so the training set stays as it was.
        ("neighbours.top_m=4", {"build_neighbour_graph"} | SEARCH | DECIDE),
        ("embedding.pooling=mean", EMBED | SEARCH | TRAIN | DECIDE),
        ("encoder.max_length=16", EMBED | SEARCH | TRAIN | DECIDE),
        ("split.seed=1", CURATE | EMBED | SEARCH | TRAIN | DECIDE),
        ("disease.name=lung cancer", CURATE | EMBED | SEARCH | TRAIN | DECIDE),
        ("curation.caps.eligible_non_cancer=9", CURATE | EMBED | SEARCH | TRAIN | DECIDE),
    ],
)
def test_cache_invalidates_only_nodes_that_depend_on_a_parameter(study_copy, change, expected):
    study_copy.run_cli(*M3, "--params", change)
    assert set(study_copy.executed_nodes) == expected
    study_copy.run_cli(*M3)
    assert study_copy.executed_nodes == []


def test_cache_detects_a_changed_source_or_encoder(workspace, tiny_encoder):
    source, encoder = workspace.directory / "trials.json", workspace.directory / "encoder"
    source.write_text(json.dumps(generate_demo_studies()))
    shutil.copytree(tiny_encoder, encoder)
    command = (*M3, "--params", "source.path=trials.json,encoder.name=encoder")
    workspace.run_cli(*command)
    source.touch()
    workspace.run_cli(*command)
    assert workspace.executed_nodes == []
    save_tiny_encoder(encoder, seed=1)
    workspace.run_cli(*command)
    assert set(workspace.executed_nodes) == EMBED | SEARCH | TRAIN | DECIDE
    source.write_text(json.dumps(generate_demo_studies()[5:]))
    workspace.run_cli(*command)
    assert (
        set(workspace.executed_nodes)
        == {"read_statements"} | CURATE | EMBED | SEARCH | TRAIN | DECIDE
    )


def test_catalog_uses_a_seed_from_yaml(study_copy, tiny_encoder):
    study_copy.write_parameters(get_quick_parameters(tiny_encoder) | {"seed": 5})
    assert "base/m3/seed_5/model" in study_copy.run_cli(*M3).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--params", "trainng.epochs=1"], "trainng is not a parameter. Did you mean training?"),
        (["--params", "epochs=1"], "training.epochs"),
        (["--params", "training.epochs=0"], "training.epochs: Input should be greater than 0"),
        (["--params", "experiment=../x"], "experiment"),
        (["--params", "smote.k_neighbors=40"], "neighbours.max_k=40"),
        (["--env", "kagle"], "Choose from base, chip"),
        (["--env", "kaggle"], "kaggle.com"),
        (["--env", "registry"], "beacon fetch"),
        (["--pipeline", "beacon_m4"], "beacon_m3"),
    ],
)
def test_run_rejects_invalid_settings_before_any_node(workspace, arguments, message):
    assert message in workspace.run_failing("run", *arguments)
    assert not (workspace.directory / "data").exists()


def test_paper_environment_has_the_published_settings_and_runs(parameters, workspace, tiny_encoder):
    paper = parameters("paper")
    assert (paper.encoder.name, paper.encoder.max_length) == (
        "dmis-lab/biobert-base-cased-v1.1",
        128,
    )
    assert (paper.model.lstm_size, paper.model.dropout, paper.model.frozen_layers) == (
        128,
        0.2,
        None,
    )
    training, search = paper.training, paper.search
    assert (training.encoder_rate, training.head_rate, training.batch_size) == (2e-5, 2e-5, 32)
    assert (training.epochs, training.patience, training.draws_per_epoch) == (5, 2, None)
    assert (search.k_neighbors, search.ratio, search.threshold) == ((3, 15), (0.25, 1), (0.7, 0.95))
    assert (search.particles, search.iterations, search.objective) == (10, 10, "auprc")
    assert (search.inertia, search.cognitive, search.social) == (0.7, 1.4, 1.4)
    assert (paper.filter.threshold, paper.neighbours.top_m, paper.smote.ratio) == (0.85, 5, 1)

    overrides = f"source.path=demo,encoder.name={tiny_encoder},training.epochs=1"
    workspace.run_cli(*M3, "--env=paper", "--params", overrides)
    record = json.loads(
        (workspace.get_stored_path("06*/paper/m3/*/model") / "beacon_model.json").read_text()
    )
    assert record["decision"] == {"slope": 1, "intercept": 0, "threshold": 0.5}


def test_m2_5_equals_m1_when_the_filter_rejects_all_points(study_copy):
    study_copy.run_cli("run", "--to-outputs", "m2_5.model", "--params", "neighbours.margin=2")
    assert "m2_5.train_classifier" not in study_copy.executed_nodes
    m1, filtered = (
        pd.read_parquet(study_copy.get_stored_path(f"07*/base/{name}/seed_42/predictions.parquet"))
        for name in ("m1", "m2_5")
    )
    pd.testing.assert_frame_equal(m1, filtered)


def test_telemetry_is_off():
    from kedro.framework.project import settings

    assert "kedro-telemetry" in settings.DISABLE_HOOKS_FOR_PLUGINS
    assert (ROOT / ".telemetry").read_text() == "consent: false\n"
