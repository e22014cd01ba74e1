"""The project as Kedro's users know it: any session or runner, edits, the catalog and the graph."""

import graphlib
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from itertools import product

import pandas as pd
import pytest
import torch
import yaml
from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from support import ROOT, WORK, get_quick_parameters

from beacon.cache.versions import list_versions
from beacon.config.variants import VARIANTS
from beacon.framework.start import start_kedro
from beacon.training.checkpoints import CheckpointStore

M3 = ("run", "--to-outputs", "m3.model")


def read_predictions(workspace, variant="m3"):
    return workspace.get_stored_path(f"07*/base/{variant}/seed_42/predictions.parquet").read_bytes()


def test_stock_session_uses_the_cache_and_ignores_foreign_checkpoints(
    study_copy, study, monkeypatch
):
    def run(**overrides):
        WORK.nodes = []
        with KedroSession.create(study_copy.directory, runtime_params=overrides) as session:
            session.run(pipeline_names=["beacon_m1"])
            return session.load_context().catalog

    save = CheckpointStore.save

    def save_and_die(self, *state):
        save(self, *state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(CheckpointStore, "save", save_and_die)
        run(checkpoint_seconds=0, training={"head_rate": 0.5})
    assert run(training={"head_rate": 0.02}).load("study")["recommended"] == "M1"
    assert "m1.train_classifier" in WORK.nodes
    through_the_session = read_predictions(study_copy, "m1")
    assert through_the_session != read_predictions(study, "m1")

    shutil.rmtree(study_copy.directory / "data/06_models")
    shutil.rmtree(study_copy.directory / "data/07_model_output")
    study_copy.run_cli("run", "--pipeline=beacon_m1", "--params", "training.head_rate=0.02")
    assert read_predictions(study_copy, "m1") == through_the_session
    run(training={"head_rate": 0.02})
    assert WORK.nodes == []


@pytest.mark.parametrize(
    "option", ["--runner=ThreadRunner", "--runner-params=is_async=True", "--only-missing-outputs"]
)
def test_run_gives_identical_predictions_with_any_runner_option(study_copy, study, option):
    study_copy.run_cli("run", "--to-outputs=m1.predictions", "--params", "training.epochs=1")
    for variant in ("m2", "m2_5"):
        shutil.rmtree(study_copy.directory / "data/06_models/base" / variant)
        shutil.rmtree(study_copy.directory / "data/07_model_output/base" / variant)
    study_copy.run_cli("run", option, "--to-outputs=m1.predictions,m2.predictions,m2_5.predictions")
    assert len([name for name in study_copy.executed_nodes if "train" in name]) == 1
    for variant in ("m1", "m2", "m2_5"):
        assert read_predictions(study_copy, variant) == read_predictions(study, variant)


def test_parallel_runner_gives_identical_predictions(study_copy, study):
    study_copy.run_cli(*M3, "--params", "split.seed=1,training.epochs=1")  # now the last used
    shutil.rmtree(study_copy.directory / "data/07_model_output")
    threads = {"OMP_NUM_THREADS": str(torch.get_num_threads()), "OMP_WAIT_POLICY": "passive"}
    command = [sys.executable, "-m", "beacon", *M3, "--runner=ParallelRunner"]
    environment = os.environ | threads | {"KEDRO_MP_CONTEXT": "spawn"}
    subprocess.run(
        command, cwd=study_copy.directory, env=environment, check=True, capture_output=True
    )
    assert read_predictions(study_copy) == read_predictions(study)
    study_copy.run_cli(*M3)
    assert study_copy.executed_nodes == []


def test_cache_invalidates_only_nodes_that_reach_edited_code(study_copy, tmp_path_factory):
    checkout = tmp_path_factory.mktemp("checkout")
    for directory in ("src", "conf"):
        shutil.copytree(ROOT / directory, checkout / directory)

    def edit_source(file, old, new):
        path = checkout / "src/beacon" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    edit_source("reporting/templates/report.html", "Pooled over seeds.", "All the scores.")
    edit_source("reporting/tables.py", '"Macro F1"', '"Macro-F1"')
    edit_source("training/loop.py", "WARM_UP_FRACTION = 0.1", "WARM_UP_FRACTION = 0.1  # a comment")
    edit_source(
        "vocabulary/diseases.py", "_MAX_NEGATION_DISTANCE = 12", "_MAX_NEGATION_DISTANCE = 13"
    )
    weights = study_copy.get_stored_path("06*/base/m3/seed_42/weights.safetensors")
    finished = subprocess.run(
        [sys.executable, "-m", "beacon", "run", "--pipeline=beacon_m3"],
        cwd=study_copy.directory,
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        check=True,
        capture_output=True,
        text=True,
    )
    new, old = list_versions(study_copy.directory / "data/03_primary/base/corpus.parquet")
    assert new.keys.work != old.keys.work
    assert not new.data.samefile(old.data)
    assert study_copy.get_stored_path("06*/base/m3/seed_42/weights.safetensors").samefile(weights)
    assert "All the scores" in study_copy.get_stored_path("08*/base/report.html").read_text()
    assert "build_corpus (changed: the code of beacon.vocabulary.diseases" in finished.stderr
    assert "\r" not in finished.stderr


def test_cache_hashes_a_stock_dataset_by_content(study_copy):
    entry = {"type": "pandas.ParquetDataset", "filepath": "data/rows.parquet"}
    catalog = study_copy.directory / "conf/local/catalog.yml"
    catalog.write_text(yaml.safe_dump({"m1.training_set": entry}))
    command = ("run", "--to-outputs=m1.model")
    study_copy.run_cli(*command)
    study_copy.run_cli(*command)
    assert study_copy.executed_nodes == ["m1.keep_rows"]  # which cannot know what the file holds
    path = study_copy.directory / "data/rows.parquet"
    pd.read_parquet(path).assign(count=2).to_parquet(path)
    study_copy.run_cli(*command, "--from-nodes=m1.train_classifier")
    assert "m1.train_classifier" in study_copy.executed_nodes


def test_registry_adds_samplers_and_stack_members_from_yaml(study_copy, tiny_encoder):
    pooled = {"kind": "transformer", "pooling": "mean", "training": {"epochs": 1}}
    characters = {"kind": "ngrams", "analyzer": "char"}
    own = {
        "samplers": {"fewer": {"name": "RandomUnderSampler"}, "vectors": {"name": "SMOTE"}},
        "stack": {"variants": ["fewer"], "members": {"general": pooled, "letters": characters}},
        "fast_scoring": ["fewer", "stack"],
    }
    study_copy.write_parameters(get_quick_parameters(tiny_encoder) | own)
    printed = study_copy.run_cli("run", "--pipelines=beacon_fewer,beacon_stack").stdout
    assert "Model fewer: " in printed
    counts = pd.read_parquet(
        study_copy.get_stored_path("05*/base/fewer/seed_42/training_set.parquet")
    )
    train = pd.read_parquet(study_copy.get_stored_path("03*/base/corpus.parquet")).query(
        "part == 'train'"
    )
    assert counts["count"].sum() == 2 * train["label"].sum()
    scores = pd.read_csv(study_copy.get_stored_path("08*/base/tables") / "table2_scores.csv")
    assert {"fewer", "M3", "Stack"} <= set(scores["system"])
    combination = yaml.safe_load(
        study_copy.get_stored_path("07*/base/stack/seed_42/combination.json").read_text()
    )
    assert set(combination["member_f1"]) == {"fewer", "general", "quick", "letters", "ngrams"}
    assert "returns existing rows" in study_copy.run_failing(
        "run", "--to-outputs=vectors.training_set"
    )


def test_registry_allows_equal_category_and_stack_member_names(study_copy):
    member = "categories.members.general"
    overrides = (
        f"{member}.kind=ngrams,{member}.analyzer=word,{member}.longest=1,{member}.strength=1"
    )
    command = ("run", "--pipelines=beacon_stack,categories", "--params", overrides)
    study_copy.run_cli(*command, "--to-outputs=stack.model,general.member_logits")
    assert study_copy.executed_nodes == [
        "curate_categories",
        "general.train_member",
        "general.score_member",
    ]


def test_pipelines_are_connected_tagged_and_layered(study):
    with chdir(study.directory), start_kedro().create() as session:
        catalog = session.load_context().catalog
    for name in (*VARIANTS, "stack"):
        whole = pipelines[
            "controls" if name != "stack" and VARIANTS[name].is_control else f"beacon_{name}"
        ]
        assert "report" in whole.from_inputs(f"{name}.logits").all_outputs()

    def get_layers(names):
        datasets = (catalog.get(name) for name in names if not name.startswith("param"))
        return {dataset.metadata["kedro-viz"]["layer"] for dataset in datasets}

    # kedro-viz also draws each namespace as one box, from its inputs to its outputs.
    edges = set()
    for pipeline in pipelines.values():
        assert all(node.tags for node in pipeline.nodes)
        edges |= {(tuple(node.inputs), tuple(node.outputs)) for node in pipeline.nodes}
        for namespace in {prefix for node in pipeline.nodes for prefix in node.namespace_prefixes}:
            if namespace:
                box = pipeline.only_nodes_with_namespaces([namespace])
                edges.add((tuple(box.inputs()), tuple(box.outputs())))
    order = graphlib.TopologicalSorter()
    for inputs, outputs in edges:
        for before, after in product(get_layers(inputs), get_layers(outputs)):
            order.add(after, *{before} - {after})
    assert next(order.static_order()) == "raw"


def test_registry_has_category_nodes_without_a_session(tmp_path):
    script = (
        "from kedro.framework.project import configure_project, pipelines; "
        "configure_project('beacon'); print([node.name for node in pipelines['categories'].nodes])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "neural.train_member" in printed


def test_run_reports_an_unwritable_data_directory(workspace):
    (workspace.directory / "data").write_text("a file in the way")
    assert "Check the permissions" in workspace.run_failing(*M3)


def test_tfidf_control_uses_the_disease_rule_and_spare_rows(study_copy):
    def run_control(spare_rows):
        overrides = f"curation.caps.eligible_other_cancer=9,stack.spare_rows={spare_rows}"
        study_copy.run_cli("run", "--to-outputs=baseline_predictions", "--params", overrides)
        rows = pd.read_parquet(study_copy.get_stored_path("07*/base/baseline_predictions.parquet"))
        return rows[rows["system"] == "TF-IDF"]

    with_spares = run_control(1000)
    assert (with_spares.loc[~with_spares["target"], "probability"] == 0).all()
    assert not with_spares["logit"].equals(run_control(0)["logit"])


@pytest.mark.parametrize(
    ("policy", "expected"), [({}, True), ({"OMP_WAIT_POLICY": "active"}, False)]
)
def test_import_limits_openmp_spinning_unless_the_user_sets_a_policy(policy, expected):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("OMP_", "GOMP_"))}
    script = "import beacon, os; print('GOMP_SPINCOUNT' in os.environ)"
    output = subprocess.check_output([sys.executable, "-c", script], env=inherited | policy)
    assert output.decode().strip() == str(expected)


def test_cached_run_imports_no_heavy_library(study_copy):
    script = (
        "import sys; from beacon.__main__ import main; main(['--pipeline=beacon_m3']); "
        "print({'torch', 'sklearn', 'matplotlib'} & sys.modules.keys())"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=study_copy.directory)
    assert output.decode().splitlines()[-1] == "set()"
