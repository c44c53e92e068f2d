from typing import Annotated

from pydantic import StringConstraints

from pgcc.lab.common.settings import Settings
from stages.common.settings import StageSettings

Line = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f]{1,250}$")]


class Mlflow(Settings):
    experiment: Line = "pgcc"
    artifacts: Line | None = None


class PublishSettings(StageSettings):
    mlflow: Mlflow = Mlflow()
