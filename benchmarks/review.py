"""The latency of `beacon review`, measured at the page's HTTP server."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import requests

from beacon.readers import read_criteria
from beacon.review import get_question_path
from beacon.review.pool import Statement
from beacon.review.store import Entry, ReviewStore
from beacon.training.hub import locate_encoder
from benchmarks.harness import ENCODER, Inputs, Result
from benchmarks.workloads import get_trials_path

QUESTION = "biopsy"
ANSWERS, EARLIER_ANSWERS = 100, 1000
ANSWER_DELAY = 0.3  # seconds; far shorter than a person takes


class Session:
    """A client of a running `beacon review`, which tracks its peak memory."""

    def __init__(self, process: subprocess.Popen[str], start: float) -> None:
        self._process = psutil.Process(process.pid)
        matches = (re.search(r"(http://\S+)/(\?\S+)", line) for line in process.stderr or ())
        self._root, self._query = next(filter(None, matches)).groups()
        self._http = requests.Session()
        self._http.trust_env = False
        self._state = self._http.get(f"{self._root}/state{self._query}").json()
        self.seconds_to_first = time.perf_counter() - start
        self.gigabytes = 0.0
        self._record_memory()

    def submit_answers(self, count: int) -> list[float]:
        """Answer `count` statements, and return the seconds until each next one."""
        seconds = []
        for _ in range(count):
            time.sleep(ANSWER_DELAY)
            card = self._state["card"]
            payload = {
                "section": card["section"],
                "text": card["text"],
                "answer": _get_true_answer(card["text"]),
            }
            start = time.perf_counter()
            self._state = self._http.post(f"{self._root}/answer{self._query}", json=payload).json()
            seconds.append(time.perf_counter() - start)
            self._record_memory()
        return seconds

    def _record_memory(self) -> None:
        processes = [self._process, *self._process.children()]
        self.gigabytes = max(self.gigabytes, sum(map(_get_peak_bytes, processes)) / 1e9)


def _get_peak_bytes(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status")
    peak = status.exists() and re.search(r"VmHWM:\s+(\d+)", status.read_text())
    return int(peak[1]) * 1024 if peak else process.memory_info().rss


def _get_true_answer(text: str) -> Any:
    return "yes" if "biops" in text.lower() and "tumo" in text.lower() else "no"


@contextmanager
def start_review(directory: Path, file: Path) -> Iterator[Session]:
    """Start `beacon review` on `file`, with its cache in `directory`, and yield a client."""
    command = ["review", str(file), "--question", QUESTION, f"--encoder={locate_encoder(ENCODER)}"]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "beacon", *command, "--no-browser"],
        cwd=directory,
        env=os.environ | {"XDG_CACHE_HOME": str(directory / "cache")},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield Session(process, start)
        finally:
            process.terminate()


def run_benchmark(inputs: Inputs) -> list[Result]:
    def create_result(work: str, seconds: float, limit: float, notes: str = "") -> Result:
        return Result(f"Review: {work}", None, seconds, None, f"limit {limit:g} s{notes}")

    def time_answers(work: str, session: Session, count: int) -> Result:
        seconds = session.submit_answers(count)
        spread = f"95th percentile {np.quantile(seconds, 0.95):.3f} s, slowest {max(seconds):.3f} s"
        return create_result(
            work, float(np.median(seconds)), 0.2, f"; {spread}; {session.gigabytes:.2f} GB"
        )

    with tempfile.TemporaryDirectory() as name:
        directory, small = Path(name), Path(name) / "small"
        file = get_trials_path(inputs, directory)
        criteria = read_criteria(file)
        size = f"{len(criteria):,} criteria"
        with start_review(directory, file) as session:
            results = [create_result(f"first statement of {size}", session.seconds_to_first, 60)]
            results.append(time_answers(f"next statement, median of {ANSWERS}", session, ANSWERS))

        likely = criteria[criteria["text"].str.contains("biops|tissue")].head(EARLIER_ANSWERS)
        store = ReviewStore(directory / get_question_path(QUESTION))
        pairs = zip(likely["section"], likely["text"], strict=True)
        store.add_entries(
            Entry(Statement.from_text(section, text), _get_true_answer(text))
            for section, text in pairs
        )
        store.close()
        with start_review(directory, file) as session:
            results.append(
                create_result("first statement on reopening", session.seconds_to_first, 5)
            )
            results.append(
                time_answers(f"next statement after {len(likely):,} more answers", session, ANSWERS)
            )

        small.mkdir()
        first = criteria["trial_id"].isin(criteria["trial_id"].unique()[:100])
        criteria[first].to_csv(small / "trials.csv", index=False)
        with start_review(small, small / "trials.csv") as session:
            results.append(
                create_result("first statement of 100 trials", session.seconds_to_first, 5)
            )
    return results
