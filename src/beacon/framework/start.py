"""Set Kedro up outside `kedro run`, in a directory that need not be a project."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from beacon.config.shipped import SHIPPED_CONF


@cache
def start_kedro() -> Any:
    """Configure Kedro and return the session class. Call it before importing `kedro.framework`."""
    # Kedro reads its logging configuration at import.
    path = Path("conf", "logging.yml").resolve()
    logging_config = path if path.is_file() else SHIPPED_CONF / path.name
    os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(logging_config))
    from kedro.framework.project import configure_project, settings

    from beacon.framework.session import WorkingDirectorySession

    configure_project("beacon")
    settings.set("SESSION_CLASS", WorkingDirectorySession)
    return WorkingDirectorySession
