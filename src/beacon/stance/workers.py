"""Answer trials in worker processes while the main process reads the input."""

import os
import pickle
import signal
import threading
from collections.abc import Iterator, Sequence
from itertools import batched, chain, islice

from beacon.errors import BeaconError
from beacon.stance.answers import Question, Trial, answer_trial

IN_PROCESS_TRIAL_COUNT = 500  # these take less time to answer than a worker takes to start
BATCH_SIZE = 100
_worker_questions: list[Question] = []


def iter_pickled_answers(
    trials: Iterator[Trial], questions: Sequence[Question], workers: int
) -> Iterator[tuple[int, bytes]]:
    """Answer trials in order, with a bounded number of them in memory.

    Args:
        trials: The trials to answer.
        questions: The questions to answer for each. They must be picklable if workers are used.
        workers: The number of worker processes, or 0 to answer in this process.

    Yields:
        Each trial's `record` and its pickled `TrialAnswers`.

    Raises:
        BeaconError: If a worker is killed.
    """
    for trial in islice(trials, IN_PROCESS_TRIAL_COUNT if workers else None):
        yield _pickle_answers(trial, questions)
    batches = batched(trials, BATCH_SIZE, strict=False)
    if not (first_batch := next(batches, None)):
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        with ProcessPoolExecutor(workers, get_context("spawn"), _init_worker, (questions,)) as pool:
            results = pool.map(_answer_batch, chain([first_batch], batches), buffersize=4 * workers)
            yield from chain.from_iterable(results)
    except BrokenExecutor as error:
        raise BeaconError(
            "A worker process was killed, most likely because memory ran out. Free some memory "
            "and run the command again, or set OMP_NUM_THREADS=1 to use no worker processes."
        ) from error


def _init_worker(questions: Sequence[Question]) -> None:
    _worker_questions[:] = questions
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # only the parent reports Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit when the parent does, since pool workers outlive a parent that is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _answer_batch(batch: Sequence[Trial]) -> list[tuple[int, bytes]]:
    return [_pickle_answers(trial, _worker_questions) for trial in batch]


def _pickle_answers(trial: Trial, questions: Sequence[Question]) -> tuple[int, bytes]:
    return trial.record, pickle.dumps(answer_trial(trial, questions))
