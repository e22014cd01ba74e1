import numpy as np
import pandas as pd
import pytest
import torch
from support import save_tiny_encoder

from beacon.config.parameters import Transformer
from beacon.errors import BeaconError
from beacon.training.batching import DeviceTokens
from beacon.training.checkpoints import CheckpointStore
from beacon.training.encoder import Encoder
from beacon.training.fitting import fit_network
from beacon.training.loop import plan_epochs
from beacon.training.losses import compute_focal_loss
from beacon.training.networks import CategoryHead, Network, rebuild_network
from beacon.training.prediction import predict_outputs
from beacon.training.step import TrainingStep

ROWS = pd.DataFrame(
    {"input": ["adult women", "no prior surgery at all"] * 24, "label": [1, 0] * 24}
)


class InterruptionError(Exception):
    pass


class InterruptingStore(CheckpointStore):
    def __init__(self, path, last_step):
        super().__init__(path, every_seconds=0)
        self.last_step = last_step

    def save(self, groups, progress):
        super().save(groups, progress)
        if progress["step"] == self.last_step:
            raise InterruptionError


@pytest.fixture
def fit(parameters, tiny_encoder):
    def fit_tiny_network(
        seed=0,
        validation_metric=lambda logits: float(logits[0]),
        store=None,
        weight=1.0,
        **training,
    ):
        settings = parameters(training={"batch_size": 16, "epochs": 3} | training)
        encoder = Encoder.load(str(tiny_encoder), 48)
        rows = ROWS.assign(count=1, weight=weight)
        validation = (ROWS["input"][:2].tolist(), validation_metric)
        network = Transformer(training=settings.training, **settings.model.model_dump())
        return fit_network(encoder, rows, 2, validation, network, seed, store)

    return fit_tiny_network


def are_results_equal(first, second):
    return first[1] == second[1] and all((first[0][k] == second[0][k]).all() for k in first[0])


@pytest.mark.parametrize("precision", ["full", "mixed"])
def test_fit_network_is_deterministic_for_a_seed(fit, precision):
    first = fit(precision=precision)
    assert first[1][-1]["loss"] < first[1][0]["loss"]
    if not torch.accelerator.is_available():
        assert are_results_equal(first, fit(precision=precision))
    assert not are_results_equal(first, fit(seed=1, precision=precision))


def test_early_stopping_restores_the_best_epoch(fit, tiny_encoder):
    scores, epoch_logits = iter([0.2, 0.9, 0.5, 0.9, 1.0]), []
    weights, history = fit(
        validation_metric=lambda logits: epoch_logits.append(logits) or next(scores), epochs=5
    )
    assert [epoch["validation_f1"] for epoch in history] == [0.2, 0.9, 0.5, 0.9]
    encoder = Encoder.load(str(tiny_encoder), 48)
    restored = predict_outputs(
        rebuild_network(encoder, weights), encoder.tokenize(ROWS["input"][:2].tolist())
    )
    np.testing.assert_array_equal(restored, epoch_logits[1])


@pytest.mark.parametrize("last_step", [1, 3, 5, 9])
def test_resumed_training_matches_uninterrupted(fit, tmp_path, last_step):
    with pytest.raises(InterruptionError):
        fit(store=InterruptingStore(tmp_path / "state", last_step))
    # A restart from step 0 would reach `last_step` and raise again.
    assert are_results_equal(fit(store=InterruptingStore(tmp_path / "state", last_step)), fit())


def test_averaged_epochs_returns_mean_of_last_epochs_without_early_stopping(fit):
    def fit_epochs(epoch_count, averaged_epochs):
        options = {"epochs": epoch_count, "averaged_epochs": averaged_epochs, "patience": 1}
        return fit(validation_metric=lambda _: 0.0, schedule="constant", **options)[0]

    third, fourth, averaged = fit_epochs(3, 1), fit_epochs(4, 1), fit_epochs(4, 2)
    assert not np.allclose(third["head.output.weight"], fourth["head.output.weight"])
    for name, actual in averaged.items():
        np.testing.assert_allclose(actual, (third[name] + fourth[name]) / 2, atol=1e-6)


def test_resumed_training_with_averaging_and_fgm_matches_uninterrupted(fit, tmp_path):
    options = {"averaged_epochs": 3, "adversarial_epsilon": 0.03}
    with pytest.raises(InterruptionError):
        fit(store=InterruptingStore(tmp_path / "state", 7), **options)
    assert are_results_equal(
        fit(store=InterruptingStore(tmp_path / "state", 7), **options), fit(**options)
    )


@pytest.mark.parametrize("model_type", ["bert", "albert"])
def test_adversarial_pass_has_higher_loss_than_clean_pass(parameters, tmp_path, model_type):
    encoder = Encoder.load(str(save_tiny_encoder(tmp_path, model_type)), 48)
    encoder.freeze_layers(1)
    network = Network(encoder, CategoryHead(encoder.width, 2, "mean", 0.0)).eval()
    tokens = DeviceTokens(encoder.tokenize(ROWS["input"].tolist()), torch.device("cpu"))
    losses = []

    def compute_loss(hidden, batch, indices):
        losses.append(compute_focal_loss(network.head(hidden, batch), indices % 2, gamma=0))
        return losses[-1]

    settings = parameters(training={"adversarial_epsilon": 0.03}).training
    run_step = TrainingStep(network, tokens, compute_loss, settings)
    returned = run_step(torch.arange(8), tokens.get_shape(np.arange(8)))
    clean, adversarial = losses
    assert returned == clean < adversarial - 1e-3


def test_checkpoint_store_ignores_damaged_file(fit, tmp_path):
    path = tmp_path / "state"
    with pytest.raises(InterruptionError):
        fit(store=InterruptingStore(path, 4))
    path.write_bytes(path.read_bytes()[:-9000] + bytes(9000))
    assert CheckpointStore(path, 60).load() is None
    assert are_results_equal(fit(store=CheckpointStore(path, 60)), fit())


def test_fit_network_names_remedy_for_non_finite_loss(fit):
    with pytest.raises(BeaconError, match=r"Lower training\.encoder_rate"):
        fit(weight=np.inf)


def test_plan_epochs_exhausts_pool_before_repeating(parameters):
    settings = parameters(training={"epochs": 3, "draws_per_epoch": 4}).training
    epochs = plan_epochs(np.array([1, 5, 2]), settings, seed=0)
    assert epochs.shape == (3, 4)
    assert np.bincount(epochs[:2].ravel()).tolist() == [1, 5, 2]
