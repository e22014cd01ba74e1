"""Accelerators, simulated with fake tensors, and the Hub, simulated with a local cache."""

import os
import subprocess
import sys
from shutil import copytree

import pytest
import torch
from support import ROOT, save_tiny_encoder
from torch import nn
from torch._subclasses.fake_tensor import FakeTensorMode

from beacon.errors import BeaconError
from beacon.training import hub
from beacon.training.devices import choose_device, set_cudnn_precision
from beacon.training.encoder import Encoder
from beacon.training.networks import BiLstmHead
from beacon.training.step import apply_gradients


@pytest.fixture
def mock_cuda_device(monkeypatch):
    """Return a function that mocks a CUDA device of a given compute capability."""

    def patch_capability(*capability):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        choose_device.cache_clear()

    yield patch_capability
    choose_device.cache_clear()


def test_choose_device_skips_gpu_without_kernels(mock_cuda_device):
    mock_cuda_device(7, 0)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(BeaconError, match=r"no kernels .* 7\.0"):
        choose_device("cuda")
    mock_cuda_device(8, 6)
    assert choose_device("auto").type == "cuda"
    assert choose_device("cpu").type == "cpu"
    with pytest.raises(BeaconError, match="no such card"):
        choose_device("cuda:1")


@pytest.mark.skipif(torch.backends.mps.is_available(), reason="MPS is available")
def test_device_parameter_is_validated_first_and_keeps_cache(study_copy):
    assert "Apple Silicon" in study_copy.run_failing("run", "--params", "device=mps")
    assert study_copy.executed_nodes == []
    study_copy.run_cli("run", "--to-outputs=m3.model", "--params", "device=cpu")
    assert study_copy.executed_nodes == []


@pytest.mark.parametrize("device", ["mps", "cuda"])
def test_apply_gradients_clips_and_clears_on_accelerator(device):
    with FakeTensorMode(allow_non_fake_inputs=True):
        weight = nn.Parameter(torch.empty(4, device=device))
        weight.grad = torch.empty(4, device=device)
        optimizer = torch.optim.SGD([weight], foreach=False)
        apply_gradients([weight], optimizer, torch.amp.GradScaler(device, enabled=False), 1.0)
    assert weight.grad is None


def test_bilstm_head_runs_in_float32_without_autocast_on_cuda():
    calls = []

    class RecordingModule(nn.Module):
        def forward(self, bucket):
            calls.append((bucket.dtype, torch.is_autocast_enabled("cuda")))
            raise InterruptedError

    class SingleBucketBatch:
        starts = lengths = unpad = 1

        def pad(self, values, reverse):
            return [values]

    head = BiLstmHead(4, 2, 0.0)
    head.left_to_right = RecordingModule()
    torch.set_autocast_enabled("cuda", True)
    try:
        with FakeTensorMode(), pytest.raises(InterruptedError):
            head(torch.empty(1, 3, 4, dtype=torch.bfloat16, device="cuda"), SingleBucketBatch())
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert calls == [(torch.float32, False)]


def test_set_cudnn_precision_disables_tf32_in_full_precision():
    with set_cudnn_precision(torch.device("cuda"), "full"):
        assert not torch.backends.cudnn.allow_tf32
        assert torch.backends.cudnn.enabled
    assert torch.backends.cudnn.allow_tf32


def test_freeze_layers_keeps_shared_layers_trainable(tmp_path):
    encoder = Encoder.load(str(save_tiny_encoder(tmp_path, "albert", num_hidden_layers=4)), 16)
    encoder.freeze_layers(2)
    trained = [name for name, p in encoder.named_parameters() if p.requires_grad]
    assert any("attention" in name for name in trained)
    assert not any("embeddings" in name for name in trained)


def test_cached_encoder_loads_offline_and_hashes_only_model_files(
    tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("opened a connection"))
    repository = tmp_path / "models--someone--tiny"
    commits = [letter * 40 for letter in "abc"]
    for commit in commits:
        (copytree(tiny_encoder, repository / "snapshots" / commit) / "README.md").write_text(commit)
    save_tiny_encoder(repository / "snapshots" / commits[2], seed=1)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commits[0])

    assert Encoder.load("someone/tiny", 16).width == 32
    directories = [
        hub.locate_encoder("someone/tiny", revision) for revision in (None, *commits[1:])
    ]
    assert [directory.name for directory in directories] == commits
    first, same, other = map(hub.hash_encoder, directories)
    assert first == same != other


@pytest.mark.parametrize(
    ("published", "weights"),
    [(["model.safetensors"], "model.safetensors"), ([], "pytorch_model.bin")],
)
def test_locate_encoder_downloads_one_weight_format_last(monkeypatch, tmp_path, published, weights):
    small = ["config.json", "spiece.model", "vocab.txt"]
    repository_files = [
        *small,
        *published,
        "pytorch_model.bin",
        "README.md",
        "tf_model.h5",
        "onnx/vocab.txt",
    ]
    requests = []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda *_, **__: repository_files)
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download",
        lambda *_, **options: requests.append(options) or str(tmp_path),
    )
    assert hub.locate_encoder("someone/new", "v2") == tmp_path
    assert [options["allow_patterns"] for options in requests] == [small, [*small, weights]]
    assert {options["revision"] for options in requests} == {"v2"}


def test_encoder_loads_with_only_sentencepiece_vocabulary(tmp_path):
    import sentencepiece

    save_tiny_encoder(tmp_path, "xlnet")
    for file in tmp_path.glob("tokenizer*"):
        file.unlink()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["adults with cancer", "no prior surgery"] * 9),
        model_prefix=tmp_path / "spiece",
        vocab_size=22,
        minloglevel=2,
    )
    assert len(set(Encoder.load(str(tmp_path), 16).tokenize(["prior cancer"]).ids)) > 4


def test_onnx_runtime_writes_no_telemetry(tmp_path):
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"], str(tmp_path))
    environment = {k: v for k, v in os.environ.items() if k not in ("ORT_DISABLE_TELEMETRY", "CI")}
    script = "import beacon, sys; beacon.Screener.load(sys.argv[1]).predict_proba('Adults', 'DCIS')"
    model = ROOT / "tests/fixtures/format_1/model"
    subprocess.run([sys.executable, "-c", script, model], env=environment | homes, check=True)
    assert not [
        path
        for path in tmp_path.rglob("*")
        if "onnx" in str(path).lower().removeprefix(str(tmp_path))
    ]
