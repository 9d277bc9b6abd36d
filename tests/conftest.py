from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=400)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"needs ../shared/{name}, which cannot be redistributed")
    return SHARED / name


@pytest.fixture(scope="session")
def papers_folder():
    return shared("data")


@pytest.fixture(scope="session")
def price_files():
    return shared("price-files")


@pytest.fixture(autouse=True)
def no_outside_data(monkeypatch, tmp_path_factory):
    """Keep every test away from the user's own cache, and from the real download host."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "empty-cache"))
    monkeypatch.delenv("NNFINANCE_DATA", raising=False)
    monkeypatch.setenv("NNFINANCE_MIRROR", tmp_path_factory.getbasetemp().as_uri())
