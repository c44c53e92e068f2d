from pgcc.lab.common.settings import Count, Seed, Settings
from pgcc.lab.rooms.room import Room, Spacing
from pgcc.lab.simulation.settings import TrainingConditions
from stages.common.settings import StageSettings, key


class SimulateSize(Settings):
    validation_scenes: Count


class SimulateTrainingSettings(StageSettings):
    seed: Seed
    spacing_m: Spacing = key("signal.spacing_m")
    room: Room = key("rooms.train")
    conditions: TrainingConditions = key("simulate")
    size: SimulateSize = key("profiles.${profile}.simulate")
