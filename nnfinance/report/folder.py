"""Write a set of files into a folder: all of them or none, and never over a file that is the user's own."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path


def check(folder: Path, openings: Mapping[str, str], companions: Iterable[str] = ()) -> None:
    """Refuse the folder if a named file does not begin as ours do, or a companion stands there without any of them."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise ValueError(f"{existing} is not a folder; choose another with --out")
    ours = [
        n
        for n, text in openings.items()
        if (folder / n).is_file() and (folder / n).read_bytes().startswith(text.encode())
    ]
    for name in [*openings, *(() if ours else companions)]:
        if name not in ours and (folder / name).exists():
            raise ValueError(f"{folder / name} was not written by nnfinance, so it is left alone; choose another --out")


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Stage the files, then swap them in. An error or an interrupt puts back what was there."""
    if folders := [name for name in files if (folder / name).is_dir()]:
        raise ValueError(f"{folder / folders[0]} is a folder; move it, or choose another with --out")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".nnfinance-") as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        try:
            for name in files:
                if (folder / name).exists():
                    (folder / name).replace(Path(scratch, f"old-{name}"))
                Path(scratch, name).replace(folder / name)
        except BaseException:
            for name in files:
                if Path(scratch, f"old-{name}").exists():
                    Path(scratch, f"old-{name}").replace(folder / name)
                elif not Path(scratch, name).exists():
                    (folder / name).unlink()
            raise
