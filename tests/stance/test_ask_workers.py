import multiprocessing
import os
import signal

import pytest

from beacon.criteria import Criterion
from beacon.errors import BeaconError
from beacon.stance import Topic, workers
from beacon.stance.answers import Trial


def test_killed_worker_raises_a_one_line_error(monkeypatch):
    monkeypatch.setattr(workers, "IN_PROCESS_TRIAL_COUNT", 0)
    monkeypatch.setattr(workers, "BATCH_SIZE", 1)
    earlier_children = set(multiprocessing.active_children())

    def generate_trials():
        for index in range(20):
            if index == 10:
                [worker] = set(multiprocessing.active_children()) - earlier_children
                os.kill(worker.pid, signal.SIGKILL)
            yield Trial(str(index), index, [Criterion("exclusion", "HIV")], {})

    with pytest.raises(BeaconError, match=r"^A worker process was killed.*$"):
        list(workers.iter_pickled_answers(generate_trials(), [Topic("HIV")], 1))
