"""Select the device and the floating-point precision of networks."""

import logging
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import filterfalse

import torch

from beacon.errors import BeaconError

logger = logging.getLogger(__name__)


@cache
def choose_device(name: str = "auto") -> torch.device:
    """Return the device `name`. `auto` is a usable CUDA device, else Apple's MPS, else the CPU.

    Raises:
        BeaconError: If the named device cannot be used.
    """
    if name != "auto":
        if problem := _find_device_problem(torch.device(name)):
            raise BeaconError(f"device={name} cannot be used: {problem} Or set device=cpu.")
        return torch.device(name)
    device = next(filterfalse(_find_device_problem, map(torch.device, ("cuda", "mps", "cpu"))))
    if device.type != "cuda" and torch.cuda.is_available():
        logger.warning("The GPU is not used: %s", _find_device_problem(torch.device("cuda")))
    return device


def _find_device_problem(device: torch.device) -> str | None:
    if device.type == "mps" and not torch.backends.mps.is_available():
        return "it needs a Mac with Apple Silicon."
    if device.type != "cuda":
        return None
    if not torch.cuda.is_available() or (device.index or 0) >= torch.cuda.device_count():
        return "PyTorch sees no such card. Check the driver, and install a CUDA build of PyTorch."
    major, minor = torch.cuda.get_device_capability(device)
    names = [name for name in torch.cuda.get_arch_list() if name.startswith("sm_")]
    if 10 * major + minor < min((int(name[3:].rstrip("af")) for name in names), default=0):
        return (
            f"this PyTorch has no kernels for a card of compute capability {major}.{minor}. "
            "Install a build for an older CUDA version from pytorch.org."
        )
    return None


def choose_dtype(device: torch.device, precision: str) -> torch.dtype:
    """Return the dtype of matrix products on `device` at `precision`, `full` or `mixed`.

    Mixed precision uses 16 bits only if the hardware supports them; emulation would be slower.
    """
    if precision == "full":
        return torch.float32
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if has_bfloat16 else torch.float16
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return torch.bfloat16
    return torch.float32


def create_autocast(device: torch.device, precision: str) -> torch.autocast:
    """Return the autocast context for the dtype that `device` uses at `precision`."""
    dtype = choose_dtype(device, precision)
    if dtype == torch.float32:
        return torch.autocast(device.type, enabled=False)
    return torch.autocast(device.type, dtype)


def set_cudnn_precision(device: torch.device, precision: str) -> AbstractContextManager[object]:
    """Return a context that disables TF32 on a CUDA `device` if `precision` is `full`.

    By default, cuDNN rounds a 32-bit LSTM's products to TF32's ten mantissa bits.
    """
    if device.type != "cuda":
        return nullcontext()
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=precision != "full")


def describe_device(device: torch.device, precision: str) -> str:
    """Return the hardware name of `device` and its dtype at `precision`, for reports."""
    if device.type == "cuda":
        name = torch.cuda.get_device_name(device)
    elif device.type == "mps":
        name = "Apple MPS"
    else:
        processor = torch.cpu.get_capabilities().get("cpu_name") or "CPU"
        name = f"{processor}, {torch.get_num_threads()} threads"
    return f"{name}, {str(choose_dtype(device, precision)).removeprefix('torch.')}"
