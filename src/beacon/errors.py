"""The errors that commands report as a message instead of a traceback."""


class BeaconError(ValueError):
    """An error that the user can correct. The message names the cause and the remedy."""


def describe_system_error(error: OSError) -> str:
    """Return a message for `error` that names its file, its cause and the usual remedies."""
    prefix = f"{error.filename}: " if error.filename else ""
    return (
        f"{prefix}{str(error.strerror or error).rstrip('.')}. Check the permissions or credentials "
        "and the free space (see `beacon clean`), then run the same command again."
    )
