"""Choose a model when the user names none, or names a directory that holds several."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from beacon.cache.versions import is_local
from beacon.config.variants import get_title, select_run
from beacon.errors import BeaconError
from beacon.inference.record import ModelRecord, Record
from beacon.storage.files import replace_atomically
from beacon.storage.hashing import hash_tree

logger = logging.getLogger(__name__)
MODELS_DIRECTORY = Path("data", "06_models")
RECOMMENDATION_FILE = "recommended_model.txt"


def find_model[Kind: Record](
    record_class: type[Kind], directory: str | Path | None = None
) -> tuple[Path, Kind]:
    """Find the model to load.

    Among the models of one experiment and corpus, it is the one that the last report recommended,
    or else the one that `select_run` chooses. Demo models count only if there is no other.

    Args:
        record_class: The record class of the model.
        directory: A model directory, or a directory above several. Default: `data/06_models`.

    Returns:
        The model's directory and its record.

    Raises:
        BeaconError: If there is no model, or there are several experiments or corpora, whose
            scores are not comparable.
    """
    root = MODELS_DIRECTORY if directory is None else Path(directory)
    if (root / record_class.FILE).is_file():
        return root, record_class.read(root)
    records = _read_records(record_class, root)
    non_demo_paths = [path for path, record in records.items() if not record.demo]
    groups: dict[object, list[Path]] = {}
    for path in non_demo_paths or records:
        key = get_experiment_directory(path), records[path].corpus["fingerprint"]
        groups.setdefault(key, []).append(path)
    if len(groups) > 1:
        best = (_select_model(paths, records) for paths in groups.values())
        candidates = "".join(f"\n  {path}\n    {_describe_model(records[path])}" for path in best)
        raise BeaconError(
            f"{root} holds models of several experiments or corpora. Give one of them as "
            f"--model (in Python, to `load`). The best of each is:{candidates}"
        )
    for paths in groups.values():
        while paths:
            paths.remove(path := _select_model(paths, records))
            if not paths or _is_intact(path, records[path]):  # loading checks the last
                return path, records[path]
    raise BeaconError(
        f"There is no model under {root}. Train one with `beacon run "
        f"--pipeline={record_class.PIPELINE}`, or give --model a directory that holds "
        f"{record_class.FILE}."
    )


def save_recommendation(model_directory: Path) -> None:
    """Make the model in `model_directory` the one that `find_model` prefers in its experiment."""
    if is_local(model_directory) and model_directory.match("*/*/seed_*/model/*/model"):
        experiment = get_experiment_directory(model_directory)
        # The experiment directory may be read-only.
        with suppress(BeaconError), replace_atomically(experiment / RECOMMENDATION_FILE) as path:
            path.write_text(model_directory.resolve().relative_to(experiment).as_posix())


def get_experiment_directory(model_directory: Path) -> Path:
    """Return the <experiment> of `model_directory`, <experiment>/<variant>/<seed>/model/*/model."""
    return Path(*model_directory.resolve().parts[:-5])


def _select_model(paths: list[Path], records: Mapping[Path, Record]) -> Path:
    experiment = get_experiment_directory(paths[0])
    with suppress(OSError, StopIteration):
        recommended = experiment / (experiment / RECOMMENDATION_FILE).read_text()
        return next(path for path in paths if path.resolve() == recommended)
    # A seed that ran with several configurations counts once, with its best.
    ranked = sorted(paths, key=lambda path: records[path].validation_f1)
    best = {(records[path].variant, records[path].seed): path for path in ranked}.values()
    return select_run(
        {p: (records[p].variant, records[p].validation_f1) for p in paths if p in best}
    )


def verify_member(directory: Path, record: Record, name: str) -> Path:
    """Verify the checksums of one member's files.

    Args:
        directory: The model directory.
        record: The model's record.
        name: The member's name.

    Returns:
        The member's subdirectory.

    Raises:
        BeaconError: If a file is missing or damaged.
    """
    actual = {f"{name}/{file}": value for file, value in hash_tree(directory / name).items()}
    expected = {file: value for file, value in record.files.items() if file.startswith(f"{name}/")}
    if damaged := expected.items() - actual.items():
        raise BeaconError(
            f"{directory / min(damaged)[0]} is missing or damaged. "
            "Copy the whole model directory again, or train again."
        )
    return directory / name


def _read_records[Kind: Record](record_class: type[Kind], root: Path) -> dict[Path, Kind]:
    records = {}
    for file in sorted(root.glob(f"**/{record_class.FILE}")):
        if not any(part.startswith(".") for part in file.relative_to(root).parts):  # temporary
            try:
                records[file.parent] = record_class.read(file.parent)
            except BeaconError as error:
                logger.warning("Skipping a model: %s", error)
    return records


def _is_intact(directory: Path, record: Record) -> bool:
    try:
        return all(verify_member(directory, record, name) for name in record.members)
    except BeaconError as error:
        logger.warning("Skipping a model: %s", error)
        return False


def _describe_model(record: Record) -> str:
    subject = record.preparation.subject if isinstance(record, ModelRecord) else "categories"
    return (
        f"{get_title(record.variant)} for {subject}, from {', '.join(record.corpus['files'])}; "
        f"validation F1 {record.validation_f1:.3f}"
    )
