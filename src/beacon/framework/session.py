"""The session behind `kedro run` and `beacon run`."""

import re
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from traceback import walk_tb
from typing import Any

import click
from kedro.framework.session import KedroSession
from kedro.io import DatasetError
from yaml.parser import ParserError

from beacon.errors import BeaconError, describe_system_error

OUT_OF_MEMORY = (
    "Out of memory. Lower training.batch_size, encoder.max_length or curation.caps, or choose "
    "a smaller encoder, then run again: finished stages are kept."
)
WORKER_DIED = (
    "A worker process was killed, usually for lack of memory. Run the same command again, or "
    "without --runner=ParallelRunner: finished stages are kept."
)
CONFIGURATION_ERRORS = (ValueError, KeyError, ParserError)
TORCH_MEMORY_ERROR = re.compile("allocate memory|out of memory")


class RunError(click.ClickException, BeaconError):
    """Kedro's command line shows it as a message; Python callers catch it as BeaconError."""


class Session(KedroSession):
    """A `KedroSession` whose `run` raises `RunError` for what the user can correct."""

    def run(self, *args: Any, **options: Any) -> dict[str, Any]:
        try:
            return super().run(*args, **options)
        except Exception as error:
            if message := _describe_error(error):
                raise RunError(message) from None
            # Kedro raises built-in errors for an unknown pipeline, node or credentials key.
            if type(error) in CONFIGURATION_ERRORS and _is_raised_by_kedro(error):
                raise RunError(str(error.args[0])) from None
            raise


class WorkingDirectorySession(Session):
    """Uses the working directory as the project path, even below a Kedro project."""

    def __init__(self, *args: Any, project_path: Path | None = None, **options: Any) -> None:
        options["project_path"] = project_path or Path.cwd()
        super().__init__(*args, **options)


def _describe_error(error: BaseException | None) -> str | None:
    """Return a message if the cause under Kedro's wrappers is one that the user can correct."""
    message = None
    while error is not None:
        if isinstance(error, BeaconError):
            return str(error)
        if isinstance(error, OSError) and error.errno:
            return describe_system_error(error)
        if isinstance(error, BrokenProcessPool):
            return WORKER_DIED
        # PyTorch raises a RuntimeError, which has a class of its own only on a GPU.
        is_torch_error = isinstance(error, RuntimeError) and TORCH_MEMORY_ERROR.search(str(error))
        if is_torch_error or isinstance(error, MemoryError):
            return OUT_OF_MEMORY
        if isinstance(error, DatasetError):
            message = message or " ".join(str(error).split())
        error = error.__cause__
    return message


def _is_raised_by_kedro(error: Exception) -> bool:
    *_, (frame, _) = walk_tb(error.__traceback__)
    return str(frame.f_globals["__name__"]).startswith("kedro.")
