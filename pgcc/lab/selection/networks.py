"""The trained networks that are scored."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pgcc.errors import InputError
from pgcc.lab.common import storage
from pgcc.lab.common.settings import Settings
from pgcc.models import runtime

HEARD_FILES = "heard_files_sha256"  # in an adapted model's card, under `training`


def heard_files(model: Path) -> set[str]:
    """The SHA-256 of each audio file that it was adapted on."""
    return set(runtime.load(model).card.training.get(HEARD_FILES, ()))


class TrainedNetwork(Settings):
    name: str
    about: str  # what it is, for the report
    sha256: dict[Path, str]  # of the model of each training seed
    barred: str | None = None  # why it may not be scored here

    @classmethod
    def of(cls, name: str, about: str, files: Iterable[Path]) -> Self:
        digests = {file: storage.sha256(file) for file in files}
        return cls(name=name, about=about, sha256=digests)

    @property
    def files(self) -> list[Path]:
        return list(self.sha256)

    def absolute(self) -> Self:
        """The same with paths that hold in a worker's folder too."""
        digests = {file.resolve(): digest for file, digest in self.sha256.items()}
        return self.model_copy(update={"sha256": digests})

    def unless_heard(self, audio_sha256: Iterable[str]) -> Self:
        """Barred if it was adapted on any of the files that have these hashes."""
        heard = set().union(*map(heard_files, self.files))
        if count := len(heard.intersection(audio_sha256)):
            return self.model_copy(update={"barred": f"adapted on {count} of these files"})
        return self

    def require_held_out(self, speakers: list[str]) -> None:
        for file in self.files:
            if heard := sorted(set(speakers) & set(runtime.load(file).card.speakers)):
                raise InputError(
                    f"{file.name} ({self.name}) cannot be scored on speakers "
                    f"that it trained on: {', '.join(heard[:5])}"
                )
