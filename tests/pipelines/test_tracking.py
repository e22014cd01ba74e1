import shutil
import socket
from urllib.parse import quote

import pytest
from support import Workspace, get_quick_parameters

import beacon


@pytest.fixture
def tracked(study, tmp_path, tiny_encoder, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    workspace = Workspace(tmp_path / "my study %41", tiny_encoder)
    shutil.copytree(study.directory / "data", workspace.directory / "data", symlinks=True)
    workspace.write_parameters(get_quick_parameters(tiny_encoder) | {"tracking": True})
    return workspace


def test_each_model_is_logged_once_under_a_path_with_url_syntax(tracked):
    for models in ("m1.model", "m1.model,m3.model", "m1.model"):
        tracked.run_cli("run", f"--to-outputs={models}")
    assert [path.name for path in tracked.directory.parent.iterdir()] == ["my study %41"]
    assert {path.name for path in tracked.directory.iterdir()} == {"conf", "data"}
    from mlflow import MlflowClient  # after the run, which turns its telemetry off

    client = MlflowClient(f"sqlite:///{quote(str(tracked.directory))}/data/mlflow.db")
    runs = client.search_runs([client.get_experiment_by_name("base").experiment_id])
    assert sorted(run.info.run_name for run in runs) == ["m1, seed 42", "m3, seed 42"]
    for run in runs:
        record = beacon.Screener.load(run.data.tags["model"]).record
        assert run.data.metrics["validation_f1"] == round(record.validation_f1, 4)
        assert run.data.params["training.epochs"] == "2"


@pytest.mark.parametrize(
    "uri", ["nowhere://store", "mysql://127.0.0.1:{}/a", "http://127.0.0.1:{}"]
)
def test_tracking_failure_is_one_warning(tracked, monkeypatch, caplog, uri):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri.format(closed_port.getsockname()[1]))
        assert "Model M1" in tracked.run_cli("run", "--to-outputs=m1.model").stdout
    assert caplog.text.count("logging to MLflow failed") == 1
