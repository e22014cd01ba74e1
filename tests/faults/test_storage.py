import errno
import json
import shutil

import numpy as np
import pytest
from safetensors import SafetensorError
from support import ROOT

import beacon
from beacon.datasets import TensorDataset
from beacon.framework.start import start_kedro
from beacon.stats.metrics import compute_row_metrics
from beacon.training import fitting

M3 = ("run", "--to-outputs", "m3.model")
WEIGHTS = "06*/base/m3/seed_42/weights.safetensors"
PREDICTIONS = "07*/base/m3/seed_42/predictions.parquet"


def test_run_logs_and_recomputes_a_damaged_artifact(study_copy, caplog):
    weights = study_copy.get_stored_path(WEIGHTS)
    good = weights.read_bytes()
    weights.write_bytes(good[:-8] + bytes(8))
    study_copy.run_cli(*M3)
    assert f"{weights} is damaged" in caplog.text
    assert study_copy.executed_nodes == ["m3.train_classifier"]
    assert study_copy.get_stored_path(WEIGHTS).read_bytes() == good


def test_run_rejects_a_version_of_a_newer_format(study_copy):
    (study_copy.get_stored_path(WEIGHTS).parent / "version.json").write_text('{"format": 99}')
    assert "Upgrade BEACoN" in study_copy.run_failing(*M3)


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "Free some space"),
        (SafetensorError("Error while serializing: I/O error"), "Free some space"),
        (KeyboardInterrupt(), "Aborted"),
    ],
)
def test_interrupted_save_leaves_no_version(workspace, monkeypatch, study, error, remedy):
    def fail(self, data, path):
        path.write_bytes(b"half")
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(TensorDataset, "write_file", fail)
        assert remedy in workspace.run_failing(*M3)
    assert not list(workspace.directory.glob("data/04*/base/embeddings.safetensors/*"))
    workspace.run_cli(*M3)
    assert "build_corpus" not in workspace.executed_nodes
    assert (
        workspace.get_stored_path(PREDICTIONS).read_bytes()
        == study.get_stored_path(PREDICTIONS).read_bytes()
    )


def test_out_of_memory_error_names_the_remedy(study_copy, monkeypatch):
    monkeypatch.setattr(fitting, "train_network", lambda *_: fitting.torch.empty(2**50))
    assert "Lower training.batch_size" in study_copy.run_failing(*M3, "--params", "seed=1")


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ("training.head_rate=1e30", "The loss is not finite"),
        ("curation.caps.eligible_target=1", "and needs both"),
        ("curation.caps.eligible_target=12,smote.k_neighbors=15", "smote.k_neighbors="),
    ],
)
def test_node_error_names_the_remedy(study_copy, change, remedy):
    assert remedy in study_copy.run_failing("run", "--to-outputs", "m2.model", "--params", change)


def test_unreachable_hub_names_the_remedy(workspace, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    message = workspace.run_failing(*M3, "--params", "encoder.name=example/not-downloaded")
    assert "set encoder.name to its directory" in message


@pytest.mark.parametrize("exact", [True, False])
def test_model_directory_of_format_1_still_loads(exact):
    fixtures = ROOT / "tests" / "fixtures" / "format_1"
    expected = json.loads((fixtures / "expected.json").read_text())
    screener = beacon.Screener.load(fixtures / "model", exact=exact)
    found = screener.predict_proba(expected["texts"], condition="breast cancer")
    np.testing.assert_allclose(found, expected["exact" if exact else "fast"], atol=0.01)
    categories = beacon.Categorizer.load(fixtures / "categorizer").predict(expected["texts"])
    assert categories["category"].tolist() == expected["categories"]


def test_stored_weights_have_default_permissions(study, tmp_path):
    model = shutil.copytree(study.get_stored_path("06*/base/m3/seed_42/model"), tmp_path / "model")
    assert len({path.stat().st_mode for path in model.rglob("*") if path.is_file()}) == 1


def test_results_of_format_1_open_and_stay_beside_new_ones(workspace):
    shutil.copytree(ROOT / "tests/fixtures/results_format_1/data", workspace.directory / "data")
    old = workspace.get_stored_path(PREDICTIONS)
    with start_kedro().create(workspace.directory) as session:
        catalog = session.load_context().catalog
    validation = catalog.load("m3.predictions").query("part == 'validation'")
    assert compute_row_metrics(validation)["f1"] == catalog.load("m3.run_summary")["validation_f1"]
    assert catalog.load("corpus_summary")["kept"] == 1003
    assert len(catalog.load("general.history")["epochs"]) == 2
    workspace.run_cli(*M3)
    workspace.run_cli("clean", "--yes")
    assert old.is_file()
    assert workspace.get_stored_path(PREDICTIONS) != old


def test_format_1_model_keeps_the_rule_and_the_tokens_that_it_was_trained_with():
    screener = beacon.Screener.load(ROOT / "tests/fixtures/format_1/model")
    known, new = screener.predict_proba(["Adults"] * 2, condition=["TNBC", "mTNBC"])
    assert known > new == 0
    over, under = screener.members["ngrams"].logits(["Age >= 18 years", "Age < 18 years"])
    np.testing.assert_array_equal(over, under)


def test_format_2_model_keeps_its_disease_rule():
    """Its wordings are stored, but the matcher is code: a change to that can fail here."""
    fixtures = ROOT / "tests/fixtures/format_2"
    expected = json.loads((fixtures / "expected.json").read_text())
    screener = beacon.Screener.load(fixtures / "model")
    found = screener.predict_proba(["Age >= 18 years"] * len(expected), condition=expected)
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-6)


def test_exported_models_of_format_3_score_as_they_did():
    fixtures = ROOT / "tests/fixtures/format_3"
    expected = json.loads((fixtures / "expected.json").read_text())
    screener = beacon.Screener.load(fixtures / "model")
    found = screener.predict_proba(expected["texts"], "breast cancer")
    np.testing.assert_allclose(found, expected["probabilities"], atol=0.01)
    categories = beacon.Categorizer.load(fixtures / "categorizer").predict(expected["texts"])
    assert categories["category"].tolist() == expected["categories"]
