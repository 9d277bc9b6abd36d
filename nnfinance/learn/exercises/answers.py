"""Load a student's file of answers, and call its functions safely."""

import ast
import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from unittest.mock import patch

import numpy as np

from nnfinance.errors import Refusal
from nnfinance.learn.calls import time_limit
from nnfinance.learn.equations import Call, Equation

SECONDS_TO_LOAD = 10.0  # enough for the file to import any library


def read(path: Path) -> str:
    """Decode the file as Python does."""
    refusal = Refusal(f"{path.name} is not in UTF-8, which Python needs. In your editor, save it as UTF-8.")
    try:
        source = decode_source(path.read_bytes())
    except (UnicodeDecodeError, SyntaxError):
        raise refusal from None
    if "\0" in source:  # UTF-16 has a zero byte in each ASCII character
        raise refusal
    return source


def _skip_breakpoint() -> None:
    print("breakpoint() is skipped here. To debug, call your function yourself on this input.")


class Answers:
    """The student's file, once it has run. Unlike an import, this never reads a stale cache."""

    def __init__(self, path: Path, source: str) -> None:
        self.path = path
        self.tree = ast.parse(source, path)
        for node in ast.walk(self.tree):
            if isinstance(node, ast.While):  # `time_limit` never hears from a loop that does nothing at all
                node.body.insert(0, ast.Expr(ast.Name("__name__", ast.Load())))
        ast.fix_missing_locations(self.tree)
        spec = spec_from_file_location(path.stem, path)
        assert spec is not None  # as for any path that ends in .py
        self.module = module_from_spec(spec)
        sys.modules[path.stem] = self.module  # where `dataclass` looks for it
        with time_limit(SECONDS_TO_LOAD, path):
            exec(compile(self.tree, path, "exec"), vars(self.module))

    def to(self, equation: Equation) -> Call | None:
        """Give the answer to one exercise, if the file has one."""
        try:
            return attrgetter(equation.name_in_module)(self.module)
        except AttributeError:
            return None

    def definition(self, answer: Call | None) -> ast.FunctionDef | None:
        """Find an answer's `def` in the file."""
        code = getattr(answer, "__code__", None)
        if code and code.co_filename == str(self.path):
            for node in ast.walk(self.tree):
                if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
                    return node
        return None

    def is_blank(self, answer: Call) -> bool:
        """Tell whether an answer's body does nothing."""
        node = self.definition(answer)
        if node is None:
            return False
        body = node.body[1:] if ast.get_docstring(node) else node.body
        return all(ast.unparse(statement) in ("pass", "...", "return", "return None") for statement in body)

    @contextmanager
    def running(self, seconds: float) -> Iterator[io.StringIO]:
        """Run answers under a time limit and without warnings, and collect what they print."""
        printed = io.StringIO()
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            patch.object(sys, "stdin", io.StringIO()),  # or a prompt would wait unseen
            patch.object(sys, "breakpointhook", _skip_breakpoint),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            time_limit(seconds, self.path),
        ):
            yield printed
