"""Write a set of files into a folder: all of them or none, and never over a file that is the user's own."""

import tempfile
from collections.abc import Mapping
from pathlib import Path


def check(folder: Path, openings: Mapping[str, str]) -> None:
    """Refuse the folder if a file of one of these names does not begin as ours do."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise ValueError(f"{existing} is not a folder; choose another with --out")
    for name, opening in openings.items():
        path = folder / name
        if path.exists() and not (path.is_file() and path.read_bytes().startswith(opening.encode())):
            raise ValueError(
                f"{path} was not written by nnfinance, so it is left alone; choose another folder with --out"
            )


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
