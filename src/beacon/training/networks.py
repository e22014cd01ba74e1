"""An encoder and a head. A head maps token vectors to one output per statement."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn

from beacon.training.batching import Batch
from beacon.training.encoder import Encoder

type Weights = dict[str, np.ndarray]


class Pooling(nn.Module):
    """Reduces token vectors [tokens, width] to one vector per statement: [statements, width].

    Args:
        pooling: `cls` for the first token's vector, or `mean` for the mean over tokens.
    """

    def __init__(self, pooling: str) -> None:
        super().__init__()
        self.pooling = pooling

    def forward(self, hidden: torch.Tensor, batch: Batch) -> torch.Tensor:
        hidden = hidden.float()
        if self.pooling == "cls":
            return batch.restore_order(hidden[batch.starts])
        buckets = zip(batch.pad(hidden), batch.masks, strict=True)
        masked = (padded if mask is None else padded * mask[..., None] for padded, mask in buckets)
        sums = torch.cat([bucket.sum(1) for bucket in masked])
        return batch.restore_order(sums / batch.lengths[:, None])


class BiLstmHead(nn.Module):
    """Equation 1: z = W h + b, where h concatenates the last states of both directions.

    Each direction is its own LSTM over right-padded input, and is read at the last real token. That
    equals a packed bidirectional LSTM, and keeps PyTorch's fused kernels. The output is one logit
    per statement: [statements].

    Args:
        width: The size of a token vector.
        size: The hidden size of each direction.
        dropout: The dropout probability of h.
    """

    def __init__(self, width: int, size: int, dropout: float) -> None:
        super().__init__()
        self.left_to_right = nn.LSTM(width, size, batch_first=True)
        self.right_to_left = nn.LSTM(width, size, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(2 * size, 1)

    def forward(self, hidden: torch.Tensor, batch: Batch) -> torch.Tensor:
        last_tokens = batch.starts + batch.lengths - 1
        # Under any autocast cuDNN's LSTM takes float16, whose small gradients vanish unscaled.
        with torch.autocast("cuda", enabled=False):
            hidden = hidden.float() if hidden.is_cuda else hidden
            states = [
                batch.unpad([lstm(bucket)[0] for bucket in batch.pad(hidden, reverse)])[last_tokens]
                for lstm, reverse in ((self.left_to_right, False), (self.right_to_left, True))
            ]
        # A 16-bit logit would tie statements that the model tells apart.
        with torch.autocast(hidden.device.type, enabled=False):
            logits = self.output(self.dropout(torch.cat(states, dim=1).float()))
        return batch.restore_order(logits.squeeze(1))


class CategoryHead(nn.Module):
    """Pooling, dropout and a linear layer, which give logits [statements, classes].

    Args:
        width: The size of a token vector.
        class_count: The number of classes.
        pooling: `cls` or `mean`.
        dropout: The dropout probability of the pooled vector.
    """

    def __init__(self, width: int, class_count: int, pooling: str, dropout: float) -> None:
        super().__init__()
        self.pooling = Pooling(pooling)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, class_count)

    def forward(self, hidden: torch.Tensor, batch: Batch) -> torch.Tensor:
        with torch.autocast(hidden.device.type, enabled=False):
            return self.output(self.dropout(self.pooling(hidden, batch)))


class Network(nn.Module):
    """An encoder followed by a head.

    Args:
        encoder: The encoder.
        head: Maps the encoder's output and its batch to one output per statement.
        encoder_dropout: Whether the encoder's dropout is active in training.
    """

    def __init__(self, encoder: Encoder, head: nn.Module, encoder_dropout: bool = True) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = head
        self.encoder_dropout = encoder_dropout

    def train(self, mode: bool = True) -> Network:
        super().train(mode)
        self.encoder.train(mode and self.encoder_dropout)
        return self

    def forward(self, batch: Batch) -> torch.Tensor:
        return self.head(self.encoder(batch), batch)

    def load_weights(self, weights: Weights) -> Network:
        """Load the trained tensors `weights` and return self. Frozen tensors keep their values."""
        tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
        self.load_state_dict(self.state_dict() | tensors)
        return self

    def save(self, directory: Path) -> None:
        """Write `encoder/` and `head.safetensors` to `directory`."""
        self.encoder.save(directory / "encoder")
        save_file(self.head.state_dict(prefix="head."), directory / "head.safetensors")


def rebuild_network(encoder: Encoder, weights: Weights, pooling: str = "bilstm") -> Network:
    """Return `encoder` with a head of type `pooling`, sized by and loaded from `weights`."""
    outputs, inputs = weights["head.output.weight"].shape
    if pooling != "bilstm":
        return Network(encoder, CategoryHead(inputs, outputs, pooling, 0.0)).load_weights(weights)
    return Network(encoder, BiLstmHead(encoder.width, inputs // 2, 0.0)).load_weights(weights)
