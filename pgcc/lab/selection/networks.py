"""The trained networks that are scored."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pgcc.errors import InputError
from pgcc.lab.common.settings import Settings
from pgcc.models import runtime


class TrainedNetwork(Settings):
    name: str
    sha256: dict[Path, str]  # of the model of each training seed

    @classmethod
    def of(cls, name: str, files: Iterable[Path]) -> Self:
        digests = {file: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
        return cls(name=name, sha256=digests)

    @property
    def files(self) -> list[Path]:
        return list(self.sha256)

    def absolute(self) -> Self:
        """The same with paths that hold in a worker's folder too."""
        digests = {file.resolve(): digest for file, digest in self.sha256.items()}
        return self.model_copy(update={"sha256": digests})

    def require_held_out(self, speakers: list[str]) -> None:
        for file in self.files:
            if heard := sorted(set(speakers) & set(runtime.load(file).card.speakers)):
                raise InputError(
                    f"{file.name} ({self.name}) cannot be scored on speakers "
                    f"that it trained on: {', '.join(heard[:5])}"
                )
