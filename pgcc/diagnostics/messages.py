"""The wording of warnings."""

from pgcc.diagnostics.faults import Fault

TOO_FEW = "the microphones that are not dead are too few, or in a line, to tell an azimuth"


def fault(kind: Fault, first: int, second: int) -> str:
    both = f"channels {first} and {second}"
    return {
        Fault.SILENT: "the recording is silent",
        Fault.FIRST_DEAD: f"channel {first} is dead (silent while channel {second} is not)",
        Fault.SECOND_DEAD: f"channel {second} is dead (silent while channel {first} is not)",
        Fault.FIRST_FAINT: f"channel {first} is dead (faint, and unrelated to channel {second})",
        Fault.SECOND_FAINT: f"channel {second} is dead (faint, and unrelated to channel {first})",
        Fault.IDENTICAL: f"{both} are identical, so they carry no delay; "
        "is this one microphone saved twice?",
        Fault.INVERTED: f"{both} have opposite polarity; invert one of them",
        Fault.BEYOND: f"the delay between {both} is beyond what their spacing allows; "
        "check the spacing (in metres), and that the channels are in sync",
    }[kind]


def shared_fault(kind: Fault, pairs: list[tuple[int, int]]) -> str:
    """A fault of several pairs of channels."""
    others = [] if kind == Fault.SILENT else pairs[1:4]
    return fault(kind, *pairs[0]) + "".join(
        f"; likewise {one} and {other}" for one, other in others
    )


def left_out(channel: int) -> str:
    return f"channel {channel} is dead and is left out"


def half_plane(line_deg: float) -> str:
    return (
        "the microphones are in a line, which can only tell a half plane: "
        f"azimuths are given from {line_deg:g} to {line_deg + 180:g} degrees, "
        "and their mirror images are as likely"
    )


def nothing_found(*, speech: bool, related: bool) -> str:
    cause = "" if related else " The channels have nothing in common: is a microphone dead?"
    if speech:
        return f"found no speech; for other sounds use the method gcc-phat.{cause}"
    return f"found no sound that comes from one direction.{cause}"
