"""Reading a stage's own keys from params.yaml."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pgcc.errors import InputError, blaming
from pgcc.lab.common.settings import Settings
from stages.common import paths

_WORDING = {"extra_forbidden": "unknown key", "missing": "missing"}


def key(dotted: str) -> Any:
    """A field read from this key, spelled as in dvc.yaml: ``profiles.${profile}.train``."""
    return Field(alias=dotted)


class StageSettings(Settings):
    """Each field is read from the top-level key of its name, or from its `key`."""

    @classmethod
    def params(cls) -> list[str]:
        """What dvc.yaml must list as the stage's params."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def load(cls, path: Path = paths.PARAMS) -> Self:
        try:
            document = YAML(typ="safe").load(path)
        except YAMLError as error:
            raise InputError(f"{path} is not valid YAML: {error}") from None
        if not isinstance(document, dict):
            raise InputError(f"{path} holds no keys")
        profile = str(document.get("profile"))
        try:
            return cls.model_validate(cls._own(document, profile))
        except ValidationError as error:
            faults = "\n".join(f"{path}: {_described(fault)}" for fault in error.errors())
            raise InputError(faults.replace("${profile}", profile)) from None

    @classmethod
    def _own(cls, document: dict[str, Any], profile: str) -> dict[str, Any]:
        found = {}
        for dotted in cls.params():
            value: Any = document
            try:
                for name in dotted.split("."):
                    value = value[profile if name == "${profile}" else name]
            except (KeyError, TypeError):
                continue  # validation reports it as missing
            found[dotted] = value
        return found


def _described(fault: Any) -> str:
    cause = _WORDING.get(fault["type"], f"{fault['msg']} (found {fault['input']!r})")
    return f"{'.'.join(map(str, fault['loc']))}: {cause}"


def about(dotted: str) -> AbstractContextManager[None]:
    """Blame a refusal on this key."""
    return blaming(f"{paths.PARAMS}: {dotted}")
