"""Stored datasets on fsspec file systems, and the errors of a catalog."""

import os
import shutil
import socket
import subprocess
import time

import fsspec
import pandas as pd
import pytest
import yaml
from support import ROOT

from beacon.datasets import StoredDataset

S3_KEY, S3_SECRET = "test-key", "test-secret"


@pytest.fixture(scope="module")
def s3_credentials(tmp_path_factory):
    if not shutil.which("rclone") and not os.environ.get("CI"):
        pytest.skip("rclone is not installed")
    root = tmp_path_factory.mktemp("s3")
    (root / "bucket").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    options = ["--addr", f"127.0.0.1:{port}", "--auth-key", f"{S3_KEY},{S3_SECRET}"]
    with subprocess.Popen(["rclone", "serve", "s3", root, *options]) as server:
        for _ in range(300):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        endpoint = {"endpoint_url": f"http://127.0.0.1:{port}", "region_name": "us-east-1"}
        yield {"key": S3_KEY, "secret": S3_SECRET, "client_kwargs": endpoint}
        server.terminate()


def write_conf(workspace, name, content):
    (workspace.directory / "conf/local" / f"{name}.yml").write_text(yaml.safe_dump(content))


@pytest.mark.parametrize("protocol", ["memory", "s3"])
def test_run_stores_and_reuses_results_at_a_url(study_copy, study, request, protocol):
    credentials = request.getfixturevalue("s3_credentials") if protocol == "s3" else {}
    root = f"{protocol}://bucket/results"
    entries = yaml.safe_load((ROOT / "conf/base/catalog.yml").read_text())
    catalog = {
        f"m1.{name}": {
            "type": entries[f"{{variant}}.{name}"]["type"],
            "filepath": f"{root}/{name}",
            "versioned": True,
            "credentials": "store",
        }
        for name in ("weights", "history", "predictions", "finished_runs", "model")
    }
    write_conf(study_copy, "catalog", catalog)
    write_conf(study_copy, "credentials", {"store": credentials})
    assert f"Model M1: {root}/model/" in study_copy.run_cli("run", "--pipeline=beacon_m1").stdout
    assert "m1.train_classifier" in study_copy.executed_nodes
    assert {path.name for path in study_copy.directory.iterdir()} == {"conf", "data"}
    file_system = fsspec.filesystem(protocol, **credentials)
    (path,) = file_system.glob(f"{root}/predictions/*/predictions")
    expected = study.get_stored_path("07*/base/m1/seed_42/predictions.parquet").read_bytes()
    assert file_system.cat(path) == expected

    study_copy.run_cli("run", "--pipeline=beacon_m1")
    assert study_copy.executed_nodes == []
    file_system.pipe(path, b"damaged")
    study_copy.run_cli("run", "--to-outputs=m1.predictions")
    assert study_copy.executed_nodes == ["m1.apply_decision_rule"]


def test_run_rejects_wrong_s3_credentials_in_one_line(study_copy, s3_credentials):
    entry = {"type": "beacon.datasets.TableDataset", "filepath": "s3://bucket/rows"}
    write_conf(study_copy, "catalog", {"m1.training_set": entry | {"credentials": "store"}})
    write_conf(study_copy, "credentials", {"store": s3_credentials | {"secret": "wrong"}})
    message = study_copy.run_failing("run", "--to-outputs=m1.training_set")
    assert "credentials" in message
    assert "Traceback" not in message


def test_stored_dataset_delegates_to_any_stock_dataset(tmp_path):
    entry = {"type": "pandas.CSVDataset", "save_args": {"sep": ";"}, "load_args": {"sep": ";"}}
    table = pd.DataFrame({"a": [1], "b": [2]})
    StoredDataset(str(tmp_path / "rows.csv"), entry).save(table)
    assert next(tmp_path.glob("rows.csv/*/rows.csv")).read_text() == "a;b\n1;2\n"
    pd.testing.assert_frame_equal(StoredDataset(str(tmp_path / "rows.csv"), entry).load(), table)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"credentials": "absent"}, "credentials 'absent'"),
        ({"filepath": "unknown://bucket/corpus"}, "unknown"),
        ({"compression": "gzip"}, "compression"),
        ({"type": "beacon.datasets.Tables"}, "Tables"),
    ],
)
def test_run_reports_a_catalog_error_in_one_line(workspace, entry, expected):
    valid = {"type": "beacon.datasets.TableDataset", "filepath": "data/corpus"}
    write_conf(workspace, "catalog", {"corpus": valid | entry})
    (line,) = workspace.run_failing("run", "--to-outputs=corpus").splitlines()
    assert expected in line


@pytest.mark.parametrize(
    ("versions", "expected"),
    [("corpus:yesterday", "has no version yesterday"), ("corpse:yesterday", "corpse")],
)
def test_run_reports_a_bad_load_version_in_one_line(study_copy, versions, expected):
    message = study_copy.run_failing("run", "--pipeline=embedding", f"--load-versions={versions}")
    (line,) = message.splitlines()
    assert expected in line
