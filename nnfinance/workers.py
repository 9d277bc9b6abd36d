"""The one process pool, which spreads independent jobs over the processor's cores."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from nnfinance.errors import Refusal, note_the_place

log = logging.getLogger(__name__)

MOST = 8  # workers; the jobs are too few to keep more busy
# The jobs already fill the cores, and a fixed number of threads also fixes the order of each sum.
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


@dataclass(frozen=True)
class Job:
    """`run` is called in a worker, and `keep` here with its result. The jobs with the most `work` start first."""

    run: Callable[[], Any]
    keep: Callable[[Any], None]
    work: float = 0.0


Run = Callable[[str, Iterable[Job]], None]  # takes what to call the jobs in reports of progress, and waits for them


def in_turn(doing: str, jobs: Iterable[Job]) -> None:
    """Run the jobs one after another in this process, with no pool."""
    for job in jobs:
        job.keep(job.run())


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold back Ctrl-C. A worker started meanwhile inherits that, and so cannot die of it while it loads."""
    if sys.platform == "win32":  # it has no signal masks
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve_the_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _in_a_worker(run: Callable[[], Any]) -> Any:
    try:
        return run()
    except Exception as error:
        if not isinstance(error, Refusal):
            note_the_place(error)  # an error's notes reach the parent process, and its traceback does not
        raise


def usable_cores() -> int:
    """Count the cores that this process may use, which on a shared machine are fewer than it has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _run(pool: ProcessPoolExecutor, doing: str, jobs: Iterable[Job]) -> None:
    jobs = sorted(jobs, key=lambda job: -job.work)
    if len(jobs) == 1 and not jobs[0].work:  # quicker than starting a worker
        return in_turn(doing, jobs)
    with _interrupts_held():
        started = {pool.submit(_in_a_worker, job.run): job for job in jobs}
    unfinished = set(started)
    start = time.monotonic()
    while unfinished:
        log.info("%s: %d of %d done, %.0f s", doing, len(jobs) - len(unfinished), len(jobs), time.monotonic() - start)
        finished, unfinished = wait(unfinished, timeout=4, return_when="FIRST_EXCEPTION")
        for future in finished:
            started[future].keep(future.result())


@contextmanager
def workers() -> Iterator[Run]:
    """Run a pool of processes that all stop at once on an error or an interrupt."""
    size = min(usable_cores(), MOST)
    others = set(multiprocessing.active_children())
    environment = os.environ.copy()
    os.environ.update(ONE_THREAD)
    with ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _serve_the_parent) as pool:
        try:
            yield partial(_run, pool)
        except BrokenExecutor:
            raise OSError("a worker process was killed, perhaps for lack of memory; try again") from None
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise
        finally:
            os.environ.clear()
            os.environ.update(environment)
