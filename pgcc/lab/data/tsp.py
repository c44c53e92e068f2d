"""The TSP speech database (Peter Kabal, McGill University; BSD 2-clause)."""

import hashlib
import shutil
import time
import zipfile
from pathlib import Path, PurePosixPath

import requests
from tqdm import tqdm

from pgcc.errors import InputError
from pgcc.lab.common.storage import atomic_write

CHILDREN = {"CA", "CB"}  # without them the counts are the paper's
ATTEMPTS = 4
_ALTERNATIVES = (
    "Point corpus.tsp.archive at a copy of 48k.zip, or set corpus.source to folder "
    "and corpus.folder to any folder of speech."
)


def _check(archive: Path, sha256: str) -> None:
    with archive.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256.lower():
        raise InputError(f"its SHA-256 is {found}, not corpus.tsp.sha256")


def _download(url: str, archive: Path, sha256: str) -> None:
    with atomic_write(archive) as partial:
        with requests.get(url, stream=True, timeout=30) as response, partial.open("wb") as file:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with tqdm(desc=archive.name, total=size, unit="B", unit_scale=True) as progress:
                for chunk in response.iter_content(1 << 16):
                    progress.update(file.write(chunk))
        _check(partial, sha256)


def fetch(url: str, archive: Path, sha256: str, *, pause_s: float = 1) -> None:
    """Make sure that ``archive`` exists and has this checksum."""
    if archive.exists():
        try:
            return _check(archive, sha256)
        except InputError as error:
            raise InputError(
                f"{archive} is not the TSP archive: {error}. {_ALTERNATIVES}"
            ) from None
    for attempt in range(ATTEMPTS):
        time.sleep(pause_s * attempt)
        try:
            return _download(url, archive, sha256)
        except (requests.RequestException, InputError) as error:
            cause = error
    raise InputError(f"could not download {url} in {ATTEMPTS} tries: {cause}. {_ALTERNATIVES}")


def unpack(archive: Path, folder: Path) -> None:
    """Write the adults' recordings to ``folder/<speaker>/<utterance>.wav``."""
    try:
        with zipfile.ZipFile(archive) as members:
            for name in members.namelist():
                path = PurePosixPath(name.replace("\\", "/"))
                if path.is_absolute() or ".." in path.parts or ":" in name:
                    raise InputError(f"{archive} has a member outside its own folder: {name!r}")
                speaker = path.parent.name
                if (
                    path.suffix.lower() == ".wav"
                    and speaker not in CHILDREN
                    and len(path.parts) == 3
                ):
                    (folder / speaker).mkdir(exist_ok=True)
                    with (
                        members.open(name) as source,
                        (folder / speaker / path.name).open("wb") as file,
                    ):
                        shutil.copyfileobj(source, file)
    except zipfile.BadZipFile as error:
        raise InputError(f"{archive} is damaged: {error}") from None
