"""What DVC leaves behind when an entry of a `foreach` goes: its outputs and its lock entry."""

import hashlib
import json
import re
import shutil
from collections.abc import Container, Mapping
from pathlib import Path

from ruamel.yaml import YAML

from pgcc.lab.common.storage import atomic_write

LOCK = Path("dvc.lock")


def _dvc_hash(path: Path) -> str:
    """As dvc.lock has it: a file's MD5, or that of a folder's listing."""
    if path.is_file():
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    listing = json.dumps([{"md5": _dvc_hash(path / name), "relpath": name} for name in names])
    return hashlib.md5(listing.encode(), usedforsecurity=False).hexdigest() + ".dir"


def _remove_output(path: Path, recorded_hash: str) -> None:
    if not path.exists():
        return
    if _dvc_hash(path) != recorded_hash:
        print(f"{path} is no longer used. It is kept, since it is not as the pipeline wrote it.")
        return
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
    print(f"{path} is no longer used, and is removed. DVC's cache still has it.")


def remove(entries: Mapping[str, Container[str]]) -> None:
    """``entries`` has the names that each `foreach` stage runs over now."""

    def is_gone(stage: str) -> bool:
        group, _, name = stage.partition("@")
        return group in entries and name not in entries[group]

    if not LOCK.exists():
        return
    # Parsing all of the file takes half a second, so look at the stages' names first.
    yaml, headings = YAML(), re.findall(r"(?m)^  \S.*:$", LOCK.read_text(encoding="utf-8"))
    if not any(map(is_gone, yaml.load("\n".join(headings)) or ())):
        return
    lock = yaml.load(LOCK)
    for stage in list(filter(is_gone, lock["stages"])):
        outputs = lock["stages"].pop(stage).get("outs", ())
        # Without a name it is from before the stage was a `foreach`, and its paths are still used.
        for output in outputs if "@" in stage else ():
            _remove_output(Path(output["path"]), output["md5"])
    with atomic_write(LOCK) as partial:
        yaml.dump(lock, partial)
