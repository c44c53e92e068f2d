"""Which of the profile's scenarios can run."""

from pgcc.lab.data.corpus import audio_files
from pgcc.lab.simulation import measured
from pgcc.lab.simulation.config import RECORDED
from pgcc.lab.simulation.scenes import Condition, conditions
from stages.params import Params


def skipped(params: Params) -> dict[str, str]:
    """The scenarios that wait for the user's own recordings, each with its reason."""
    reasons = {}
    for name in params.sizes.scenarios:
        scenario = params.scenarios[name]
        if scenario.room == RECORDED and not (params.recorded.rooms / measured.TRUTH).exists():
            reasons[name] = f"the folder recorded.rooms has no {measured.TRUTH}"
        if scenario.noise == RECORDED and not audio_files(params.recorded.noise):
            reasons[name] = "the folder recorded.noise has no audio"
    return reasons


def selected(params: Params) -> list[Condition]:
    left_out = skipped(params)
    scenarios = {
        name: params.scenarios[name] for name in params.sizes.scenarios if name not in left_out
    }
    return conditions(scenarios, params.signal.spacing_m)
