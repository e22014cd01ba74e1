"""Runs as real processes: killed, side by side, and on a cluster."""

import os
import subprocess
import sys
import threading
import time

import pytest
import torch
from distributed import Client, LocalCluster
from support import ROOT, Workspace, get_quick_parameters

from beacon.cache.versions import list_versions

SWEEP = ("study", "--seeds=42,100", "--sweep=smote.ratio=0.5,1.0")  # the last is the default


@pytest.fixture(autouse=True)
def same_thread_count(monkeypatch):
    """Sums, and so results, depend on the number of threads."""
    monkeypatch.setenv("OMP_NUM_THREADS", str(torch.get_num_threads()))
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")


def read_predictions(workspace, variant, seed):
    return workspace.get_stored_path(
        f"07*/base/{variant}/seed_{seed}/predictions.parquet"
    ).read_bytes()


def read_sweep_report(workspace):
    """Up to the parameters, which differ in how often a checkpoint is saved."""
    return (
        (workspace.directory / "data/latest/sweep.html")
        .read_text()
        .partition("<details><summary>")[0]
    )


def is_training(workspace):
    return any(workspace.directory.glob("data/06*/**/checkpoints/[!.]*"))


@pytest.fixture(scope="module")
def undisturbed_report(tmp_path_factory, tiny_encoder):
    workspace = Workspace(tmp_path_factory.mktemp("sweep"), tiny_encoder)
    workspace.run_cli(*SWEEP)
    assert "smote.ratio=0.5" in read_sweep_report(workspace)
    assert "Trained on" in read_sweep_report(workspace)
    return read_sweep_report(workspace)


def test_killed_sweep_resumes_and_gives_the_same_report(
    workspace, tiny_encoder, undisturbed_report
):
    workspace.write_parameters(get_quick_parameters(tiny_encoder) | {"checkpoint_seconds": 0.05})
    with subprocess.Popen([sys.executable, "-m", "beacon", *SWEEP], cwd=workspace.directory) as run:
        first_report = workspace.directory / "data/latest/report.html"
        while run.poll() is None and not (first_report.exists() and is_training(workspace)):
            time.sleep(0.01)
        run.kill()
    assert run.returncode != 0
    workspace.run_cli(*SWEEP)
    trained = {node for node in workspace.executed_nodes if "train" in node}
    assert trained == {"m2.train_classifier"}  # the others do not depend on the ratio
    assert read_sweep_report(workspace) == undisturbed_report


def test_soak_script_reproduces_predictions_after_kills(workspace, tiny_encoder):
    workspace.write_parameters(get_quick_parameters(tiny_encoder) | {"checkpoint_seconds": 0.05})
    options = ["--to-outputs=m3.model", f"--conf-source={workspace.directory / 'conf'}"]
    command = [sys.executable, ROOT / "scripts/soak.py", "--kills=2", "--kills-per-run=2", "--"]
    printed = subprocess.check_output([*command, *options], text=True)
    assert printed.endswith("2 of 2 kills: identical predictions\n")


def test_concurrent_runs_share_stages_and_keep_their_results(workspace, study):
    command = [sys.executable, "-m", "beacon", "run", "--pipeline=beacon_m3", "--params"]
    runs = [
        subprocess.Popen(
            [*command, f"seed={seed}"], cwd=workspace.directory, stderr=subprocess.PIPE
        )
        for seed in (42, 100)
    ]
    logs = "".join(run.communicate()[1].decode() for run in runs)
    assert [run.returncode for run in runs] == [0, 0], logs
    for shared in ("03_primary/base/corpus.parquet", "04_feature/base/embeddings.safetensors"):
        assert len(list_versions(workspace.directory / "data" / shared)) == 1
    for seed in (42, 100):
        assert read_predictions(workspace, "m3", seed) == read_predictions(study, "m3", seed)


def test_cluster_sweep_matches_the_local_one_though_a_worker_is_killed(
    workspace, study, tiny_encoder, undisturbed_report
):
    workspace.write_parameters(get_quick_parameters(tiny_encoder) | {"checkpoint_seconds": 0})
    threads = {"OMP_NUM_THREADS": os.environ["OMP_NUM_THREADS"]}
    threads["MKL_NUM_THREADS"] = threads["OMP_NUM_THREADS"]
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        resources={"GPU": 1},
        env=threads,
    )
    killed, ended = [], threading.Event()

    def kill_a_busy_worker():
        while not ended.is_set() and not is_training(workspace):
            time.sleep(0.02)
        busy = next(address for address, tasks in client.processing().items() if tasks)
        killed.append(processes[busy])
        os.kill(processes[busy], 9)

    with cluster, Client(cluster) as client:
        processes = client.run(os.getpid)
        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        try:
            workspace.run_cli(*SWEEP, "--cluster", cluster.scheduler_address)
        finally:
            ended.set()
            killer.join()
    assert len(killed) == 1
    assert not [
        node for node in workspace.executed_nodes if "train" in node
    ]  # the workers did that
    for variant in ("m1", "m2", "m2_5", "m3"):
        for seed in (42, 100):
            assert read_predictions(workspace, variant, seed) == read_predictions(
                study, variant, seed
            )
    assert read_sweep_report(workspace) == undisturbed_report
    assert (
        len(list_versions(workspace.directory / "data/04_feature/base/embeddings.safetensors")) == 1
    )
