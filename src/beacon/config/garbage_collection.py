"""Garbage collector settings for a command-line process."""

import atexit
import gc
import sys


def tune_garbage_collector() -> None:
    """Avoid traversing the imported libraries' objects, which costs up to a second at each end."""
    gc.set_threshold(20_000)
    atexit.register(_skip_final_collection)


def _skip_final_collection() -> None:
    # PyTorch loads nanobind extensions, which report each frozen object as a leak.
    if "torch" not in sys.modules:
        gc.freeze()
