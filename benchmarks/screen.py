"""`beacon screen` with a stack, as a whole process, against a bare encoder behind the same rule."""

import tempfile
import warnings
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score

from beacon import read_criteria
from beacon.storage.hashing import hash_tree
from beacon.vocabulary import DiseaseRule, load_vocabulary
from benchmarks.harness import ENCODER, Inputs, Result, time_beacon, time_in_subprocess, time_python
from benchmarks.workloads import get_stack_model, get_trials_path

STATEMENTS = 5000
ANY_DISEASE = "any disease"
RULE = DiseaseRule(load_vocabulary().get_disease("breast cancer"))
STOCK = Path(__file__).with_name("stock_scoring.py")


def _export_bare_encoder(directory: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(ENCODER, attn_implementation="eager")
    model.save_pretrained(directory)
    AutoTokenizer.from_pretrained(ENCODER).save_pretrained(directory)

    class Bare(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            bias = (1.0 - mask[:, None, None, :].float()) * -1e4
            return self.model.encoder(self.model.embeddings(ids), bias).last_hidden_state

    example, path = torch.ones(2, 8, dtype=torch.long), str(directory / "full.onnx")
    axes = {name: {0: "batch", 1: "tokens"} for name in ("ids", "mask")}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Bare().eval(),
            (example, example),
            path,
            input_names=list(axes),
            dynamic_axes=axes,
            dynamo=False,
        )
    optimize_model(path, "bert", opt_level=0).save_model_to_file(path)
    quantize_dynamic(path, directory / "int8.onnx", extra_options={"DefaultTensorType": 1})


def run_benchmark(inputs: Inputs) -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        model = get_stack_model(inputs, directory)
        time_in_subprocess(_export_bare_encoder, directory)
        hash_tree(model)  # so that both sides' files are in the page cache
        rows = read_criteria(get_trials_path(inputs, directory)).query("section != 'unknown'")
        on_target = rows["condition"].map(RULE.matches)
        tables = {ANY_DISEASE: rows, "breast cancer only": rows[on_target]}
        return [
            result
            for kind, table in tables.items()
            for result in _compare_engines(kind, table, model, directory)
        ]


def _compare_engines(kind: str, rows: pd.DataFrame, model: Path, directory: Path) -> list[Result]:
    rows = rows.sample(STATEMENTS, replace=len(rows) < STATEMENTS, random_state=0)
    rows.to_csv(directory / "in.csv", index=False)
    truth = rows["condition"].map(RULE.matches)
    truth &= rows["section"] == "inclusion"
    seconds, f1 = [], []
    for options in ([], ["--exact"]):
        command = ("screen", "in.csv", "--model", model, "-o", "out.csv", *options)
        seconds.append(time_beacon(directory, *command).seconds)
        f1.append(f1_score(truth, pd.read_csv(directory / "out.csv")["decision"] == "eligible"))
    f1_difference = f1[0] - f1[1]
    notes = f"`--exact` takes {seconds[1]:.1f} s; F1 differs from it by {f1_difference:+.4f}."
    return [
        Result(
            f"Screen {STATEMENTS:,} statements, {kind}, against {title}",
            time_python(directory, STOCK, engine, directory, "in.csv").seconds,
            seconds[0],
            target,
            notes if engine == "pytorch" else "",
            abs(f1_difference) <= 0.005,
        )
        for engine, title, target in (
            ("pytorch", "PyTorch", 2),
            ("onnx", "ONNX Runtime int8", 2 if kind == ANY_DISEASE else 3),
        )
    ]
