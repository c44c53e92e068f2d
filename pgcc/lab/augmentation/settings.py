"""How often, and how strongly, each thing happens to a training clip.

The defaults trained the shipped weights. A `Range` is drawn from uniformly, and a chance is a
probability for each clip. Levels are in dB, against an utterance's mean power unless they say
otherwise; an utterance's loudest frame has about 8.
"""

from dataclasses import dataclass, field

Range = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Voice:
    """What makes a few speakers sound like many."""

    # One is picked. They shift pitch and pace alike, and each makes an FFT of a fast length.
    speeds: tuple[float, ...] = (0.84375, 0.9, 0.94921875, 1, 1, 1, 1, 1.0546875, 1.125, 1.2, 1.35)
    timbre_chance: float = 0.3  # of a random filter on the voice
    overlap_chance: float = 0.1  # of a second talker, elsewhere in the room
    overlap_db: Range = (-10, 5)


@dataclass(frozen=True, kw_only=True)
class Obstacles:
    """Bodies and surfaces that a shoebox lacks."""

    # Of a batch whose delays are longer than its stated spacing allows, and by how much.
    stretch_chance: float = 0.12
    stretch: Range = (1.05, 1.5)
    body_chance: float = 0.7  # that a body is the cause in one of its clips, and not a bad measure
    stated_body_chance: float = 0.08  # in the other batches, whose spacing allows for the body
    body_above_snr_db: float = 10
    # Beyond what a sphere does, at the far microphone and for a talker on the axis:
    shadow_db: Range = (-18, 0)  # of the treble
    bass_delay: Range = (0, 0.15)  # as a share of the delay
    blocked_chance: float = 0.04
    blocked_db: Range = (-18, -4)  # of the direct sound's treble
    blocked_corner_hz: Range = (200, 1500)
    reflection_chance: float = 0.05
    reflection_db: Range = (-4, 4)  # against the direct sound
    reflection_ms: Range = (0.7, 16)  # after it, on a log scale


@dataclass(frozen=True, kw_only=True)
class Noise:
    """A clip has either white noise, as simulations do, or the ambient noise of a real place."""

    # (share of the clips, range): buried speech, the usual, and a studio.
    snr_db: tuple[tuple[float, Range], ...] = ((0.27, (-17, 5)), (0.68, (0, 35)), (0.05, (35, 70)))
    # A talker under this is mostly a far one, so gets the one of two rooms with more echoes.
    far_below_snr_db: float = 10
    ambient_chance: float = 0.5
    recorded_chance: float = 0.6  # of a team's own noise in place of either, when adapting to it

    # The rest is about ambient clips. Their background is coloured noise.
    diffuse_chance: float = 0.7  # it comes from all around; else the channels are independent
    sensor_noise_db: Range = (-45, -10)  # white, against the background
    interferer_chance: float = 0.65  # of a noise source with a place of its own
    library_chance: float = 0.65  # that it plays a recording, if there are any
    library_speeds: tuple[float, ...] = (0.625, 0.75, 0.9, 1, 1, 1.125, 1.25, 1.5)
    rival_chance: float = 0.5  # that it is about as loud as the talker, whatever `snr_db` says
    rival_snr_db: Range = (-5, 8)
    background_db: Range = (-35, -3)  # against the interferer
    lowest_interferer_snr_db: Range = (-7, 7)  # a far louder interferer would hide the talker
    no_talker_chance: float = 0.15


@dataclass(frozen=True, kw_only=True)
class Microphones:
    """Imperfect microphones. The first three ranges scale random curves over frequency."""

    ambient_chance: float = 0.7  # that a clip with ambient noise goes through them
    white_chance: float = 0.15  # and one with white noise
    gain_mismatch: Range = (0, 0.15)  # between the two, as a share of the gain
    phase_mismatch_rad: Range = (0, 0.06)
    colouring_nepers: Range = (0, 0.5)  # the same in both
    low_pass_chance: float = 0.4
    # One is picked: muffled, a telephone, and wide band.
    low_pass_hz: tuple[Range, ...] = ((900, 3400), (3400, 4000), (4000, 8000))
    low_pass_slope: Range = (0.03, 0.3)  # its width, as a share of the cut-off
    high_pass_chance: float = 0.4  # where there is a low-pass
    high_pass_hz: Range = (100, 450)
    converter_noise_chance: float = 0.5  # it fills the band that the filters emptied
    converter_noise_db: Range = (-75, -35)  # against the clip


@dataclass(frozen=True, kw_only=True)
class Faults:
    dead_channel_chance: float = 0.03  # in a clip with ambient noise
    hum_chance: float = 0.08  # mains hum, the same in both channels
    hum_db: Range = (-25, 25)
    crosstalk_chance: float = 0.02  # of each channel leaking into the other
    crosstalk_db: Range = (-30, -12)
    shared_chance: float = 0.08  # of a hiss, a buzz or clicks in both channels, with no delay
    shared_db: Range = (-40, 3)
    shared_imbalance_db: Range = (-6, 0)
    opposed_chance: float = 0.3  # that it has opposite signs
    clipping_chance: float = 0.04
    clipping_level: Range = (0.03, 0.6)  # as a share of the clip's peak


@dataclass(frozen=True, kw_only=True)
class Labels:
    """Which frames count as speech, and which as none. Those between get no label.

    *Dry* is the talker's own signal, and *wet* is what reaches the first microphone.
    """

    speech_above_dry_db: float = -17
    speech_above_snr_db: float = -8  # wet, against the frame's noise
    pause_below_dry_db: float = -27
    pause_below_wet_db: float = -20


@dataclass(frozen=True, kw_only=True)
class Augmentation:
    voice: Voice = field(default_factory=Voice)
    obstacles: Obstacles = field(default_factory=Obstacles)
    noise: Noise = field(default_factory=Noise)
    microphones: Microphones = field(default_factory=Microphones)
    faults: Faults = field(default_factory=Faults)
    labels: Labels = field(default_factory=Labels)
