"""Losses beyond PyTorch's own."""

import torch
from torch.nn.functional import cross_entropy, normalize

CONTRASTIVE_TEMPERATURE = 0.1


def compute_focal_loss(logits: torch.Tensor, labels: torch.Tensor, gamma: float) -> torch.Tensor:
    """Compute the focal loss.

    Args:
        logits: [statements, classes].
        labels: Class indices [statements], or probabilities [statements, classes].
        gamma: The focusing exponent γ. 0 gives cross-entropy.

    Returns:
        The mean of -(1 - p)^γ log p, where -log p is a statement's cross-entropy.
    """
    losses = cross_entropy(logits, labels, reduction="none")
    # The floor keeps the gradient finite at p = 1 when γ < 1.
    return ((-torch.expm1(-losses)).clamp(min=1e-12) ** gamma * losses).mean()


def compute_contrastive_loss(vectors: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Compute the supervised contrastive loss, which is low when each class forms a cluster.

    Args:
        vectors: One per statement: [statements, width].
        labels: Class indices: [statements].

    Returns:
        The mean over statements of -log softmax(cosine / temperature) at the other statements
        of the same class. A statement that is alone in its class contributes 0.
    """
    unit = normalize(vectors, dim=1)
    is_self = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    scores = ((unit @ unit.T).float() / CONTRASTIVE_TEMPERATURE).masked_fill(is_self, -1e4)
    is_positive = (labels[:, None] == labels) & ~is_self
    totals = (scores.log_softmax(dim=1) * is_positive).sum(dim=1)
    return -(totals / is_positive.sum(dim=1).clamp(min=1)).mean()
