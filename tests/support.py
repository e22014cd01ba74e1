"""What the tests share: a tiny encoder, and the command line run in this process."""

import json
import re
import string
from contextlib import chdir
from pathlib import Path

import pytest
import torch
import yaml
from click.testing import CliRunner
from pluggy import HookimplMarker
from transformers import AutoConfig, AutoModel, BertTokenizer

from beacon.cache.versions import list_versions
from beacon.cli import main
from beacon.curation.demo import generate_demo_studies

ROOT = Path(__file__).parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"
needs_real_data = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="../shared/data is absent")

SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
SHAPES = {
    "bert": {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2},
    "xlnet": {"d_model": 32, "n_layer": 2, "n_head": 2, "d_head": 16, "d_inner": 64},
}


def save_tiny_encoder(directory, model_type="bert", seed=0, **sizes):
    """A random two-layer encoder that knows the demo corpus's words."""
    words = set(re.findall("[a-z]+", json.dumps(generate_demo_studies()).lower()))
    letters = string.ascii_lowercase + string.digits
    pieces = sorted(words | set(letters + string.punctuation) | {f"##{c}" for c in letters})
    vocabulary = {token: index for index, token in enumerate(SPECIAL_TOKENS + pieces)}
    tokenizer = BertTokenizer(vocab=vocabulary)
    tokenizer.padding_side = "left" if model_type == "xlnet" else "right"
    shape = SHAPES.get(model_type, SHAPES["bert"] | {"intermediate_size": 64})
    if model_type == "bert":
        shape = shape | {"intermediate_size": 64}
    config = AutoConfig.for_model(
        model_type, vocab_size=len(vocabulary), pad_token_id=0, **shape | sizes
    )
    torch.manual_seed(seed)
    AutoModel.from_config(config).save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return directory


def get_quick_parameters(encoder):
    """Settings under which the tiny encoder learns the demo corpus in a second."""
    training = {"encoder_rate": 3e-3, "head_rate": 1e-2, "epochs": 2, "precision": "full"}
    return {
        "encoder": {"name": str(encoder), "max_length": 48},
        "model": {"frozen_layers": None, "lstm_size": 8, "encoder_dropout": True},
        "training": training,
        "search": {"particles": 3, "iterations": 2},
        "tracking": False,
        "report": {"resamples": 100},
        "stack": {"epochs": 2, "members": {"quick": {"lstm_size": 8}}},
        "categories": {"transformer": {"frozen_layers": None, "training": training}},
    }


class WorkRecorder:
    """A Kedro hook that notes the nodes whose functions were really called."""

    def __init__(self):
        self.nodes = []

    @HookimplMarker("kedro")
    def after_node_run(self, node, outputs):
        from beacon.datasets.base import Unchanged  # Kedro must be set up before it is imported

        skipped = all(isinstance(value, Unchanged) for value in outputs.values())
        # `export_scores` writes a stock dataset, so it always runs.
        if not skipped and node.name != "export_scores":
            self.nodes.append(node.name)


WORK = WorkRecorder()


class Workspace:
    """A directory in which `beacon` runs as an installed command would."""

    def __init__(self, directory, encoder):
        self.directory = directory
        self.executed_nodes = []
        self.write_parameters(get_quick_parameters(encoder))

    def write_parameters(self, parameters, env="local"):
        (self.directory / "conf" / env).mkdir(parents=True, exist_ok=True)
        (self.directory / "conf" / env / "parameters.yml").write_text(yaml.safe_dump(parameters))

    def invoke_cli(self, *arguments, stdin=None):
        """Run the command; `self.ran` then names the nodes that did real work."""
        self.executed_nodes = WORK.nodes = []
        with chdir(self.directory):
            return CliRunner().invoke(
                main, list(map(str, arguments)), stdin, catch_exceptions=False
            )

    def run_cli(self, *arguments, stdin=None):
        result = self.invoke_cli(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result

    def run_failing(self, *arguments, stdin=None):
        result = self.invoke_cli(*arguments, stdin=stdin)
        assert result.exit_code != 0
        assert result.stdout == ""
        return result.stderr

    def get_stored_path(self, pattern):
        """The version last used of the one dataset under data/ that matches."""
        (dataset,) = (self.directory / "data").glob(pattern)
        return list_versions(dataset)[0].data
