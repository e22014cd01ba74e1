"""The project as Kedro's manual extends and runs it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import chdir
from functools import partial

import pandas as pd
import pytest
from kedro.framework.project import pipelines, settings
from kedro.pipeline import Node, Pipeline
from kedro.runner import ParallelRunner
from pluggy import HookimplMarker
from support import ROOT

import beacon
from beacon.__main__ import main
from beacon.framework.start import start_kedro

STEP = re.compile(r"(?:(Write|Append to) `([^`]+)`:\n\n)?```\w*\n(.*?)```", re.DOTALL)


def test_walk_through_adds_a_pipeline_a_variant_and_a_metric(study_copy):
    project = study_copy.directory
    for name in ("src", "conf"):
        shutil.copytree(ROOT / name, project / name, dirs_exist_ok=True, ignore=_ignore_local_conf)
    for name in ("pyproject.toml", ".telemetry"):
        shutil.copy(ROOT / name, project)
    manual = (ROOT / "docs/extending.md").read_text().partition("## A hook")[0]
    for action, path, content in STEP.findall(manual):
        if action:
            with (project / path).open("w" if action == "Write" else "a") as file:
                file.write(content)
        else:
            command = [sys.executable, "-m", *shlex.split(content)]
            environment = os.environ | {"PYTHONPATH": str(project / "src")}
            result = subprocess.run(
                command, cwd=project, env=environment, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stderr
    corpus = pd.read_parquet(study_copy.get_stored_path("03*/base/corpus.parquet"))
    lengths = pd.read_csv(project / "data/08_reporting/lengths.csv", index_col="label")
    expected = corpus.query("label")["input"].str.len().quantile(0.9)
    assert lengths.loc[True, "characters"] == pytest.approx(expected)
    assert re.findall(r"Running (\S+train\S+)", result.stderr) == ["doubled.train_classifier"]
    assert "Warning" not in result.stderr
    scores = pd.read_csv(project / "data/08_reporting/base/scores.csv").groupby("system").first()
    predictions = pd.read_parquet(
        study_copy.get_stored_path("07*/base/doubled/*/predictions.parquet")
    )
    negatives = predictions.query("part == 'test' and not label")
    assert scores.loc["doubled", "specificity"] == pytest.approx(1 - negatives["flagged"].mean())
    assert scores.loc["M3", "seeds"] == 2


def _ignore_local_conf(directory, _names):
    return ["local"] if directory.endswith("conf") else []


@pytest.fixture
def run_pipeline(workspace):
    def run(*nodes, runner=None, **parameters):
        pipelines["__default__"] = Pipeline(nodes)
        with start_kedro().create(workspace.directory, runtime_params=parameters) as session:
            return session.run(runner=runner)

    with start_kedro().create(workspace.directory) as session:
        session.load_context()
    yield run
    pipelines.configure("beacon.pipeline_registry")


def test_cache_separates_closures_in_a_session(run_pipeline):
    for factor in (2, 3):
        node = Node(lambda seed, k=factor: [seed * k], "params:seed", "own.history")
        assert run_pipeline(node)["own.history"].load() == [42 * factor]


def test_own_parameter_may_resemble_ours_if_a_node_reads_it(run_pipeline):
    node = Node(lambda epochs: [epochs], "params:epochs", "own.history")
    assert run_pipeline(node, epochs=3, colour="red")["own.history"].load() == [3]
    with pytest.raises(beacon.BeaconError, match="Did you mean seed"):
        run_pipeline(node, epochs=3, seeds=1)


def test_own_hook_receives_the_outputs(run_pipeline, request):
    class Recorder:
        @HookimplMarker("kedro")
        def after_node_run(self, outputs):
            self.outputs = outputs

    recorder = Recorder()
    request.addfinalizer(partial(settings.set, "HOOKS", settings.HOOKS))
    settings.set("HOOKS", (*settings.HOOKS, recorder))
    run_pipeline(Node(lambda seed: str(seed), "params:seed", "own.history"))
    assert recorder.outputs == {"own.history": "42"}


def test_python_m_beacon_takes_the_options_of_kedro_run(workspace):
    with chdir(workspace.directory):
        main(["--pipeline=data_curation"])
    assert workspace.get_stored_path("03*/base/corpus.parquet").is_file()


def test_killed_worker_is_a_one_line_error(run_pipeline):
    node = Node(partial(signal.raise_signal, signal.SIGKILL), None, "own.history", name="die")
    with pytest.raises(beacon.BeaconError, match=r"^A worker process was killed.*$"):
        run_pipeline(node, runner=ParallelRunner(1))
