"""Call code that a student wrote or edited: catch its errors, see what it runs, and stop it if it never ends."""

import inspect
import sys
import time
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from nnfinance.learn.equations import Call


class EndlessLoop(BaseException):
    """Code ran past its time limit. This is no `Exception`, so that the code cannot catch it by accident."""


def attempt(function: Call, *arguments: Any) -> Any:
    """Give the function's value, or the exception that it raises."""
    try:
        return function(*arguments)
    except (Exception, SystemExit, EndlessLoop) as error:
        return error


class Recorder:
    """Note, within a `with` block, which of some named functions are called."""

    def __init__(self, functions: Mapping[str, Call]) -> None:
        self.names = {getattr(inspect.unwrap(f), "__code__", None): name for name, f in functions.items()}
        self.called: set[str] = set()
        self.called_directly: set[str] = set()  # and not from within one of the functions
        self.depth = 0

    def __enter__(self) -> "Recorder":
        self.profiler_before = sys.getprofile()
        sys.setprofile(self._note)
        return self

    def __exit__(self, *_: object) -> None:
        sys.setprofile(self.profiler_before)

    def _note(self, frame: FrameType, event: str, _: Any) -> None:
        name = self.names.get(frame.f_code)
        if name and event == "call":
            self.called.add(name)
            if self.depth == 0:
                self.called_directly.add(name)
            self.depth += 1
        elif name and event == "return":
            self.depth -= 1


@contextmanager
def time_limit(seconds: float, file: Path) -> Iterator[None]:
    """Raise `EndlessLoop` at the first line of the file that runs after the time is up."""
    deadline = time.monotonic() + seconds
    filename = str(file)

    def watch(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code.co_filename != filename:
            return None
        if event == "line" and time.monotonic() > deadline:
            raise EndlessLoop(f"stopped after {seconds:g} seconds; does every loop end?")
        return watch  # which Python then calls for each line of this frame

    tracer_before = sys.gettrace()
    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(tracer_before)


def last_frame(error: BaseException, files: Collection[Path]) -> traceback.FrameSummary | None:
    """Find the last line in these files that the error came through."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in files]
    return frames[-1] if frames else None


def describe(error: BaseException, files: Collection[Path]) -> str:
    """Write out an error with the last line in these files that it came through, if there is one."""
    heading = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{heading} at {Path(error.filename).name}, line {error.lineno}: {error.msg}"
    frame = last_frame(error, files)
    if frame:
        heading += f" at {Path(frame.filename).name}, line {frame.lineno}, in {frame.name}"
    text = f"{heading}: {error}" if str(error) else heading
    return f"{text}\n    {frame.line}" if frame else text
