from pathlib import Path

import pytest

from nnfinance.report import folder

OLD = {"a": b"old", "c": b"old", "notes.txt": b"the user's"}


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_files_are_replaced_and_others_kept(tmp_path):
    folder.write(tmp_path / "new" / "out", OLD)
    folder.write(tmp_path / "new" / "out", {"a": b"new"})
    assert contents(tmp_path / "new" / "out") == OLD | {"a": b"new"}


@pytest.mark.parametrize(("method", "call"), [("write_bytes", 1), *(("replace", call) for call in range(5))])
def test_an_interrupt_at_any_step_leaves_the_earlier_output(tmp_path, monkeypatch, method, call):
    folder.write(tmp_path, OLD)
    real, calls = getattr(Path, method), iter(range(99))

    def interrupted(*args):
        if next(calls) == call:
            raise KeyboardInterrupt
        return real(*args)

    monkeypatch.setattr(Path, method, interrupted)
    with pytest.raises(KeyboardInterrupt):
        folder.write(tmp_path, dict.fromkeys("abc", b"new"))
    assert contents(tmp_path) == OLD


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").write_text("")
    with pytest.raises(ValueError, match="out is not a folder"):
        folder.check(tmp_path / "out" / "deeper", {})
