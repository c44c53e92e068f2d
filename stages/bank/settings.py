from pydantic import Field

from pgcc.lab.common.settings import Count, Seed, Settings
from stages.common.settings import StageSettings, key


class BankSize(Settings):
    spacings: Count
    rooms: int = Field(ge=8)


class BankSettings(StageSettings):
    seed: Seed
    size: BankSize = key("profiles.${profile}.bank")
