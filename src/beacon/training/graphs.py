"""Replay a training step from CUDA graphs, which launch all of its kernels in one call."""

import warnings
from collections.abc import Callable

import torch

from beacon.training.batching import BatchShape

type StepFunction = Callable[[torch.Tensor, BatchShape], torch.Tensor]


class GraphedStep:
    """Runs the first step of each batch shape eagerly, and later ones from a captured graph.

    The graphs share one memory pool, so a returned loss is valid only until the next call.

    Args:
        run_step: Maps statement indices and their shape to the loss. It must not synchronise
            with the host, and must keep its state in tensors that it updates in place.
        device: A CUDA device.
    """

    def __init__(self, run_step: StepFunction, device: torch.device) -> None:
        self._run_step = run_step
        self._stream = torch.cuda.Stream(device)
        self._pool = torch.cuda.graph_pool_handle()
        self._graphs: dict[BatchShape, tuple[torch.cuda.CUDAGraph, torch.Tensor, torch.Tensor]] = {}

    def __call__(self, rows: torch.Tensor, shape: BatchShape) -> torch.Tensor:
        """Run one step on the statement indices `rows` of that `shape`, and return its loss."""
        if shape not in self._graphs:
            return self._run_and_capture(rows.clone(), shape)
        graph, static_rows, static_loss = self._graphs[shape]
        static_rows.copy_(rows)
        graph.replay()
        return static_loss

    def _run_and_capture(self, rows: torch.Tensor, shape: BatchShape) -> torch.Tensor:
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream(rows.device))
        with torch.cuda.stream(self._stream), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "This instance was constructed with capturable=True")
            # This allocates the optimizer state and the libraries' workspaces outside the pool.
            loss = self._run_step(rows, shape)
            # Capture waits for the device, then records the kernels without running them.
            with torch.cuda.graph(graph, self._pool, self._stream, "thread_local"):
                self._graphs[shape] = graph, rows, self._run_step(rows, shape)
        return loss
