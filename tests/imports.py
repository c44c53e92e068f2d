"""Which of the project's files a stage imports, by reading the source."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Changing these cannot change a result, so no stage depends on them.
PLUMBING = {
    "pgcc/_types.py",
    "pgcc/errors.py",
    "pgcc/lab/parallel.py",
    "stages/paths.py",
    "stages/running.py",
}


def direct(file):
    names = set()
    for node in ast.walk(ast.parse((ROOT / file).read_text())):
        if isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {
                "pgcc.__init__" if alias.name == "pgcc" else alias.name for alias in node.names
            }
    return {path for name in names if (ROOT / (path := name.replace(".", "/") + ".py")).exists()}


def closure(file):
    found, pending = set(), {file}
    while pending:
        found.add(current := pending.pop())
        pending |= direct(current) - found
    return found
