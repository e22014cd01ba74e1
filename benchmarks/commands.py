"""Every public function, and every command that does not train, start-up included."""

import tempfile
from pathlib import Path

from beacon import read_criteria
from benchmarks.harness import Inputs, Result, list_without_baseline, time_beacon, time_python
from benchmarks.registry_mirror import serve_mirror
from benchmarks.workloads import get_stack_model, get_stored_path, get_trials_path

SIZES = (10, 20_000, 200_000)
CATEGORY_SIZES = (10, 2_000, 20_000)
READ = "import beacon, sys; rows = beacon.read_criteria(sys.argv[1])"
SCREEN = f"{READ}; beacon.Screener.load(sys.argv[2]).predict_proba(rows)"
CATEGORIZE = f"{READ}; beacon.Categorizer.load(sys.argv[2]).predict(rows['text'])"
RESAMPLE = (
    "import beacon, sys, numpy; count = int(sys.argv[1]); "
    "vectors = numpy.random.default_rng(0).random((count, 384), 'float32'); "
    "beacon.SemanticSMOTE().fit_resample(vectors, numpy.arange(count) % 10 == 0)"
)
OUT = ("-o", "out.csv", "--force")  # several commands write this file


def run_benchmark(inputs: Inputs) -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        source, model = get_trials_path(inputs, directory), get_stack_model(inputs, directory)
        categorizer = inputs.category_model
        if categorizer is None:
            time_beacon(directory, "run", "--pipeline=categories")
            categorizer = get_stored_path(
                directory, "06_models/base/categories/seed_42/categorizer"
            )
        rows = read_criteria(source)
        for count in {*SIZES, *CATEGORY_SIZES}:
            sample = rows.sample(count, replace=len(rows) < count, random_state=2)
            sample.to_csv(directory / f"{count}.csv", index=False)

        runs = {f"`{command}`": time_beacon(directory, command) for command in ("--help", "clean")}
        runs[f"`criteria`, trials with {len(rows):,}"] = time_beacon(
            directory, "criteria", source, *OUT
        )
        recall = 0.8 if inputs.data else 0.2  # the demo corpus supports no higher lower bound
        commands = {
            "criteria": (SIZES, []),
            "screen": (SIZES, ["--model", model]),
            f"screen --rank --html out.html --recall {recall}": (SIZES, ["--model", model]),
            "categorize": (CATEGORY_SIZES, ["--model", categorizer]),
        }
        for command, (sizes, options) in commands.items():
            for count in sizes:
                arguments = (*command.split(), f"{count}.csv", *options, *OUT)
                runs[f"`{command}`, {count:,}"] = time_beacon(directory, *arguments)
        functions = {
            "read_criteria": (SIZES, READ, []),
            "Screener.predict_proba": (SIZES, SCREEN, [model]),
            "Categorizer.predict": (CATEGORY_SIZES, CATEGORIZE, [categorizer]),
        }
        for function, (sizes, script, models) in functions.items():
            for count in sizes:
                arguments = ("-c", script, f"{count}.csv", *models)
                runs[f"`{function}`, {count:,}"] = time_python(directory, *arguments)
        for count in (100, 20_000, 200_000):
            runs[f"`SemanticSMOTE.fit_resample`, {count:,}"] = time_python(
                directory, "-c", RESAMPLE, count
            )
        with serve_mirror() as url:
            fetch = ("fetch", "--condition=cancer", "-o", "out.jsonl.gz", "--base-url", url)
            for count in (10, 2_000, 20_000):
                runs[f"`fetch`, {count:,} studies"] = time_beacon(
                    directory, *fetch, "--limit", count
                )
    return list_without_baseline(runs)
