"""Make a file of exercises from the package's own source, by leaving out the bodies and the type annotations."""

import ast
import inspect
from pkgutil import resolve_name
from typing import Any

from nnfinance.learn.equations import equations

HEADER = '''"""Exercises: write each function's body, then run `nnfinance exercises {method}` again to check them.

A function may call the others, and each is judged on its own. It must leave its arguments as they are.
Answers are marked against the package's own functions, so an edit to those changes the marks.
Here arrays have just the shapes given. In the package many also have a leading axis of runs, so if you copy an
answer there, write .mT for .T and count axes from the end.
"""

'''
IMPORTS = {  # beside NumPy
    "svr": "from dataclasses import dataclass\n\nimport numpy as np",
    "ica": "from dataclasses import dataclass\n\nimport numpy as np\n\nfrom nnfinance.ica import gaussian_mean",
    "marquardt": "import numpy as np\n\nfrom nnfinance.bp import hidden_delta, sigmoid_derivative",
}


def definitions(method: str) -> dict[str, Any]:
    """Give our functions and classes that a method's exercises ask for, by name."""
    found = {}
    for equation in equations(method):
        name = equation.name_in_module.partition(".")[0]
        found[name] = resolve_name(f"nnfinance.{equation.module}:{name}")
    return found


def text(method: str) -> str:
    """Give the text of a new file of exercises."""
    asked_for = {equation.name_in_module for equation in equations(method)}
    parts = [HEADER.format(method=method) + IMPORTS.get(method, "import numpy as np")]
    for ours in definitions(method).values():
        [node] = ast.parse(inspect.getsource(ours)).body
        if isinstance(node, ast.ClassDef):
            _empty_class(node, asked_for)
        elif isinstance(node, ast.FunctionDef):
            _empty_function(node)
        parts.append(ast.unparse(node))
    return "\n\n\n".join(parts) + "\n"


def _empty_function(node: ast.FunctionDef) -> None:
    node.decorator_list = []
    node.args.args = [ast.arg(argument.arg) for argument in node.args.args]
    node.returns = None
    node.body = _docstring(node) + ast.parse("raise NotImplementedError").body


def _empty_class(node: ast.ClassDef, asked_for: set[str]) -> None:
    """Keep the fields, and the methods that are asked for."""
    fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
    methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
    methods = [method for method in methods if f"{node.name}.{method.name}" in asked_for]
    for method in methods:
        _empty_function(method)
    node.bases = []
    node.body = [*_docstring(node), *fields, *methods]


def _docstring(node: ast.FunctionDef | ast.ClassDef) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []
