"""Running tasks on this machine's cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import cache
from itertools import islice
from threading import Thread
from typing import NamedTuple

from numpy import ndarray
from threadpoolctl import threadpool_limits

from qdf.errors import InputError
from qdf.study.cells import Study
from qdf.study.simulation import Simulation

_inherited: Simulation  # In a forked worker.


class Pool(NamedTuple):
    submit: Callable[[range], Future[ndarray]]
    capacity: Callable[[], int]

    def results(self, spans: Iterable[range]) -> Iterator[tuple[range, ndarray]]:
        """Each span's records as they finish. Few are in flight, so memory stays bounded."""
        waiting = iter(spans)
        running: dict[Future[ndarray], range] = {}
        while True:
            room = max(2 * self.capacity() - len(running), 0)
            running |= {self.submit(span): span for span in islice(waiting, room)}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()


@contextmanager
def local(study: Study, workers: int) -> Iterator[Pool]:
    """Forked processes on Linux, since they start at once and share no GIL; else threads."""
    simulation = Simulation(study)
    forks = workers > 1 and sys.platform == "linux"
    executor: Executor = (
        ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (simulation,))
        if forks
        else ThreadPoolExecutor(workers)
    )
    load_kernels = cache(lambda: simulation(0, 1))  # Once here, and not once in each worker.

    def submit(span: range) -> Future[ndarray]:
        if not forks:
            return executor.submit(simulation, span.start, span.stop)
        load_kernels()
        return executor.submit(_run_inherited, span.start, span.stop)

    with threadpool_limits(1):
        try:
            yield Pool(submit, lambda: workers)
        except BrokenExecutor:
            raise InputError(
                "A worker was killed, perhaps for lack of memory. Resume with fewer --workers."
            ) from None
        finally:
            executor.shutdown(cancel_futures=True)


def _adopt(simulation: Simulation) -> None:
    global _inherited
    _inherited = simulation
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Only the parent reports a Ctrl-C.
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker that outlived a killed run would go on holding its lock on the folder."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_inherited(start: int, stop: int) -> ndarray:
    return _inherited(start, stop)
