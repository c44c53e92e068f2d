"""Which of the project's files a module imports, by reading the source."""

import ast
from functools import cache

from tests.signals import ROOT


def _file(module):
    path = module.replace(".", "/")
    return next((f for f in (f"{path}.py", f"{path}/__init__.py") if (ROOT / f).exists()), None)


@cache
def direct(file):
    """A package's `__init__.py` counts only where a name is taken from it."""
    found = set()
    for node in ast.walk(ast.parse((ROOT / file).read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            parent = _file(node.module)
            found |= {_file(f"{node.module}.{alias.name}") or parent for alias in node.names}
        elif isinstance(node, ast.Import):
            found |= {_file(alias.name) for alias in node.names}
    return found - {None}


def closure(*files):
    found, pending = set(), set(files)
    while pending:
        found.add(current := pending.pop())
        pending |= direct(current) - found
    return found


def files_in(dep):
    """The Python files that a file or folder stands for."""
    paths = (ROOT / dep).rglob("*.py") if (ROOT / dep).is_dir() else [ROOT / dep]
    return {path.relative_to(ROOT).as_posix() for path in paths if path.suffix == ".py"}
