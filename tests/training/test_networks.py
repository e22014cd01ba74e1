import json

import numpy as np
import pytest
import torch
from support import SPECIAL_TOKENS, save_tiny_encoder
from torch import nn
from transformers import AutoModel, BertConfig, BertForPreTraining

from beacon.errors import BeaconError
from beacon.training.batching import TOKEN_MULTIPLE, DeviceTokens
from beacon.training.encoder import Encoder
from beacon.training.losses import compute_contrastive_loss, compute_focal_loss
from beacon.training.networks import BiLstmHead, Network, Pooling
from beacon.training.prediction import predict_outputs

TEXTS = ["age", "prior chemotherapy for breast cancer " * 6, "no diabetes", "her2 positive disease"]
CPU = torch.device("cpu")


def compute_padded_states(directory, encoder):
    """The stock model on input padded to the full length, as the paper runs it."""
    inputs = encoder.tokenizer(TEXTS, padding="max_length", max_length=48, return_tensors="pt")
    stock = AutoModel.from_pretrained(directory).eval()
    mask = inputs["attention_mask"]
    return stock, stock(input_ids=inputs["input_ids"], attention_mask=mask).last_hidden_state, mask


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "ernie", "xlnet"])
def test_encoder_matches_stock_model_for_each_architecture(tmp_path, model_type):
    encoder = Encoder.load(str(save_tiny_encoder(tmp_path, model_type)), 48)
    _, states, mask = compute_padded_states(tmp_path, encoder)
    expected = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    pooled = predict_outputs(Network(encoder, Pooling("mean")), encoder.tokenize(TEXTS))
    np.testing.assert_allclose(pooled, expected.detach(), atol=1e-5)


def test_bilstm_logits_and_gradients_match_packed_lstm(tiny_encoder):
    encoder = Encoder.load(str(tiny_encoder), 48)
    network = Network(encoder, head := BiLstmHead(32, 8, 0.0)).eval()
    stock, states, mask = compute_padded_states(tiny_encoder, encoder)
    lstm = nn.LSTM(32, 8, bidirectional=True, batch_first=True)
    reverse = {f"{name}_reverse": value for name, value in head.right_to_left.state_dict().items()}
    lstm.load_state_dict(head.left_to_right.state_dict() | reverse)
    packed = nn.utils.rnn.pack_padded_sequence(states, mask.sum(1), True, enforce_sorted=False)
    expected = head.output(torch.cat(list(lstm(packed)[1][0]), dim=1)).squeeze(1)

    logits = network(DeviceTokens(encoder.tokenize(TEXTS), CPU).build_batch(np.arange(4)))
    torch.testing.assert_close(logits, expected)
    (logits + expected).sum().backward()
    actual_gradient, expected_gradient = (
        model.get_input_embeddings().weight.grad for model in (encoder.transformer, stock)
    )
    assert actual_gradient.abs().max() > 0.01
    torch.testing.assert_close(actual_gradient, expected_gradient, atol=1e-4, rtol=1e-3)


def test_encoder_linear_layers_receive_no_padding(tiny_encoder):
    encoder = Encoder.load(str(tiny_encoder), 48)
    token_counts = []
    layer = encoder.transformer.encoder.layer[0].intermediate.dense
    layer.register_forward_hook(
        lambda _, inputs, __: token_counts.append(inputs[0].shape[:-1].numel())
    )
    tokens = encoder.tokenize(TEXTS)
    rows = np.tile(np.arange(4), 8)
    encoder(DeviceTokens(tokens, CPU).build_batch(rows))
    assert 0 <= sum(token_counts) - tokens.lengths[rows].sum() < TOKEN_MULTIPLE


def test_tokenize_truncates_and_flags_long_statements(tiny_encoder):
    tokens = Encoder.load(str(tiny_encoder), 16).tokenize(TEXTS)
    assert (tokens.lengths.max(), tokens.truncated.tolist()) == (16, [False, True, False, False])


def write_biobert_layout(directory, words):
    """No model_type, no tokenizer config, and pretraining weights in PyTorch's old format."""
    config = BertConfig(vocab_size=8, hidden_size=8, num_hidden_layers=1, num_attention_heads=1)
    model = BertForPreTraining(config)
    torch.save(model.state_dict(), directory / "pytorch_model.bin")
    sizes = {k: v for k, v in config.to_dict().items() if "size" in k or k.startswith("num_")}
    (directory / "config.json").write_text(json.dumps(sizes))
    if words:
        (directory / "vocab.txt").write_text("\n".join(SPECIAL_TOKENS + words))
    return model


@pytest.mark.parametrize(("words", "ids"), [(["her", "HER"], [6, 5]), (["her", "age"], [5, 5])])
def test_encoder_loads_biobert_layout_with_weights_and_casing(tmp_path, words, ids):
    published = write_biobert_layout(tmp_path, words)
    encoder = Encoder.load(str(tmp_path), 16)
    encoder.save(tmp_path / "saved")
    for loaded in (encoder, Encoder.restore(tmp_path / "saved", 16)):
        assert loaded.tokenize(["HER her"]).ids[1:-1].tolist() == ids
        weights = loaded.transformer.get_input_embeddings().weight
        assert torch.equal(weights, published.get_input_embeddings().weight)


def test_encoder_load_rejects_missing_vocabulary(tmp_path):
    write_biobert_layout(tmp_path, [])
    with pytest.raises(BeaconError, match="no vocabulary"):
        Encoder.load(str(tmp_path), 16)


def test_focal_loss_equals_cross_entropy_at_gamma_zero_and_discounts_confident_rows():
    logits, labels = torch.randn(20, 5), torch.arange(20) % 5
    torch.testing.assert_close(
        compute_focal_loss(logits, labels, 0), nn.functional.cross_entropy(logits, labels)
    )
    confident = torch.tensor([[0.9, 0.1]]).log()
    assert compute_focal_loss(confident, torch.tensor([0]), 2).item() == pytest.approx(
        -0.01 * np.log(0.9), 1e-4
    )


def test_contrastive_loss_depends_on_cosines_within_each_class():
    vectors = torch.tensor([[1.0, 0.0], [3.0, 0.0], [0.0, 2.0]])
    # Row 2 is alone in its class, and rows 0 and 1 have cosines of 1 and 0 at temperature 0.1.
    clustered = compute_contrastive_loss(vectors, torch.tensor([0, 0, 1]))
    assert clustered.item() == pytest.approx(2 * np.exp(-10) / 3, rel=0.01)
    mixed = compute_contrastive_loss(vectors, torch.tensor([0, 1, 0]))
    assert mixed.item() == pytest.approx((10 + np.log(2)) / 3, rel=1e-4)
