from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from nnfinance.data import sources

settings.register_profile(
    "quick", max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=400)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def papers_folder():
    """Find the papers' data in ../shared or else where `reproduce` does."""
    folder = sources.locate(SHARED / "data" if (SHARED / "data").is_dir() else None, download=False)
    return folder or pytest.skip("needs the papers' data: run `nnfinance reproduce --download`, or set NNFINANCE_DATA")


@pytest.fixture(scope="session")
def price_files():
    if not (SHARED / "price-files").is_dir():
        pytest.skip("needs ../shared/price-files, which cannot be redistributed")
    return SHARED / "price-files"


@pytest.fixture(autouse=True)
def no_outside_data(monkeypatch, tmp_path_factory):
    """Keep every test away from the user's own cache, and from the real download host."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "empty-cache"))
    monkeypatch.delenv("NNFINANCE_DATA", raising=False)
    monkeypatch.setenv("NNFINANCE_MIRROR", tmp_path_factory.getbasetemp().as_uri())
