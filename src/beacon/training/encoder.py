"""A pretrained transformer with its tokenizer, run without padding."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.linalg import vector_norm
from torch.nn.functional import scaled_dot_product_attention
from transformers import (
    AttentionInterface,
    AutoModel,
    AutoTokenizer,
    BertConfig,
    BertTokenizer,
    PreTrainedTokenizerFast,
)
from transformers import PreTrainedConfig as Config
from transformers.utils import logging as transformers_logging

from beacon.errors import BeaconError
from beacon.training.batching import Batch, Tokens
from beacon.training.devices import choose_device
from beacon.training.hub import create_encoder_error, locate_encoder

logger = logging.getLogger(__name__)
UNPADDED_ATTENTION = "beacon_unpadded"
# Architectures whose only step across tokens is the pluggable attention function.
UNPADDED_TYPES = {"bert", "roberta", "xlm-roberta"}
TOKENIZER_CHUNK_SIZE = 4096


def _compute_bucketed_attention(
    module: nn.Module,
    query: torch.Tensor,  # [1, heads, tokens, size], as are key and value
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    beacon_batch: Batch,
    scaling: float | None = None,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    # The CPU's 16-bit attention has a backward pass several times slower than the 32-bit one.
    dtype = torch.float32 if query.is_cpu and query.requires_grad else query.dtype
    padded = [beacon_batch.pad(x.squeeze(0).transpose(0, 1).to(dtype)) for x in (query, key, value)]
    with torch.autocast(query.device.type, enabled=False):
        attended = [
            scaled_dot_product_attention(
                q.transpose(1, 2),
                k.transpose(1, 2),
                v.transpose(1, 2),
                attn_mask=None if mask is None else mask[:, None, None, :],
                dropout_p=dropout,
                scale=scaling,
            ).transpose(1, 2)
            for q, k, v, mask in zip(*padded, beacon_batch.masks, strict=True)
        ]
    return beacon_batch.unpad(attended)[None], None


AttentionInterface.register(UNPADDED_ATTENTION, _compute_bucketed_attention)


class Encoder(nn.Module):
    """Maps a batch to one contextual vector per token: [tokens, width].

    Args:
        transformer: A transformers model without a head.
        tokenizer: Its fast tokenizer.
        max_length: The number of tokens at which statements are truncated.

    Raises:
        BeaconError: If `max_length` exceeds the transformer's position limit.
    """

    def __init__(self, transformer: Any, tokenizer: Any, max_length: int) -> None:
        super().__init__()
        config = transformer.config
        self.transformer = transformer
        self.tokenizer = tokenizer
        self.max_length = max_length
        self.name: str = config.name_or_path
        self.device_name = "auto"  # the device of every network on this encoder
        self.width: int = config.hidden_size
        # RoBERTa numbers its positions from just past the padding id.
        self._first_position = config.pad_token_id + 1 if "roberta" in config.model_type else 0
        self.unpadded = config.model_type in UNPADDED_TYPES
        if self.unpadded:
            transformer.set_attn_implementation(UNPADDED_ATTENTION)
        limit = getattr(config, "max_position_embeddings", -1) - self._first_position
        if 0 < limit < max_length:
            raise BeaconError(f"This encoder reads {limit} tokens; lower encoder.max_length.")

    @property
    def device(self) -> torch.device:
        """The device that `device_name` selects."""
        return choose_device(self.device_name)

    @classmethod
    def load(cls, name: str, max_length: int, lowercase: bool | None = None) -> Encoder:
        """Load a pretrained encoder. Code stored with it is never run.

        Args:
            name: A model name on the Hugging Face Hub, or a directory.
            max_length: The number of tokens at which statements are truncated.
            lowercase: Whether to lowercase text, or None for the encoder's own setting.

        Returns:
            The encoder.

        Raises:
            BeaconError: If the files cannot be fetched or read, or hold no vocabulary.
        """
        _silence_transformers()
        casing = {} if lowercase is None else {"do_lower_case": lowercase}
        directory, options = str(locate_encoder(name)), {}
        try:
            config, _ = Config.get_config_dict(directory)
            if config and "model_type" not in config:
                # BioBERT's layout: a bare BERT config and vocabulary, and nothing on casing.
                tokenizer = _load_bare_bert_tokenizer(directory, lowercase)
                options["config"] = BertConfig.from_dict(config)
            else:
                tokenizer = AutoTokenizer.from_pretrained(
                    directory, trust_remote_code=False, **casing
                )
            transformer = _load_transformer(directory, **options)
        except (OSError, ValueError) as error:
            raise create_encoder_error(name, error) from error
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise BeaconError(
                f"The encoder {name} has no vocabulary, so every word would be unknown. "
                "Put its vocab.txt or tokenizer.json beside config.json."
            )
        tokenizer.truncation_side = "right"
        return cls(transformer, tokenizer, max_length)

    @classmethod
    def restore(cls, directory: Path, max_length: int) -> Encoder:
        """Load the `directory` that `save` wrote, with the token limit `max_length`.

        This avoids AutoTokenizer, which would spend seconds on rebuilding the tokenizer.
        """
        _silence_transformers()
        tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(directory / "tokenizer.json"))
        return cls(_load_transformer(str(directory)), tokenizer, max_length)

    def save(self, directory: Path) -> None:
        """Write the transformer and the tokenizer to `directory`."""
        self.transformer.save_pretrained(directory)
        self.tokenizer.save_pretrained(directory)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """Return the tokens of `texts`, each truncated to `max_length`."""
        chunks = [Tokens.from_lists([], [])]
        for start in range(0, len(texts), TOKENIZER_CHUNK_SIZE):
            encodings = self.tokenizer(
                list(texts[start : start + TOKENIZER_CHUNK_SIZE]),
                truncation=True,
                max_length=self.max_length,
                return_attention_mask=False,
                return_token_type_ids=False,
            ).encodings
            overflowed = [bool(encoding.overflowing) for encoding in encodings]
            chunks.append(Tokens.from_lists([encoding.ids for encoding in encodings], overflowed))
        return Tokens.join(chunks)

    def keep_layers(self, layer_count: int) -> None:
        """Keep only the lowest `layer_count` layers. With 0, a token's vector is its embedding.

        Raises:
            BeaconError: If the encoder has fewer layers.
        """
        if layer_count > len(stack := self._get_layers()):
            raise BeaconError(f"This encoder has {len(stack)} layers; lower encoder.layers.")
        del stack[layer_count:]
        self.transformer.config.num_hidden_layers = layer_count

    def _get_layers(self) -> nn.ModuleList:
        return next(m for m in self.transformer.modules() if isinstance(m, nn.ModuleList))

    def freeze_layers(self, layer_count: int) -> None:
        """Freeze the embeddings and the lowest `layer_count` layers.

        Raises:
            BeaconError: If the encoder has fewer layers.
        """
        depth = self.transformer.config.num_hidden_layers
        if layer_count > depth:
            raise BeaconError(f"This encoder has {depth} layers; lower model.frozen_layers.")
        stack = self._get_layers()
        if len(stack) < depth and 0 < layer_count < depth:
            logger.info("This encoder's layers share weights, so only the embeddings are frozen.")
            layer_count = 0
        self.transformer.requires_grad_(False)
        stack[layer_count:].requires_grad_(True)

    def forward(self, batch: Batch, perturbation: torch.Tensor | None = None) -> torch.Tensor:
        """Encode a batch.

        Args:
            batch: The statements.
            perturbation: Added to the word embeddings [tokens, embedding width], after
                multiplication by their Frobenius norm.

        Returns:
            The last layer's vectors: [tokens, width].
        """
        keyword, inputs = "input_ids", batch.ids
        if perturbation is not None:
            words = self.transformer.get_input_embeddings()(batch.ids)
            keyword, inputs = "inputs_embeds", words + perturbation * vector_norm(words.detach())
        if self.unpadded:
            return self.transformer(
                **{keyword: inputs[None]},
                token_type_ids=torch.zeros_like(batch.ids)[None],
                position_ids=batch.positions[None] + self._first_position,
                beacon_batch=batch,
            ).last_hidden_state.squeeze(0)
        return batch.unpad(
            [
                self.transformer(**{keyword: bucket}, attention_mask=mask.long()).last_hidden_state
                for bucket, mask in zip(batch.pad(inputs), batch.masks, strict=True)
            ]
        )


def _silence_transformers() -> None:
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()


def _load_transformer(name: str, **options: Any) -> Any:
    return AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False, **options)


def _load_bare_bert_tokenizer(name: str, lowercase: bool | None) -> Any:
    tokenizer = BertTokenizer.from_pretrained(name, do_lower_case=bool(lowercase))
    words = set(tokenizer.get_vocab()) - set(tokenizer.all_special_tokens)
    if lowercase is None and all(word == word.lower() for word in words):
        return BertTokenizer.from_pretrained(name, do_lower_case=True)
    return tokenizer
