"""The TSP speech database (Peter Kabal, McGill University; BSD 2-clause)."""

import shutil
import zipfile
from pathlib import Path, PurePosixPath

import pooch
import requests

from pgcc.errors import InputError

CHILDREN = {"CA", "CB"}  # without them the counts are the paper's
ATTEMPTS = 4
_ALTERNATIVES = (
    "Point corpus.tsp.archive at a copy of 48k.zip, or set corpus.source to folder "
    "and corpus.folder to any folder of speech."
)


def fetch(url: str, archive: Path, sha256: str) -> None:
    """Make sure that ``archive`` exists and has this checksum."""
    if archive.exists():  # pooch would replace a file that does not match, and it may be the user's
        if (found := pooch.file_hash(str(archive))) != sha256.lower():
            raise InputError(
                f"{archive} is not the TSP archive: its SHA-256 is {found}, "
                f"not corpus.tsp.sha256. {_ALTERNATIVES}"
            )
        return
    store = pooch.create(
        archive.parent,
        base_url="",
        registry={archive.name: f"sha256:{sha256}"},
        urls={archive.name: url},
        retry_if_failed=ATTEMPTS - 1,
    )
    try:
        store.fetch(archive.name, downloader=pooch.HTTPDownloader(progressbar=True, timeout=30))
    except (requests.RequestException, ValueError) as error:
        raise InputError(
            f"could not download {url} in {ATTEMPTS} tries: {str(error).rstrip('.')}. "
            + _ALTERNATIVES
        ) from None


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
