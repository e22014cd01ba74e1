"""Write files and directories atomically."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from safetensors import SafetensorError

from beacon.errors import BeaconError

WRITE_ERRORS = (OSError, SafetensorError)


def describe_cause(error: Exception) -> str:
    """Return the message of `error`, without the error number and path of an `OSError`."""
    return getattr(error, "strerror", None) or str(error)


def check_writable(path: Path) -> None:
    """Raise `BeaconError` if no file can be written at `path`. Call it before any slow work."""
    try:
        if path.is_dir():
            raise BeaconError(f"{path}: is a directory. Give the name of a file to write.")
        if not path.parent.is_dir():
            raise BeaconError(f"{path}: {path.parent} does not exist. Create that directory.")
        is_stream = path.is_char_device() or path.is_fifo()
    except OSError as error:
        raise create_write_error(path, error) from error
    if not os.access(path if is_stream else Path(os.path.realpath(path)).parent, os.W_OK):
        raise BeaconError(f"{path}: its directory is read-only or missing. Write to another one.")


def create_write_error(path: Path | str, error: Exception) -> BeaconError:
    """Return the error to raise when writing `path` has failed with `error`."""
    return BeaconError(
        f"{path}: cannot be written ({describe_cause(error)}). "
        "Check the directory, the permissions and the free space."
    )


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block succeeds.

    Args:
        path: The file to create or replace. An existing file's permissions are kept.

    Yields:
        A hidden sibling with the same suffix, which is deleted on any error. It does not exist
        yet, so it gets the default permissions. A device or a pipe is yielded itself.

    Raises:
        BeaconError: If writing or renaming fails.
    """
    if path.is_char_device() or path.is_fifo():  # /dev/null must not be replaced
        yield path
        return
    target = path.resolve()
    temporary_path = target.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield temporary_path
        if target.is_file():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except WRITE_ERRORS as error:
        raise create_write_error(path, error) from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


@contextmanager
def create_directory_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary directory, and rename it to `path` if the block succeeds.

    Raises:
        BeaconError: If `path` exists, or cannot be written.
    """
    if path.exists():
        raise BeaconError(f"{path} exists already. Name a new directory.")
    check_writable(path)
    with replace_atomically(path) as temporary_path:
        temporary_path.mkdir()
        try:
            yield temporary_path
        except BaseException:
            shutil.rmtree(temporary_path, ignore_errors=True)
            raise
