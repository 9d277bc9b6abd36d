import pytest

from nnfinance.data.reader import ReadOptions, read_prices


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Give a function that saves text or bytes as a file, and reads its prices."""
    folder = tmp_path_factory.mktemp("files")

    def read(content, name="prices.csv", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_prices(folder / name, ReadOptions(**options))

    return read
