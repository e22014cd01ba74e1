"""One optimizer step, which never waits for the device, and the state that it updates."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn.functional import normalize

from beacon.config.parameters import Training
from beacon.training.batching import Batch, BatchShape, DeviceTokens
from beacon.training.checkpoints import Tensors
from beacon.training.devices import choose_dtype, create_autocast
from beacon.training.networks import Network

# (the encoder's output, its batch, the batch's statement indices on the device) -> scalar
type LossFunction = Callable[[torch.Tensor, Batch, torch.Tensor], torch.Tensor]


class TrainingStep:
    """Forward pass, backward pass, gradient clipping and AdamW update.

    Args:
        network: The network, already on the device of `tokens`.
        tokens: The training statements.
        compute_loss: Applies the head and the loss. It must not synchronise with the host.
        settings: The training parameters.

    Attributes:
        parameters: The trained tensors by name.
        is_capturable: Whether a CUDA graph can capture the step.
    """

    def __init__(
        self, network: Network, tokens: DeviceTokens, compute_loss: LossFunction, settings: Training
    ) -> None:
        self._network, self._tokens, self._settings = network, tokens, settings
        self._compute_loss = compute_loss
        self._device = device = tokens.device
        self.parameters = {name: p for name, p in network.named_parameters() if p.requires_grad}
        # The other architectures build their attention masks with host round trips.
        self.is_capturable = device.type == "cuda" and network.encoder.unpadded
        # A graph would freeze a Python float, so each learning rate is a tensor.
        rate_dtype = torch.float64 if device.type == "cpu" else torch.float32
        groups = [
            {
                "params": [p for name, p in self.parameters.items() if name.startswith(prefix)],
                "lr": torch.zeros((), dtype=rate_dtype, device=device),
                "peak_lr": rate,
            }
            for prefix, rate in (("encoder", settings.encoder_rate), ("head", settings.head_rate))
        ]
        self._optimizer = torch.optim.AdamW(
            groups, weight_decay=settings.weight_decay, fused=True, capturable=self.is_capturable
        )
        is_float16 = choose_dtype(device, settings.precision) == torch.float16
        self._scaler = torch.amp.GradScaler(device.type, enabled=is_float16)

    def set_lr_scale(self, scale: float) -> None:
        """Set each learning rate to `scale` times its peak."""
        for group in self._optimizer.param_groups:
            group["lr"].fill_(group["peak_lr"] * scale)

    def __call__(self, rows: torch.Tensor, shape: BatchShape) -> torch.Tensor:
        """Train on the statement indices `rows` of that `shape`, and return the loss."""
        batch = Batch(self._tokens, rows, shape)
        if epsilon := self._settings.adversarial_epsilon:
            # The fast gradient method: a second pass, on embeddings moved up the loss gradient.
            width = self._network.encoder.transformer.get_input_embeddings().embedding_dim
            origin = torch.zeros(shape.token_count, width, device=self._device, requires_grad=True)
            loss = self._backpropagate(batch, rows, origin)
            assert origin.grad is not None
            direction = normalize(origin.grad.ravel(), dim=0).view_as(origin)
            self._backpropagate(batch, rows, epsilon * direction)
        else:
            loss = self._backpropagate(batch, rows)
        parameters = list(self.parameters.values())
        apply_gradients(parameters, self._optimizer, self._scaler, self._settings.clip_norm)
        return loss

    def _backpropagate(
        self, batch: Batch, rows: torch.Tensor, perturbation: torch.Tensor | None = None
    ) -> torch.Tensor:
        with create_autocast(self._device, self._settings.precision):
            loss = self._compute_loss(self._network.encoder(batch, perturbation), batch, rows)
        self._scaler.scale(loss).backward()
        return loss.detach()

    def get_state(self) -> tuple[dict[str, Tensors], dict[str, Any]]:
        """Return the weights, optimizer state and random state, and the gradient scaler's state."""
        random_state = {self._device.type: self._get_rng_module().get_rng_state()}
        groups: dict[str, Any] = {"weights": self.parameters, "random": random_state}
        for index, state in self._optimizer.state_dict()["state"].items():
            groups[f"moments.{index}"] = state
        return groups, self._scaler.state_dict()

    def load_state(self, groups: dict[str, Tensors], scaler_state: dict[str, Any]) -> None:
        """Restore the `groups` and `scaler_state` of `get_state`, before the first step."""
        self._network.load_state_dict(groups["weights"], strict=False)
        optimizer_state = {
            int(name.removeprefix("moments.")): state
            for name, state in groups.items()
            if name.startswith("moments.")
        }
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": optimizer_state})
        if scaler_state:
            self._scaler.load_state_dict(scaler_state)
        if self._device.type in groups["random"]:  # absent after a change of device type
            self._get_rng_module().set_rng_state(groups["random"][self._device.type])

    def _get_rng_module(self) -> Any:
        return torch if self._device.type == "cpu" else torch.get_device_module(self._device)


def apply_gradients(
    parameters: list[nn.Parameter],
    optimizer: torch.optim.Optimizer,
    scaler: torch.amp.GradScaler,
    clip_norm: float | None,
) -> None:
    """Clip the gradients, update the parameters and clear the gradients.

    Args:
        parameters: The tensors that `optimizer` updates.
        optimizer: The optimizer.
        scaler: The scaler that scaled the loss.
        clip_norm: The maximum joint L2 norm of the gradients, or None for no clipping.
    """
    if clip_norm:
        scaler.unscale_(optimizer)
        # MPS lacks the kernels that handle all tensors at once.
        nn.utils.clip_grad_norm_(parameters, clip_norm, foreach=not parameters[0].is_mps)
    scaler.step(optimizer)
    scaler.update()
    optimizer.zero_grad()
