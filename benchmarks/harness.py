"""Timing, peak memory and the table of results."""

import multiprocessing
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

MAXRSS_PER_GB = 1e9 if sys.platform == "darwin" else 1e9 / 1024
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Inputs(NamedTuple):
    """The directories given on the command line. None selects the demo corpus or its model."""

    data: Path | None
    model: Path | None
    category_model: Path | None


class Timing(NamedTuple):
    """A call's duration, its return value and, if measured, its peak memory."""

    seconds: float
    value: Any
    gigabytes: float = 0.0


class Result(NamedTuple):
    """A row of the table. Times are in seconds, and `target` is the intended speed-up."""

    work: str
    baseline: float | None
    ours: float
    target: float | None
    notes: str
    agrees: bool = True

    def to_markdown(self) -> str:
        """Return the row as a line of a Markdown table."""
        cells = [
            self.work,
            f"{self.baseline:,.4g} s" if self.baseline else "",
            f"{self.ours:,.3g} s",
            f"{self.baseline / self.ours:.1f}×" if self.baseline else "",
            f"{self.target:g}×" if self.target else "",
            self.notes + ("" if self.agrees else " **THE TWO SIDES DISAGREE**"),
        ]
        return f"| {' | '.join(cells)} |"


def list_without_baseline(runs: dict[str, Timing]) -> list[Result]:
    """Return a result for each of `runs`, with its peak memory and no baseline."""
    return [
        Result(work, None, run.seconds, None, f"{run.gigabytes:.2f} GB")
        for work, run in runs.items()
    ]


def time_call(function: Callable[..., Any], *arguments: Any, repeats: int = 1) -> Timing:
    """Return the shortest of `repeats` calls of `function` with `arguments`."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        value = function(*arguments)
        seconds.append(time.perf_counter() - start)
    return Timing(min(seconds), value)


def time_in_subprocess(function: Callable[..., Any], *arguments: Any) -> Timing:
    """Time `function` on `arguments` in a new process, with its or its children's peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_time_with_peak_memory, function, *arguments).result()


def _time_with_peak_memory(function: Callable[..., Any], *arguments: Any) -> Timing:
    result = time_call(function, *arguments)
    peaks = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return result._replace(gigabytes=max(peak.ru_maxrss for peak in peaks) / MAXRSS_PER_GB)


def time_python(directory: Path, *arguments: object) -> Timing:
    """Time a Python process with `arguments` in `directory`, including its start-up."""
    return time_in_subprocess(_run_command, [sys.executable, *map(str, arguments)], directory)


def time_beacon(directory: Path, *arguments: object) -> Timing:
    """Time `beacon` with `arguments` in `directory`, including its start-up."""
    return time_python(directory, "-m", "beacon", *arguments)


def _run_command(command: list[str], directory: Path) -> str:
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{process.stderr[-2000:]}")
    return process.stdout
