"""Write files so that, however the program ends, each one is whole."""

import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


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
