"""LightGBM in a subprocess: its OpenMP runtime crashes beside PyTorch's on macOS."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from beacon.errors import BeaconError

BOOSTING_ROUNDS = 150
# Small, strongly regularised trees: the stacker sees only the validation rows.
HYPERPARAMETERS = {
    "objective": "multiclass",
    "learning_rate": 0.06,
    "num_leaves": 4,
    "min_data_in_leaf": 3,
    "max_delta_step": 1.0,
    "lambda_l2": 1.0,
    "feature_fraction": 0.5,
    "max_bin": 31,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbosity": -1,
}


def run_lightgbm(
    features: np.ndarray,
    model: str | None = None,
    labels: np.ndarray | None = None,
    class_count: int = 0,
) -> tuple[str, np.ndarray]:
    """Predict with a LightGBM classifier, which is first trained unless `model` is given.

    Args:
        features: [rows, features].
        model: A trained model in LightGBM's text format.
        labels: For training, the class indices: [rows].
        class_count: For training, the number of classes.

    Returns:
        The model in text format, and its probabilities: [rows, classes].

    Raises:
        BeaconError: If the subprocess fails.
    """
    with tempfile.TemporaryDirectory() as name:
        directory, model_path = Path(name), Path(name, "model.txt")
        np.save(directory / "features.npy", features)
        if model is None:
            np.save(directory / "labels.npy", np.asarray(labels))
        else:
            model_path.write_text(model, encoding="utf-8")
        command = [sys.executable, "-P", "-m", __name__, name, str(class_count)]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        if process.returncode:
            cause = process.stderr.strip().rpartition("\n")[2]
            raise BeaconError(f"LightGBM failed ({cause}). On macOS, run `brew install libomp`.")
        return model_path.read_text(encoding="utf-8"), np.load(directory / "outputs.npy")


def _run_worker(directory: Path, class_count: int) -> None:
    # LightGBM would spend seconds importing these optional libraries.
    sys.modules.update(dict.fromkeys(["dask", "matplotlib", "pandas", "pyarrow", "sklearn"]))  # type: ignore[arg-type]
    import lightgbm

    features, model_path = np.load(directory / "features.npy"), directory / "model.txt"
    if class_count:
        data = lightgbm.Dataset(features, np.load(directory / "labels.npy"))
        hyperparameters = HYPERPARAMETERS | {"num_class": class_count}
        lightgbm.train(hyperparameters, data, BOOSTING_ROUNDS).save_model(model_path)
    np.save(directory / "outputs.npy", lightgbm.Booster(model_file=model_path).predict(features))


if __name__ == "__main__":
    _run_worker(Path(sys.argv[1]), int(sys.argv[2]))
