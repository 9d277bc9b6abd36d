"""The documents under test, and the modules of equations that they describe."""

import importlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATTERNS = ["README.md", "walkthrough.md", "figures/README.md", "nnfinance/**/README.md", "tests/benchmarks/README.md"]
FILES = [file for pattern in PATTERNS for file in sorted(ROOT.glob(pattern))]
PAGES = {file.relative_to(ROOT).as_posix(): file.read_text("utf-8") for file in FILES}
MODULES = ("bp", "marquardt", "rbf", "grnn", "kernels", "svr", "lssvm", "ica", "rhd", "pca", "metrics")


def load(file):
    """Import a module by its path from the top of the repository."""
    return importlib.import_module(file.removesuffix(".py").replace("/", "."))
