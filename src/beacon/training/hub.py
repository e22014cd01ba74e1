"""Find a pretrained encoder's files, and identify them without loading them."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

import huggingface_hub as hub  # it imports each function on first use

from beacon.errors import BeaconError
from beacon.storage.hashing import hash_file, hash_json

CONFIG_FILE = "config.json"
TOKENIZER_FILES = ("tokenizer*", "*vocab*", "merges.txt", "*.model", "*_tokens*.json")
WEIGHT_FILES = ("model*.safetensors*", "pytorch_model*.bin*")  # in order of preference


def locate_encoder(name: str, revision: str | None = None) -> Path:
    """Find an encoder's directory, and download it only if it is not cached.

    Given a directory, transformers makes no network request.

    Args:
        name: A directory, or a model name on the Hugging Face Hub.
        revision: A branch, tag or commit on the Hub.

    Returns:
        The local directory.

    Raises:
        BeaconError: If the encoder is not cached and cannot be downloaded.
    """
    if Path(name).is_dir():
        return Path(name)
    try:
        cached = hub.try_to_load_from_cache(name, CONFIG_FILE, revision=revision)
        if isinstance(cached, str) and _select_weight_files(_list_files(Path(cached).parent)):
            return Path(cached).parent
        if hub.constants.HF_HUB_OFFLINE:
            raise OSError("it is not in the cache, and HF_HUB_OFFLINE is set.")
        model_files = _select_model_files(hub.list_repo_files(name, revision=revision))
        # The weights come last, so that a copy which has them is complete.
        small_files = [file for file in model_files if not _select_weight_files([file])]
        for files in (small_files, model_files):
            directory = hub.snapshot_download(name, revision=revision, allow_patterns=files)
        return Path(directory)
    except Exception as error:  # the hub's client propagates its HTTP library's errors
        raise create_encoder_error(name, error) from error


def hash_encoder(directory: Path) -> str:
    """Hash the configuration, tokenizer and weights in `directory`, but not files like README."""
    files = _select_model_files(_list_files(directory))
    return hash_json({file: hash_file(directory / file) for file in files})


def create_encoder_error(name: str, error: Exception) -> BeaconError:
    """Return the user-facing error for the `error` raised on loading the encoder `name`."""
    cause = str(error).strip().partition("\n")[0]
    return BeaconError(
        f"Cannot load the encoder {name}: {cause}\nCheck the name and the connection to "
        "huggingface.co, or download the model elsewhere and set encoder.name to its directory."
    )


def _list_files(directory: Path) -> list[str]:
    return [path.name for path in directory.iterdir() if path.is_file()]


def _match_files(names: Iterable[str], *patterns: str) -> list[str]:
    return [name for name in names if "/" not in name and any(fnmatch(name, p) for p in patterns)]


def _select_weight_files(names: list[str]) -> list[str]:
    return next(filter(None, (_match_files(names, pattern) for pattern in WEIGHT_FILES)), [])


def _select_model_files(names: list[str]) -> list[str]:
    return _match_files(names, CONFIG_FILE, *TOKENIZER_FILES) + _select_weight_files(names)
