"""How a command meets the terminal: its output, its progress, and what it says when it fails."""

import errno
import io
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from nnfinance.data.text import printable
from nnfinance.errors import Refusal, note_the_place


class UntilClosed:
    """A stream that drops its text once nobody reads it, as in `nnfinance read FILE | head`.

    The command then runs to its end, so its files are written and its exit status is true.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        with self._closing():
            self.stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._closing():
            self.stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    @contextmanager
    def _closing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
                raise
            with open(os.devnull, "w") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.stream.fileno())


@contextmanager
def attached() -> Iterator[None]:
    """Send progress to stderr, outlive a closed pipe, and clean up when told to terminate."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has Greek or Chinese
    with redirect_stdout(UntilClosed(sys.stdout)), redirect_stderr(UntilClosed(sys.stderr)):
        log = logging.getLogger("nnfinance")
        progress = logging.StreamHandler()
        log.addHandler(progress)
        log.setLevel(logging.INFO)
        usual = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the workers and staged files go too
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, usual)
            log.removeHandler(progress)


def explain(error: Exception) -> str:
    """Give a short message for a user's mistake, and the file and line for an error in the code."""
    if isinstance(error, FileNotFoundError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}; check the path")
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}")
    if isinstance(error, Refusal | OSError):
        return printable(str(error))
    if isinstance(error, MemoryError):
        return "this computer ran out of memory; use fewer rows, runs or units, or close other programs"
    note_the_place(error)
    lines = "".join(traceback.format_exception_only(error)).splitlines()
    return "\n".join(printable(line) for line in lines)
