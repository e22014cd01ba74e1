"""Run a network over many statements."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.overrides import TorchFunctionMode
from tqdm import tqdm

from beacon.training.batching import DeviceTokens, Tokens, batch_by_length
from beacon.training.devices import choose_dtype, create_autocast, set_cudnn_precision
from beacon.training.networks import Network

TOKENS_PER_BATCH = {"cpu": 1024, "mps": 8192, "cuda": 16384}


class _OneDnnLinearMode(TorchFunctionMode):
    """Runs 32-bit linear layers on oneDNN. PyTorch's default, MKL, is half as fast on AMD."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is nn.functional.linear and len(args) == 3:
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **(kwargs or {}))


def _create_precision_context(device: torch.device, precision: str) -> AbstractContextManager[Any]:
    has_avx512 = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_f")
    is_float32 = choose_dtype(device, precision) == torch.float32
    if is_float32 and has_avx512 and torch.backends.mkldnn.is_available():
        return _OneDnnLinearMode()
    return create_autocast(device, precision)


@torch.no_grad()
def predict_outputs(
    network: Network, tokens: Tokens, precision: str = "full", progress_title: str | None = None
) -> np.ndarray:
    """Run a network in evaluation mode, on batches of similar length.

    Args:
        network: The network, which is moved to its encoder's device.
        tokens: The statements.
        precision: `full` or `mixed`.
        progress_title: The title of a progress bar in a terminal, or None for no bar.

    Returns:
        The outputs in the order of `tokens`: [statements, ...].
    """
    device = network.encoder.device
    network.to(device).eval()
    outputs = np.empty(0, dtype=np.float32)
    if not len(tokens):
        return outputs
    device_tokens = DeviceTokens(tokens, device)
    progress = tqdm(
        desc=progress_title,
        total=int(tokens.lengths.sum()),
        unit="token",
        unit_scale=True,
        mininterval=1,
        disable=None if progress_title else True,
        leave=False,
    )
    with (
        progress,
        _create_precision_context(device, precision),
        set_cudnn_precision(device, precision),
    ):
        for rows in batch_by_length(tokens, TOKENS_PER_BATCH[device.type]):
            values = network(device_tokens.build_batch(rows)).float().cpu().numpy()
            if not len(outputs):
                outputs = np.empty((len(tokens), *values.shape[1:]), dtype=np.float32)
            outputs[rows] = values
            progress.update(int(tokens.lengths[rows].sum()))
    return outputs
