"""The splitter on blocks that repeat one token, which would expose catastrophic backtracking."""

from beacon.criteria import split_criteria
from beacon.readers.limits import MAX_BLOCK_CHARS
from benchmarks.harness import Inputs, Result, time_call

UNITS = (" ", "~", "1", "-", "**", "(", "1. ", "a:\n", "Age: ", "inclusion criteria ")


def run_benchmark(_: Inputs) -> list[Result]:
    def time_worst_case(length: int) -> float:
        return max(
            time_call(split_criteria, prefix + unit * (length // len(unit)), repeats=3).seconds
            for prefix in ("", "PATIENT CHARACTERISTICS: ")
            for unit in UNITS
        )

    return [
        Result(
            f"Slowest degenerate block of {length:,} characters",
            None,
            time_worst_case(length),
            None,
            "",
        )
        for length in (MAX_BLOCK_CHARS // 10, MAX_BLOCK_CHARS)
    ]
