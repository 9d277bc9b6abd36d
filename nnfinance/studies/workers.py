"""Spread independent jobs over the processor's cores."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")
Pending = Callable[[], T]  # call it for the result

MOST = 8
# The jobs already fill the cores, and a fixed number of threads also fixes the order of each sum.
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold back Ctrl-C. A worker started meanwhile inherits that, and so cannot die of it while it loads."""
    mask = getattr(signal, "pthread_sigmask", None)  # Windows has none
    before = mask(signal.SIG_BLOCK, [signal.SIGINT]) if mask else None
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


@dataclass(frozen=True)
class Workers:
    pool: ProcessPoolExecutor
    jobs: list[Future[Any]] = field(default_factory=list)

    def start(self, function: Callable[..., T], *args: Any, **kwargs: Any) -> Pending[T]:
        with _interrupts_held():
            self.jobs.append(self.pool.submit(function, *args, **kwargs))
        return self.jobs[-1].result

    def wait(self) -> None:
        """Wait for every job, reporting progress, and raise the error of any that failed."""
        unfinished = set(self.jobs)
        while unfinished:
            log.info("Fitting the models: %d of %d done", len(self.jobs) - len(unfinished), len(self.jobs))
            finished, unfinished = wait(unfinished, timeout=4, return_when="FIRST_EXCEPTION")
            for job in finished:
                job.result()


@contextmanager
def workers() -> Iterator[Workers]:
    """Run a pool of processes that all stop at once on an error or an interrupt."""
    others, size = set(multiprocessing.active_children()), min(os.cpu_count() or 1, MOST)
    context, ignore_interrupts = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    environment = os.environ.copy()
    os.environ.update(ONE_THREAD)
    with ProcessPoolExecutor(size, context, signal.signal, ignore_interrupts) as pool:
        try:
            yield Workers(pool)
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise
        finally:
            os.environ.clear()
            os.environ.update(environment)
