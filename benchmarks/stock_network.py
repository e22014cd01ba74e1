"""The paper's classifier, on stock PyTorch and transformers."""

from typing import Any

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pack_padded_sequence

from beacon.training.devices import choose_device, create_autocast


class Classifier(nn.Module):
    """A transformer with a BiLSTM head and one logit."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer
        self.lstm = nn.LSTM(transformer.config.hidden_size, 128, bidirectional=True)
        self.dropout = nn.Dropout(0.2)
        self.output = nn.Linear(256, 1)

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, labels: Any = None
    ) -> dict[str, torch.Tensor]:
        hidden = self.transformer(input_ids, attention_mask).last_hidden_state
        lengths = attention_mask.sum(1).cpu()
        packed = pack_padded_sequence(hidden, lengths, batch_first=True, enforce_sorted=False)
        # An LSTM over packed sequences is faster in float32 than in 16 bits.
        with torch.autocast(hidden.device.type, enabled=False):
            last = self.lstm(packed.float())[1][0]
            logits = self.output(self.dropout(torch.cat(tuple(last), dim=1))).squeeze(1)
        if labels is None:
            return {"logits": logits}
        return {"loss": binary_cross_entropy_with_logits(logits, labels.float()), "logits": logits}


def tokenize_padded(tokenizer: Any, texts: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the ids and the mask of `texts`, padded to 128 tokens as in the paper."""
    batch = tokenizer(
        texts, padding="max_length", truncation=True, max_length=128, return_tensors="pt"
    ).to(choose_device())
    return batch["input_ids"], batch["attention_mask"]


def create_mixed_autocast() -> torch.autocast:
    """Return BEACoN's mixed-precision context, so that the baselines use it too."""
    return create_autocast(choose_device(), "mixed")
