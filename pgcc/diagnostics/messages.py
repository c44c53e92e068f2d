"""The wording of warnings."""

from pgcc.diagnostics.faults import Fault, Progress
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.shape import Shape

TOO_FEW = "the microphones that are not dead are too few, or in a line, to tell an azimuth"
MISFIT = (
    "the delays between the channels fit no direction, so frames are left inactive: check the "
    "order of the channels, the coordinates, and that the channels are in sync; "
    "pgcc-phat calibrate measures all three"
)
NEAR = (
    "the source is near, among the microphones or next to them: its azimuth is seen from their "
    "centre, and is less sure the closer it is to that"
)
_UNRELATED = " The channels have nothing in common: is the sound too faint, or a microphone dead?"
_LEAK = "channel {} is only a faint copy of channel {}, with no delay; is its microphone unplugged?"
_SHARED = " The channels share a steady hiss or buzz with no delay, as wires pick up."
_LONGER = (
    "A housing or a head lengthens delays: check the size, give the body in an array file, "
    "or use pgcc-phat calibrate"
)


def fault(kind: Fault, first: int, second: int) -> str:
    both = f"channels {first} and {second}"
    return {
        Fault.SILENT: "the recording is silent",
        Fault.FIRST_DEAD: f"channel {first} is dead (silent while channel {second} is not)",
        Fault.SECOND_DEAD: f"channel {second} is dead (silent while channel {first} is not)",
        Fault.FIRST_FAINT: f"channel {first} is dead (faint, and unrelated to channel {second})",
        Fault.SECOND_FAINT: f"channel {second} is dead (faint, and unrelated to channel {first})",
        Fault.FIRST_LEAK: _LEAK.format(first, second),
        Fault.SECOND_LEAK: _LEAK.format(second, first),
        Fault.IDENTICAL: f"{both} are identical, so they carry no delay; "
        "is this one microphone saved twice?",
        Fault.INVERTED: f"{both} have opposite polarity; invert one of them",
        Fault.BEYOND: f"the delay between {both} is beyond what their spacing allows; "
        "check the spacing (in metres), and that the channels are in order and in sync",
    }[kind]


def one_signal(which: str) -> str:
    return (
        f"{which} may be one signal, as from one microphone on several inputs, or stereo at a low "
        "bit rate; a talker equally far from the microphones, with next to no echo, sounds the same"
    )


def shared_fault(kind: Fault, pairs: list[tuple[int, int]]) -> str:
    """A fault of several pairs of channels."""
    others = [] if kind == Fault.SILENT else pairs[1:4]
    return fault(kind, *pairs[0]) + "".join(
        f"; likewise {one} and {other}" for one, other in others
    )


def unsynced(channels: tuple[int, ...], offsets_s: dict[tuple[int, int], float]) -> str:
    """Of the pair with the median offset, since a held note can mislead a single pair."""
    by_size = sorted(offsets_s.items(), key=lambda item: round(abs(item[1]), 3))
    (first, second), offset_s = by_size[(len(by_size) - 1) // 2]
    late, early = (first, second) if offset_s > 0 else (second, first)
    return (
        f"the channels are out of sync: channel {channels[late]} is about "
        f"{1e3 * abs(offset_s):.0f} ms later than channel {channels[early]}, beyond what their "
        "spacing allows; record on one clock, or give offsets_s in an array file"
    )


def left_out(channel: int) -> str:
    return f"channel {channel} is dead and is left out"


def is_about_mirror(message: str) -> bool:
    return "mirror_deg" in message


def mirror(shape: Shape, half_plane_deg: tuple[float, float] | None) -> str:
    if half_plane_deg is None:
        return (
            "the microphones are on a tilted board, which cannot tell its two sides apart: "
            "mirror_deg is the azimuth of the mirror image, which fits as well"
        )
    start_deg, end_deg = half_plane_deg
    layout, level = "on an upright board", ""
    if shape.kind == "line":
        layout, level = "in a line", "; a talker above or below it reads as nearer to broadside"
    return (
        f"the microphones are {layout}, which can only tell a half plane: "
        f"azimuths are given from {start_deg:.4g} to {end_deg:.4g} degrees, "
        f"and their mirror images (mirror_deg) fit as well{level}"
    )


def pair_stretched(spacing_m: float, stretch: float) -> str:
    return (
        f"the delay is beyond what a spacing of {spacing_m:.3g} m allows, by {stretch:.2f} times, "
        f"and would fit {stretch * spacing_m:.3g} m or more; such frames have their delay and no "
        f"angle, and other angles are too wide. {_LONGER}"
    )


def array_stretched(mics: MicArray, stretch: float) -> str:
    across_m = mics.across_m
    effect = "azimuths hold" if mics.shape.mirror is None else "azimuths lean away from broadside"
    return (
        f"the delays are {stretch:.2f} times what the geometry allows, and would fit an array "
        f"{stretch * across_m:.3g} m across or more, not {across_m:.3g} m; {effect}. {_LONGER}"
    )


def nothing_found(progress: Progress, *, speech: bool, related: bool, shared_noise: bool) -> str:
    if progress.too_high:
        return "found nothing: most of the sound lies above 8 kHz, and only the band below is used"
    cause = _SHARED if shared_noise else "" if related else _UNRELATED
    if speech:
        return f"found no speech; for other sounds use the method gcc-phat.{cause}"
    return f"found no sound that comes from one direction.{cause}"
