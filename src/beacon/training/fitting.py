"""Configure the training loop with each paper's head and loss."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from beacon.config.parameters import Transformer
from beacon.config.records import Epoch
from beacon.training.batching import Batch
from beacon.training.checkpoints import CheckpointStore
from beacon.training.encoder import Encoder
from beacon.training.loop import plan_epochs, train_network
from beacon.training.losses import compute_contrastive_loss, compute_focal_loss
from beacon.training.networks import BiLstmHead, CategoryHead, Network, Weights
from beacon.training.prediction import predict_outputs
from beacon.training.step import LossFunction

type Validation = tuple[Sequence[str], Callable[[np.ndarray], float]]


def fit_network(
    encoder: Encoder,
    rows: pd.DataFrame,
    class_count: int,
    validation: Validation,
    settings: Transformer,
    seed: int,
    checkpoints: CheckpointStore | None = None,
    initial_weights: Weights | None = None,
) -> tuple[Weights, list[Epoch]]:
    """Build a head on an encoder, and train both.

    Args:
        encoder: The pretrained encoder, which is modified in place.
        rows: The training rows; see `TrainingInputs.rows`.
        class_count: The number of classes.
        validation: The validation texts, and a function from their logits to an F1.
        settings: The architecture and the training parameters.
        seed: Seeds the head's initialization, dropout and the order of the rows.
        checkpoints: Where the state is saved, and resumed from.
        initial_weights: Trained tensors to start from.

    Returns:
        The trained tensors, and a record of each epoch.

    Raises:
        BeaconError: If the loss is not finite, or `settings` freezes more layers than exist.
    """
    torch.manual_seed(seed)
    build_head = _build_binary_head if settings.pooling == "bilstm" else _build_category_head
    head, compute_loss = build_head(encoder, class_count, rows, settings)
    if settings.frozen_layers is not None:
        encoder.freeze_layers(settings.frozen_layers)
    network = Network(encoder, head, settings.encoder_dropout).load_weights(initial_weights or {})
    texts, compute_f1 = validation
    tokens, training = encoder.tokenize(texts), settings.training
    return train_network(
        network,
        encoder.tokenize(rows["input"].tolist()),
        plan_epochs(rows["count"].to_numpy(), training, seed),
        compute_loss,
        lambda: compute_f1(predict_outputs(network, tokens, training.precision)) if texts else None,
        training,
        checkpoints,
    )


def _build_binary_head(
    encoder: Encoder, class_count: int, rows: pd.DataFrame, settings: Transformer
) -> tuple[torch.nn.Module, LossFunction]:
    """Build the BEACoN paper's BiLSTM with one logit, and its cross-entropy (equation 4)."""
    head = BiLstmHead(encoder.width, settings.lstm_size, settings.dropout)
    targets = torch.tensor(rows[["label", "weight"]].to_numpy(np.float32), device=encoder.device)

    def compute_loss(hidden: torch.Tensor, batch: Batch, indices: torch.Tensor) -> torch.Tensor:
        labels, weights = targets[indices].T
        return binary_cross_entropy_with_logits(head(hidden, batch), labels, weights)

    return head, compute_loss


def _build_category_head(
    encoder: Encoder, class_count: int, rows: pd.DataFrame, settings: Transformer
) -> tuple[torch.nn.Module, LossFunction]:
    """Build the ensemble paper's pooling head with a logit per class, and its focal loss."""
    head = CategoryHead(encoder.width, class_count, settings.pooling, settings.dropout)
    targets = labels = torch.tensor(rows["label"].to_numpy(int), device=encoder.device)
    if "shares" in rows:
        targets = torch.tensor(np.stack(rows["shares"]), device=encoder.device)

    def compute_loss(hidden: torch.Tensor, batch: Batch, indices: torch.Tensor) -> torch.Tensor:
        loss = compute_focal_loss(head(hidden, batch), targets[indices], settings.gamma)
        if weight := settings.contrastive_weight:
            vectors = head.pooling(hidden, batch)
            return loss + weight * compute_contrastive_loss(vectors, labels[indices])
        return loss

    return head, compute_loss
