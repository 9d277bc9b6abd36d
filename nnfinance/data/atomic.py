"""Write files so that, however the program ends, each one is whole."""

import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from nnfinance.errors import Refusal


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a temporary folder. `tempfile` would do, but on Windows it can retry for hours where access is denied."""
    scratch = parent / f".nnfinance-{uuid.uuid4().hex}"
    try:
        scratch.mkdir()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(parent)) from None
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Stage all the files, and then put each in its place in one step."""
    folder.mkdir(parents=True, exist_ok=True)
    with scratch_folder(folder) as scratch:
        for name, content in files.items():
            (scratch / name).write_bytes(content)
        for name in files:
            try:
                (scratch / name).replace(folder / name)
            except PermissionError as error:
                reason = "cannot replace it. If it is open in another program, such as Excel, close it and try again"
                raise PermissionError(error.errno, reason, str(folder / name)) from None


def create(path: Path, text: str) -> None:
    """Write a new file. Never replace one, and never leave half of one."""
    file = path.open("x", encoding="utf-8")
    try:
        with file:
            file.write(text)
    except BaseException as error:  # such as a full disk, or Ctrl-C
        path.unlink()
        if isinstance(error, OSError):
            raise Refusal(f"could not write {path}: {error.strerror or error}") from error
        raise
