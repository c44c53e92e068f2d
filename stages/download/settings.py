from pathlib import Path
from typing import Literal

from pgcc.lab.common.settings import Count, SampleRate, Settings
from stages.common.settings import StageSettings, key


class Tsp(Settings):
    archive: Path
    url: str
    sha256: str


class CorpusSource(Settings):
    source: Literal["folder", "tsp"]
    folder: Path
    tsp: Tsp


class Split(Settings):
    train: Count
    validation: Count
    test: Count


class DownloadSettings(StageSettings):
    corpus: CorpusSource
    sample_rate: SampleRate = key("signal.sample_rate")
    split: Split = key("profiles.${profile}.split")
