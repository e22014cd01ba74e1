import logging

import numpy as np
import onnx
import psutil
import pytest
import torch

from beacon.members.exported import OnnxMember
from beacon.members.interface import NetworkRecord, expand_binary_logits
from beacon.training import GRAPH
from beacon.training.encoder import Encoder
from beacon.training.export import export_network
from beacon.training.networks import BiLstmHead, CategoryHead, Network
from beacon.training.prediction import predict_outputs

TEXTS = ["", "Adults", "No prior chemotherapy " * 40]


def export_tiny_network(encoder_path, pooling, directory):
    encoder = Encoder.load(str(encoder_path), 32)
    width = encoder.width
    head = BiLstmHead(width, 8, 0) if pooling == "bilstm" else CategoryHead(width, 3, pooling, 0)
    network = Network(encoder, head)
    directory.mkdir(exist_ok=True)
    export_network(network, directory)
    record = NetworkRecord(kind="onnx", encoder="tiny", max_length=32, pooling=pooling)
    return network, OnnxMember(record, directory)


def test_export_scores_each_network_with_its_own_weights_and_pooling(tiny_encoder, tmp_path):
    torch.manual_seed(0)
    for index, pooling in enumerate(["mean", "mean", "cls"]):
        network, member = export_tiny_network(tiny_encoder, pooling, tmp_path / str(index))
        expected = expand_binary_logits(predict_outputs(network, network.encoder.tokenize(TEXTS)))
        np.testing.assert_allclose(member.logits(TEXTS), expected, atol=0.05)


@pytest.mark.filterwarnings("error")
def test_export_writes_compact_graph_without_output(tiny_encoder, tmp_path, capfd, caplog):
    with caplog.at_level(logging.INFO):
        export_tiny_network(tiny_encoder, "bilstm", tmp_path)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")
    graph = onnx.load(tmp_path / GRAPH).graph
    assert [node.op_type for node in graph.node].count("DynamicQuantizeLSTM") == 2
    assert [axis.dim_param for axis in graph.input[0].type.tensor_type.shape.dim] == ["tokens"]
    assert b".py" not in (tmp_path / GRAPH).read_bytes()


def test_onnx_session_starts_no_threads_that_could_spin(tiny_encoder, tmp_path):
    _, member = export_tiny_network(tiny_encoder, "mean", tmp_path)
    before = {thread.id for thread in psutil.Process().threads()}
    member._session.run(None, {"ids": np.array([1, 2, 3])})
    assert {thread.id for thread in psutil.Process().threads()} <= before
