"""A pretrained encoder under a head, fine-tuned with PyTorch."""

from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file

from beacon.config.parameters import Transformer
from beacon.config.records import History
from beacon.errors import BeaconError
from beacon.members import interface
from beacon.members.interface import Member, NetworkRecord, TrainingInputs, Weights
from beacon.training.devices import describe_device
from beacon.training.encoder import Encoder
from beacon.training.fitting import fit_network
from beacon.training.networks import rebuild_network
from beacon.training.prediction import predict_outputs

FINAL_FIT_LR_SCALE = 0.5


class NetworkMember(interface.TrainableMember):
    """A fine-tuned network.

    Args:
        record: The network's metadata.
        encoder: The pretrained encoder, which is modified in place.
        weights: The trained tensors by name.
    """

    record: NetworkRecord
    precision = "full"  # so that a statement's score does not depend on the hardware

    def __init__(self, record: NetworkRecord, encoder: Encoder, weights: Weights) -> None:
        self.record, self.network = record, rebuild_network(encoder, weights, record.pooling)
        named = self.network.named_parameters()
        self.cost = sum(values.numel() for name, values in named if "embeddings" not in name)

    @classmethod
    def fit(cls, settings: Transformer, inputs: TrainingInputs) -> tuple[Weights, History]:
        if settings.pooling == "bilstm" and inputs.class_count > 2:
            raise BeaconError("A BiLSTM head has two classes. Set pooling to mean or cls.")
        rows, initial_weights = inputs.rows, inputs.initial_weights
        class_sizes = rows["label"].map(rows["label"].value_counts()).to_numpy()
        repeats = np.rint((class_sizes.max() / class_sizes) ** settings.rebalance).astype(np.int64)
        counts = rows["count"].to_numpy() * repeats
        hardware = describe_device(inputs.encoder.device, settings.training.precision)
        if initial_weights:
            # A final fit sees the new rows, and as many draws of the old ones in expectation.
            is_old = (rows["part"] == "train").to_numpy()
            fraction = min(1.0, counts[~is_old].sum() / counts[is_old].sum())
            counts[is_old] = np.random.default_rng(inputs.seed).binomial(counts[is_old], fraction)
            settings = _get_final_fit_settings(settings)
            if not counts.any():
                return initial_weights, History(epochs=[], hardware=hardware)

        def compute_f1(logits: np.ndarray) -> float:
            return inputs.validation_metric(interface.expand_binary_logits(logits))

        weights, epochs = fit_network(
            inputs.encoder,
            rows.assign(count=counts),
            inputs.class_count,
            (inputs.validation_texts, compute_f1),
            settings,
            inputs.seed,
            inputs.checkpoints,
            initial_weights,
        )
        return weights, History(epochs=epochs, hardware=hardware)

    @classmethod
    def build(cls, settings: Transformer, encoder: Encoder, weights: Weights) -> Self:
        name, limit, pooling = encoder.name, encoder.max_length, settings.pooling
        record = NetworkRecord(kind=settings.kind, encoder=name, max_length=limit, pooling=pooling)
        return cls(record, encoder, weights)

    @classmethod
    def load(cls, record: NetworkRecord, directory: Path) -> Self:
        encoder = Encoder.restore(directory / "encoder", record.max_length)
        return cls(record, encoder, load_file(directory / "head.safetensors"))

    def save(self, directory: Path) -> None:
        self.network.save(directory)

    def logits(self, texts: list[str], progress_title: str | None = None) -> np.ndarray:
        tokens = self.network.encoder.tokenize(texts)
        outputs = predict_outputs(self.network, tokens, self.precision, progress_title)
        return interface.expand_binary_logits(outputs)

    def export(self) -> Member | None:
        from beacon.members.exported import OnnxMember
        from beacon.training.export import export_network

        if not self.network.encoder.unpadded:
            return None
        member = OnnxMember.create_temporary(self.record.model_copy(update={"kind": "onnx"}))
        export_network(self.network, member.directory)
        return member

    def count_truncated(self, texts: list[str]) -> int:
        return int(self.network.encoder.tokenize(texts).truncated.sum())


def _get_final_fit_settings(settings: Transformer) -> Transformer:
    training = settings.training
    rates = training.model_dump(include={"encoder_rate", "head_rate"})
    changes = {name: rate * FINAL_FIT_LR_SCALE for name, rate in rates.items()}
    changes |= {"epochs": 1, "draws_per_epoch": None}
    return settings.model_copy(update={"training": training.model_copy(update=changes)})
