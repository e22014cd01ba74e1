"""Thread counts and thread pools."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from threadpoolctl import ThreadpoolController

# Held while PyTorch's or NumPy's global random state is in use, since all threads share it.
RANDOM_STATE_LOCK = threading.RLock()
MAX_WORKERS = 8  # each holds one item's arrays in memory


def get_thread_count() -> int:
    """Return `OMP_NUM_THREADS` if it is set, else the number of usable CPUs, as PyTorch does."""
    requested = os.environ.get("OMP_NUM_THREADS", "")
    return (int(requested) if requested.isdecimal() else 0) or os.process_cpu_count() or 1


@cache
def get_thread_pools() -> ThreadpoolController:
    """Return the controller of the BLAS and OpenMP pools, cached since discovery is slow."""
    return ThreadpoolController()


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Map in parallel, for NumPy code that is single-threaded between its matrix products.

    Args:
        function: A thread-safe function. The BLAS threads are divided among its calls.
        items: Its inputs.

    Returns:
        The results, in the order of `items`.
    """
    worker_count = min(get_thread_count(), len(items), MAX_WORKERS)
    if worker_count < 2:
        return list(map(function, items))
    blas_limit = get_thread_pools().limit(
        limits=get_thread_count() // worker_count, user_api="blas"
    )
    with blas_limit, ThreadPoolExecutor(worker_count) as pool:
        return list(pool.map(function, items))
