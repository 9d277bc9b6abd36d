"""Imports run one way, so that a reader of one folder never has to enter those above it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import nnfinance

PACKAGE = Path(nnfinance.__file__).parent
EQUATIONS = ["bp", "rbf", "grnn", "kernels", "svr", "lssvm", "ica", "rhd", "pca", "marquardt", "metrics", "gradcheck"]
LOWEST_FIRST = [
    ["errors"],
    ["workers"],
    ["numerics"],
    EQUATIONS,
    ["forecast", "data"],
    ["studies"],
    ["report"],
    ["comparison", "learn"],
    ["evidence"],
    ["console", "cli", "__main__", "__init__"],
]
LEVEL = {name: level for level, names in enumerate(LOWEST_FIRST) for name in names}


def imports():
    """Map each module, named as in "data.prices", to those of ours that it imports, even only for types."""
    files = {}
    for file in PACKAGE.rglob("*.py"):
        files[".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")] = file
    found = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("nnfinance"):
                for alias in node.names:
                    name = f"{node.module}.{alias.name}".removeprefix("nnfinance.")
                    found[module].add(name if name in files else name.rpartition(".")[0])
    return found


def test_no_module_imports_from_a_folder_above_its_own():
    def level(module):
        return LEVEL[module.partition(".")[0]]

    assert [(module, used) for module, own in imports().items() for used in own if level(used) > level(module)] == []


def test_there_is_no_cycle():
    graph = imports()
    assert set(TopologicalSorter(graph).static_order()) == set(graph)  # it raises an error at a cycle
