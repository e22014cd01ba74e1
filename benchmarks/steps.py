"""Training steps on identical batches, and the fraction of peak matmul throughput they reach."""

import tempfile
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer

from beacon.training.batching import DeviceTokens
from beacon.training.devices import choose_device, choose_dtype, create_autocast, describe_device
from beacon.training.encoder import Encoder
from beacon.training.networks import BiLstmHead, Network
from benchmarks.harness import ENCODER, Inputs, Result, time_call
from benchmarks.stock_network import Classifier, tokenize_padded

BATCH, WARM_UP, STEPS = 32, 3, 30


def run_benchmark(inputs: Inputs) -> list[Result]:
    from benchmarks.workloads import build_capped_corpus

    with tempfile.TemporaryDirectory() as directory:
        corpus, _ = build_capped_corpus(inputs, Path(directory), 1000)
    texts = corpus["input"].sample((WARM_UP + STEPS) * BATCH, replace=True, random_state=0).tolist()
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    return [compare_steps(AutoModel.from_pretrained(ENCODER), tokenizer, texts)]


def compare_steps(transformer: Any, tokenizer: Any, texts: list[str]) -> Result:
    """Time both networks on `texts` from the same weights, and compare their gradients."""
    device = choose_device()
    stock = Classifier(deepcopy(transformer)).to(device)
    encoder = Encoder(transformer, tokenizer, 128)
    ours = Network(encoder, BiLstmHead(encoder.width, 128, 0.2)).to(device)
    ours.head.output.load_state_dict(stock.output.state_dict())
    for lstm, suffix in ((ours.head.left_to_right, ""), (ours.head.right_to_left, "_reverse")):
        lstm.load_state_dict({n: stock.lstm.state_dict()[n + suffix] for n in lstm.state_dict()})
    tokens, (ids, mask) = encoder.tokenize(texts), tokenize_padded(tokenizer, texts)
    device_tokens = DeviceTokens(tokens, device)
    labels = (torch.arange(len(texts), device=device) % 3 == 0).float()
    batches = np.arange(len(texts)).reshape(-1, BATCH)
    forwards: dict[nn.Module, Callable[[np.ndarray], torch.Tensor]] = {
        stock: lambda rows: stock(ids[rows], mask[rows])["logits"],
        ours: lambda rows: ours(device_tokens.build_batch(rows)),
    }

    def run_backward(model: nn.Module, rows: np.ndarray, precision: str) -> None:
        model.zero_grad()
        with create_autocast(device, precision):
            logits = forwards[model](rows)
        binary_cross_entropy_with_logits(logits, labels[rows]).backward()

    gradients = []
    for model, inner in ((stock, stock.transformer), (ours, transformer)):
        for module in model.modules():  # no dropout, but cuDNN's LSTM has to stay in training
            module.training = isinstance(module, nn.LSTM)
        run_backward(model, batches[0], "full")
        gradients.append(torch.cat([p.grad.ravel() for p in inner.encoder.parameters()]))
    error = float((gradients[0] - gradients[1]).norm() / gradients[0].norm())

    def time_steps(model: nn.Module) -> float:
        optimizer = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)

        def train(subset: np.ndarray) -> float:
            for rows in subset:
                run_backward(model, rows, "mixed")
                optimizer.step()
            return float(next(model.parameters()).detach().sum())  # waits for the device

        train(batches[:WARM_UP])
        return time_call(train, batches[WARM_UP:]).seconds

    baseline_seconds, beacon_seconds = time_steps(stock), time_steps(ours)
    weights = sum(p.numel() for part in (transformer.encoder, ours.head) for p in part.parameters())
    rate = 6 * weights * tokens.lengths[WARM_UP * BATCH :].sum() / beacon_seconds / 1e9
    peak = _measure_peak_gflops(device)
    notes = (
        f"{tokens.lengths.mean():.0f} tokens a statement. Gradients differ by {error:.0e}. "
        f"{rate:,.0f} GFLOP/s, {rate / peak:.0%} of the peak of {peak:,.0f} "
        f"({describe_device(device, 'mixed')})."
    )
    return Result(
        f"{STEPS} training steps", baseline_seconds, beacon_seconds, 3, notes, error < 1e-2
    )


def _measure_peak_gflops(device: torch.device) -> float:
    size = 2048 if device.type == "cpu" else 8192
    matrix = torch.randn(size, size, device=device, dtype=choose_dtype(device, "mixed"))
    return 2 * size**3 / time_call(lambda: float((matrix @ matrix)[0, 0]), repeats=10).seconds / 1e9
