"""The one training loop: AdamW, early stopping, and checkpoints that resume exactly."""

import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field

import numpy as np
import torch
from tqdm import tqdm

from beacon.config.parameters import Training
from beacon.config.records import Epoch
from beacon.errors import BeaconError
from beacon.training.batching import DeviceTokens, Tokens
from beacon.training.checkpoints import CheckpointStore, Tensors
from beacon.training.devices import set_cudnn_precision
from beacon.training.graphs import GraphedStep
from beacon.training.networks import Network, Weights
from beacon.training.step import LossFunction, TrainingStep

logger = logging.getLogger(__name__)
WARM_UP_FRACTION = 0.1
LOSS_CHECK_INTERVAL = 200  # steps; reading a loss makes the host wait for the device


@dataclass
class Progress:
    """The position and the history of a training, which a checkpoint stores as JSON."""

    step: int = 0
    epoch_loss: float = 0.0
    history: list[Epoch] = field(default_factory=list)

    @property
    def epochs_since_best(self) -> int:
        """The epochs since the best validation F1, or 0 without validation rows."""
        scores = [f1 for epoch in self.history if (f1 := epoch["validation_f1"]) is not None]
        return len(scores) - 1 - int(np.argmax(scores)) if scores else 0

    def record_losses(self, losses: list[float], steps_per_epoch: int) -> None:
        """Advance one step for each of `losses`, and add them to the mean over `steps_per_epoch`.

        Raises:
            BeaconError: If a loss is not finite.
        """
        for loss in losses:
            self.step += 1
            if not math.isfinite(loss):
                raise BeaconError(
                    f"The loss is not finite at step {self.step}. Lower "
                    "training.encoder_rate and training.head_rate, or set training.precision=full."
                )
            self.epoch_loss += loss / steps_per_epoch


def plan_epochs(counts: np.ndarray, settings: Training, seed: int) -> np.ndarray:
    """Draw the row indices of every epoch.

    Capped epochs continue through one shuffle, so no draw repeats before the pool is exhausted.

    Args:
        counts: How often each row occurs in the pool: [rows].
        settings: Gives `epochs`, and the cap `draws_per_epoch`.
        seed: The seed of the shuffles.

    Returns:
        Row indices: [epochs, draws].
    """
    pool = np.repeat(np.arange(len(counts)), counts)
    draws = min(len(pool), settings.draws_per_epoch or len(pool))
    total_draws = draws * settings.epochs
    rng = np.random.default_rng(seed)
    shuffles = [rng.permutation(pool) for _ in range(-(-total_draws // len(pool)))]
    return np.concatenate(shuffles)[:total_draws].reshape(settings.epochs, draws)


def train_network(
    network: Network,
    tokens: Tokens,
    epochs: np.ndarray,
    compute_loss: LossFunction,
    compute_validation_f1: Callable[[], float | None],
    settings: Training,
    checkpoints: CheckpointStore | None = None,
) -> tuple[Weights, list[Epoch]]:
    """Train a network on its encoder's device, and leave it holding the returned weights.

    Args:
        network: The network. Only tensors that require a gradient are trained.
        tokens: The training statements.
        epochs: The statement indices of each epoch, from `plan_epochs`.
        compute_loss: Applies the head and the loss.
        compute_validation_f1: Scores the network, or returns None without validation rows.
        settings: The training parameters.
        checkpoints: Where the state is saved, and resumed from.

    Returns:
        The trained tensors of the best epoch, or their mean over the last
        `settings.averaged_epochs`; and a record of each epoch.

    Raises:
        BeaconError: If the loss is not finite.
    """
    device = network.encoder.device
    device_tokens, device_epochs = DeviceTokens(tokens, device), torch.from_numpy(epochs).to(device)
    training_step = TrainingStep(network.to(device), device_tokens, compute_loss, settings)
    run_step = GraphedStep(training_step, device) if training_step.is_capturable else training_step
    steps_per_epoch = -(-epochs.shape[1] // settings.batch_size)
    total_steps = steps_per_epoch * len(epochs)
    losses = torch.empty(total_steps, device=device)

    best: Tensors = {}
    progress = Progress()
    if checkpoints and (saved := checkpoints.load()):
        groups, metadata = saved
        training_step.load_state(groups, metadata.pop("scaler"))
        best, progress = groups.get("best", {}), Progress(**metadata)
        logger.info("Resuming at step %d of %d.", progress.step, total_steps)

    progress_bar = tqdm(desc="Training", total=total_steps, initial=progress.step, disable=None)
    with progress_bar, set_cudnn_precision(device, settings.precision):
        network.train()
        for step in range(progress.step, total_steps):
            if not settings.averaged_epochs and progress.epochs_since_best >= settings.patience:
                break
            epoch, index = divmod(step, steps_per_epoch)
            rows = np.s_[epoch, index * settings.batch_size : (index + 1) * settings.batch_size]
            training_step.set_lr_scale(_get_lr_scale(step, total_steps, settings))
            losses[step] = run_step(device_epochs[rows], device_tokens.get_shape(epochs[rows]))
            progress_bar.update()

            is_epoch_end = index + 1 == steps_per_epoch
            is_checkpoint_due = checkpoints is not None and checkpoints.is_due()
            if is_epoch_end or is_checkpoint_due or (step + 1) % LOSS_CHECK_INTERVAL == 0:
                progress.record_losses(losses[progress.step : step + 1].tolist(), steps_per_epoch)
            if is_epoch_end:
                mean, f1 = progress.epoch_loss, compute_validation_f1()
                progress.history.append(
                    Epoch(epoch=epoch + 1, step=progress.step, loss=mean, validation_f1=f1)
                )
                progress.epoch_loss = 0.0
                progress_bar.clear()
                score = "" if f1 is None else f", validation F1 {f1:.4f}"
                logger.info("Epoch %d: loss %.4f%s", epoch + 1, mean, score)
                best = _select_weights(best, training_step.parameters, progress, settings)
                network.train()
            if checkpoints and is_checkpoint_due:
                groups, scaler_state = training_step.get_state()
                checkpoints.save(
                    groups | {"best": best}, asdict(progress) | {"scaler": scaler_state}
                )

    network.load_state_dict(best, strict=False)
    return {name: tensor.numpy() for name, tensor in best.items()}, progress.history


def _get_lr_scale(step: int, total_steps: int, settings: Training) -> float:
    if settings.schedule == "constant":
        return 1.0
    warm_up = max(1, round(WARM_UP_FRACTION * total_steps))
    return min((step + 1) / warm_up, (total_steps - step) / max(1, total_steps - warm_up))


def _select_weights(
    best: Tensors, current: Mapping[str, torch.Tensor], progress: Progress, settings: Training
) -> Tensors:
    """Return the running mean of the averaged epochs' weights, or else the best epoch's."""
    if settings.averaged_epochs:
        count = len(progress.history) - max(0, settings.epochs - settings.averaged_epochs)
    else:
        count = int(progress.epochs_since_best == 0)
    if count < 1:
        return best
    latest = {name: tensor.detach().to("cpu", copy=True) for name, tensor in current.items()}
    return latest if count == 1 else {k: best[k].lerp(v, 1 / count) for k, v in latest.items()}
