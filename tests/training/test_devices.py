"""The training loop never waits for the device within a step, and CUDA agrees with the CPU."""

import numpy as np
import pandas as pd
import pytest
import torch
from support import save_tiny_encoder
from torch.overrides import TorchFunctionMode

from beacon.config.parameters import Transformer
from beacon.training import devices, step
from beacon.training import loop as training
from beacon.training.batching import Batch, DeviceTokens, Tokens
from beacon.training.encoder import Encoder
from beacon.training.fitting import fit_network

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
LENGTHS = np.random.default_rng(0).integers(1, 46, size=100)
ROWS = pd.DataFrame(
    {
        "input": [("adult " if n % 2 else "surgery ") * n for n in LENGTHS],
        "label": LENGTHS % 2,
        "count": 1,
        "weight": 1.0,
    }
)


@pytest.fixture
def fit_on_device(parameters, tiny_encoder):
    def fit(device, pooling="bilstm", dropout=0.0, encoder_path=tiny_encoder, **overrides):
        encoder = Encoder.load(str(encoder_path), 48)
        encoder.device_name = device
        settings = Transformer(
            pooling=pooling,
            lstm_size=8,
            dropout=dropout,
            encoder_dropout=dropout > 0,
            frozen_layers=None,
            training=parameters(training={"batch_size": 8, "epochs": 3} | overrides).training,
        )
        return fit_network(encoder, ROWS, 2, ([], lambda _: 0.0), settings, seed=0)

    return fit


def get_losses(result):
    return [epoch["loss"] for epoch in result[1]]


class HostTransferCounter(TorchFunctionMode):
    """Counts the calls that would read a tensor from a device, or copy host data to one."""

    NAMES = frozenset(
        {
            "item",
            "tolist",
            "numpy",
            "cpu",
            "nonzero",
            "__bool__",
            "__float__",
            "tensor",
            "as_tensor",
        }
    )
    call_count = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        has_array = any(isinstance(argument, np.ndarray) for argument in args)
        self.call_count += func.__name__ in self.NAMES or has_array
        return func(*args, **(kwargs or {}))


@pytest.mark.parametrize("pooling", ["bilstm", "mean"])
def test_train_host_transfers_do_not_grow_with_step_count(fit_on_device, pooling):
    call_counts = []
    for batch_size in (50, 5):
        with HostTransferCounter() as counter:
            fit_on_device("cpu", pooling, batch_size=batch_size, epochs=1, adversarial_epsilon=0.1)
        call_counts.append(counter.call_count)
    assert call_counts[0] == call_counts[1] > 0


def test_train_reports_first_non_finite_step_before_epoch_end(fit_on_device, monkeypatch):
    losses = iter([1.0, np.nan, np.nan, np.nan])  # a fifth step would raise StopIteration
    monkeypatch.setattr(training, "LOSS_CHECK_INTERVAL", 4)
    monkeypatch.setattr(step.TrainingStep, "__call__", lambda *_: torch.tensor(next(losses)))
    with pytest.raises(training.BeaconError, match="not finite at step 2"):
        fit_on_device("cpu")


def test_accelerator_batches_have_few_shapes_and_need_no_tensor_values():
    tokens = Tokens.from_lists([[1] * length for length in LENGTHS], [False] * len(LENGTHS))
    device_tokens = DeviceTokens(tokens, torch.device("meta"))  # reading a value would raise
    batches = np.random.default_rng(0).integers(len(LENGTHS), size=(500, 32))
    shapes = {device_tokens.get_shape(rows) for rows in batches}
    assert len(shapes) <= 4
    for shape in shapes:
        batch = Batch(device_tokens, torch.zeros(32, dtype=torch.long, device="meta"), shape)
        assert batch.ids.shape == (shape.token_count,)


@needs_cuda
@pytest.mark.parametrize(("pooling", "epsilon"), [("bilstm", 0), ("mean", 0), ("cls", 0.03)])
def test_cuda_training_matches_cpu_in_full_precision(fit_on_device, pooling, epsilon):
    expected, actual = (
        get_losses(fit_on_device(device, pooling, adversarial_epsilon=epsilon))
        for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(actual, expected, rtol=1e-2, atol=1e-5)


@needs_cuda
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_graph_replay_matches_eager_steps_with_dropout(fit_on_device, monkeypatch, dtype):
    for module in (devices, step):
        monkeypatch.setattr(module, "choose_dtype", lambda *_: dtype)
    actual = get_losses(fit_on_device("cuda", dropout=0.2))
    monkeypatch.setattr(training, "GraphedStep", lambda run_step, _: run_step)
    np.testing.assert_allclose(actual, get_losses(fit_on_device("cuda", dropout=0.2)), rtol=1e-3)
    assert actual[-1] < actual[0] / 2


@needs_cuda
def test_cuda_steps_replay_graphs_without_synchronisation(fit_on_device, monkeypatch):
    replay, replay_counts, warning_counts = torch.cuda.CUDAGraph.replay, [], []

    def count_replay(graph):
        replay_counts[-1] += 1
        replay(graph)

    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", count_replay)
    torch.cuda.set_sync_debug_mode("warn")
    try:
        for batch_size in (4, 1):
            replay_counts.append(0)
            with pytest.warns(UserWarning, match="synchronizing") as caught:
                fit_on_device("cuda", batch_size=batch_size, epochs=1)
            warning_counts.append(sum("synchronizing" in str(w.message) for w in caught))
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert replay_counts[1] >= len(ROWS) - 2  # all but the first step of each padded length
    assert warning_counts[1] <= warning_counts[0]


@needs_cuda
@pytest.mark.parametrize("model_type", ["xlm-roberta", "ernie", "xlnet"])
def test_cuda_training_supports_other_architectures(fit_on_device, tmp_path, model_type):
    path = save_tiny_encoder(tmp_path, model_type)
    losses = get_losses(fit_on_device("cuda", "mean", encoder_path=path, precision="mixed"))
    assert losses[-1] < losses[0] / 2
