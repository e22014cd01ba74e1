"""The cache without Kedro."""

import json
import threading
from itertools import count

import pytest

from beacon.cache.artifact import Artifact
from beacon.cache.results import MissingResultError, NodeSpec, ResultCache
from beacon.cache.values import hash_value

TIMESTAMPS = map(str, count())


class DictCatalog:
    """Stores the datasets whose names start with `stored`, and keeps the others in memory."""

    def __init__(self, directory, values):
        self.values = values
        self.artifacts = {
            name: Artifact(directory / name, next(TIMESTAMPS)) for name in ("stored", "stored_next")
        }

    def get_artifact(self, name):
        return self.artifacts.get(name)

    def is_persistent(self, name):
        return name != "memory"

    def hash_content(self, name):
        return hash_value(self.values[name])


def run_nodes(directory, nodes, **values):
    """Return the names of the nodes that ran, and the last output."""
    catalog = DictCatalog(directory, values)
    cache, executed = ResultCache(nodes, catalog), []
    for node in nodes:
        (output,) = node.outputs
        artifact = catalog.get_artifact(output)
        if cache.acquire_node(node):
            executed.append(node.name)
            values[output] = result = node.function(*(values[name] for name in node.inputs))
            if artifact:
                artifact.save_data(lambda path, result=result: path.write_text(json.dumps(result)))
            cache.release_node(node)
        else:
            values[output] = json.loads(artifact.get_version().data.read_text())
    return executed, values[output]


NODES = [
    NodeSpec("absolute", abs, ["x"], ["stored"]),
    NodeSpec("double", lambda value: 2 * value, ["stored"], ["stored_next"]),
]


def test_cache_runs_only_the_nodes_whose_input_bytes_changed(tmp_path):
    assert run_nodes(tmp_path, NODES, x=3) == (["absolute", "double"], 6)
    assert run_nodes(tmp_path, NODES, x=3) == ([], 6)
    assert run_nodes(tmp_path, NODES, x=-3) == (["absolute"], 6)
    assert run_nodes(tmp_path, NODES, x=4) == (["absolute", "double"], 8)


def test_resolve_inputs_rejects_a_result_of_another_configuration(tmp_path):
    run_nodes(tmp_path, NODES, x=3)
    with pytest.raises(MissingResultError, match="stored"):
        ResultCache(NODES, DictCatalog(tmp_path, {"x": 4})).resolve_inputs(["stored"])


@pytest.mark.parametrize("intermediate", ["stored", "memory"])
def test_unhashable_function_runs_again_and_its_readers_follow(tmp_path, intermediate):
    state = threading.local()
    nodes = [
        NodeSpec("read", lambda: state.value, [], [intermediate]),
        NodeSpec("double", lambda value: 2 * value, [intermediate], ["stored_next"]),
    ]
    for state.value in (1, 2):
        assert run_nodes(tmp_path, nodes) == (["read", "double"], 2 * state.value)


def test_reader_of_an_unhashable_input_runs_again(tmp_path):
    nodes = [NodeSpec("total", sum, ["x"], ["stored"])]
    for values in ([1], [2]):
        assert run_nodes(tmp_path, nodes, x=iter(values)) == (["total"], values[0])


def test_cache_hashes_nodes_of_equal_name_separately(tmp_path):
    for factor in (2, 3):  # a name is unique only within one pipeline
        nodes = [
            NodeSpec("transform", abs, ["x"], ["stored"]),
            NodeSpec("transform", lambda x, k=factor: k * x, ["stored"], ["stored_next"]),
        ]
        assert run_nodes(tmp_path, nodes, x=5)[1] == 5 * factor
