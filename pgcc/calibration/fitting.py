"""The simplest change to a stated array that explains measured times of arrival.

First the order of the channels; then, with or without a sphere and offsets, the rotation and the
scale; then each microphone's own position, and delays that depend on direction. The Bayesian
information criterion says how far down that list the measurements support.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pgcc._types import Array
from pgcc.calibration.measurement import Measurement
from pgcc.geometry.body import Sphere
from pgcc.geometry.mic_array import HARMONICS, MicArray, harmonics
from pgcc.geometry.vectors import angles_deg, wrapped

_TURNS_DEG = np.arange(-180, 180, 2.0)
_FINE_TURNS_DEG = np.arange(-20, 20.1, 0.25)
_SCALES = (0.3, 3)
_PRECISION_S = 2e-6  # no fit is taken to be closer than this
_MOST_PARAMETERS = 0.75  # of the measured values; the criterion fails as they run out
_AS_GOOD = 1.15  # orders whose errors are within this ratio fit alike
_RIDGE = 0.3  # keeps the free terms small at azimuths that no recording covers
_WIDEST_GAP_DEG = 100  # between labels, for delays that depend on direction


@dataclass(frozen=True)
class Fit:
    array: MicArray
    scale: float
    rotation_deg: float  # counter-clockwise, about the centre
    flipped: bool  # turned over about the x axis, before the rotation
    moved: bool = False  # whether microphones also have positions of their own


@dataclass(frozen=True)
class _Data:
    toward: Array  # (measurements, 3)
    arrivals_s: Array  # (measurements, microphones)
    speed_of_sound: float

    def residuals_s(self, mics: MicArray) -> Array:
        left = self.arrivals_s - mics.arrivals_s(self.toward, self.speed_of_sound)
        left -= mics.offsets_s or 0
        return np.asarray(left - left.mean(axis=1, keepdims=True))

    def turned_arrivals_s(self, mics: MicArray, turns_deg: Array) -> Array:
        """``(turns, measurements, microphones)``, each row about its mean."""
        toward = np.stack([self.toward @ _rotation(turn) for turn in turns_deg])
        times = mics.arrivals_s(toward, self.speed_of_sound)
        return np.asarray(times - times.mean(axis=2, keepdims=True))


def fit(stated: MicArray, measurements: list[Measurement], speed_of_sound: float) -> Fit:
    data = _data(measurements, speed_of_sound)
    bare = replace(stated, offsets_s=None, corrections_s=None)
    order, flipped, turn_deg = _channel_order(bare, data)
    data = replace(data, arrivals_s=data.arrivals_s[:, order])
    channels = tuple(stated.channel_numbers[index] for index in order)
    if stated.channels or channels != stated.channel_numbers:
        bare = replace(bare, channels=channels)
    count = data.arrivals_s.size - len(measurements)

    def criterion(candidate: tuple[Fit, int]) -> float:
        error = np.sum(data.residuals_s(candidate[0].array) ** 2) / count + _PRECISION_S**2
        return count * math.log(error) + candidate[1] * math.log(max(count, 8))

    candidates = _candidates(bare, data, flipped, turn_deg)
    most = max(_MOST_PARAMETERS * count, 2)
    best, _ = min((each for each in candidates if each[1] <= most), key=criterion)
    return replace(best, array=_rounded(_facing(best.array, data.toward)))


def errors_s(
    fitted: MicArray, stated: MicArray, measurements: list[Measurement], speed_of_sound: float
) -> Array:
    """The RMS of what ``fitted`` leaves unexplained in each measurement."""
    data = _data(measurements, speed_of_sound)
    order = [stated.channel_numbers.index(channel) for channel in fitted.channel_numbers]
    residuals_s = replace(data, arrivals_s=data.arrivals_s[:, order]).residuals_s(fitted)
    return np.asarray(residuals_s.std(axis=1))


def _data(measurements: list[Measurement], speed_of_sound: float) -> _Data:
    toward = np.array([each.toward for each in measurements])
    return _Data(toward, np.array([each.arrivals_s for each in measurements]), speed_of_sound)


def _rotation(turn_deg: float) -> Array:
    cos, sin = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _transformed(mics: MicArray, scale: float, turn_deg: float, flipped: bool) -> MicArray:
    matrix = scale * _rotation(turn_deg) * ((1, -1, -1) if flipped else 1)
    centre, body = np.mean(mics.mics_m, axis=0), mics.body
    if body:
        own = body.centre_m and tuple(centre + matrix @ (body.centre_m - centre))
        body = Sphere(scale * body.radius_m, own)
    return replace(mics, mics_m=centre + mics.centred_m @ matrix.T, body=body)


def _unit_variation(times: Array) -> Array:
    """``(..., measurements, microphones)`` without the channels' offsets and the array's size."""
    varying = times - times.mean(axis=-2, keepdims=True)
    return np.asarray(varying / (np.linalg.norm(varying, axis=(-2, -1), keepdims=True) + 1e-12))


def _channel_order(mics: MicArray, data: _Data) -> tuple[list[int], bool, float]:
    """Each microphone's column of the measurements, and roughly how the array lies."""
    measured, found = _unit_variation(data.arrivals_s), []
    stated = list(range(len(mics)))
    for flipped in (False, True):
        turned = data.turned_arrivals_s(_transformed(mics, 1, 0, flipped), _TURNS_DEG)
        for turn_deg, expected in zip(_TURNS_DEG, _unit_variation(turned), strict=True):
            costs = np.sum((expected[:, :, None] - measured[:, None]) ** 2, axis=0)
            found += [(costs, order, flipped, turn_deg) for order in (_assignment(costs), stated)]

    # A symmetric array fits in several orders; so do microphones above one another, if all the
    # talkers are level. Of those, take the one that changes least.
    enough = _AS_GOOD * min(_order_error(costs, order) for costs, order, *_ in found) + 0.02
    good = [
        (flipped, _restored(costs, order, enough), float(turn_deg))
        for costs, order, flipped, turn_deg in found
        if _order_error(costs, order) <= enough
    ]
    flipped, order, turn_deg = min(
        good, key=lambda each: (each[0], np.not_equal(each[1], stated).sum(), abs(each[2]))
    )
    return order, flipped, turn_deg


def _order_error(costs: Array, order: list[int]) -> float:
    return math.sqrt(costs[range(len(order)), order].sum())


def _restored(costs: Array, order: list[int], enough: float) -> list[int]:
    """The order with each microphone back on its stated channel where that fits well enough."""
    for mic in range(len(order)):
        trial = list(order)
        trial[order.index(mic)], trial[mic] = order[mic], mic
        if _order_error(costs, trial) <= enough:
            order = trial
    return order


def _assignment(costs: Array) -> list[int]:
    """A column for each row, the cheapest pairings first."""
    costs, columns = costs.copy(), [0] * len(costs)
    for _ in columns:
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        columns[row], costs[row], costs[:, column] = int(column), np.inf, np.inf
    return columns


def _candidates(
    mics: MicArray, data: _Data, flipped: bool, turn_deg: float
) -> Iterator[tuple[Fit, int]]:
    """Fits, each with its count of free parameters."""
    bodies = [mics.body]
    if mics.in_free_air and (sphere := mics.sphere_through()):
        bodies.append(sphere)
    spare = len(mics) - 1
    for body in bodies:
        housed = replace(mics, body=body)
        yield _rigid(housed, data, flipped, turn_deg, with_offsets=False), 2
        rigid = _rigid(housed, data, flipped, turn_deg, with_offsets=True)
        yield rigid, 2 + spare
        for highest in range(1, _highest_harmonic(rigid.array, data.toward) + 1):
            if refined := _refined(rigid, data, highest):
                yield refined[0], 2 + spare * refined[1]


def _rigid(
    mics: MicArray, data: _Data, flipped: bool, turn_deg: float, *, with_offsets: bool
) -> Fit:
    """The best rotation near ``turn_deg``, and the best scale."""
    turns_deg = turn_deg + _FINE_TURNS_DEG
    expected = data.turned_arrivals_s(_transformed(mics, 1, 0, flipped), turns_deg)
    if with_offsets:
        expected -= expected.mean(axis=1, keepdims=True)
    shared, power = (
        np.sum(expected * data.arrivals_s, axis=(1, 2)),
        np.sum(expected**2, axis=(1, 2)),
    )
    best = np.argmax(shared / np.sqrt(power))
    scale = float(np.clip(shared[best] / power[best], *_SCALES))
    turn_deg = float(wrapped(turns_deg[best]))
    array = _transformed(mics, scale, turn_deg, flipped)
    if with_offsets:
        array = replace(array, offsets_s=data.residuals_s(array).mean(axis=0))
    return Fit(array, scale, turn_deg, flipped)


def _highest_harmonic(mics: MicArray, toward: Array) -> int:
    """The labels must surround the array for its delays to be free in every direction."""
    if mics.shape.kind == "line":
        toward = np.concatenate([toward, mics.shape.mirrored(toward)])
    azimuths = np.unique(angles_deg(toward)[0].round())
    if np.diff(azimuths, append=azimuths[0] + 360).max() > _WIDEST_GAP_DEG:
        return 1
    return min(max(HARMONICS), (len(azimuths) - 2) // 2)


def _refined(rigid: Fit, data: _Data, highest: int) -> tuple[Fit, int] | None:
    """With what is left over as a Fourier series in azimuth, and its terms for each microphone.

    None if that makes an impossible array.
    """
    mics, orders = rigid.array, range(1, max(HARMONICS) + 1)
    basis = np.eye(2 * len(orders))[:, : 2 * highest]
    if (mirror := mics.shape.mirror) is not None and mics.shape.kind == "line":
        # Only terms that are alike on both sides, since the line cannot tell which it hears.
        along = harmonics(np.cross(mirror, [0, 0, 1]), orders)
        basis = (basis * along[:, None]).reshape(len(along), highest, 2).sum(axis=2)
    design = np.column_stack([np.ones(len(data.toward)), harmonics(data.toward, orders) @ basis])
    normal = design.T @ design + _RIDGE * np.eye(design.shape[1])
    weights = np.linalg.solve(normal, design.T @ data.residuals_s(mics))
    series = (basis @ weights[1:]).T
    shifts_m = np.pad(-data.speed_of_sound * series[:, :2], [(0, 0), (0, 1)])
    try:
        array = mics.replaced(
            mics_m=mics.mics_m + shifts_m,
            offsets_s=mics.offsets_s + weights[0],
            corrections_s=series[:, 2:] if highest > 1 else None,
        )
    except ValueError:
        return None
    return replace(rigid, array=array, moved=True), design.shape[1]


def _facing(mics: MicArray, toward: Array) -> MicArray:
    """With the front toward the labels, if it has two sides and they favour one."""
    if mics.shape.mirror is None:
        return mics
    sides = toward @ mics.shape.mirror
    if abs(sides.sum()) < 0.8 * np.abs(sides).sum():
        return mics
    front_deg = angles_deg(np.sign(sides.sum()) * mics.shape.mirror)[0]
    return replace(mics, front_deg=round(float(front_deg)) % 360)


def _rounded(mics: MicArray) -> MicArray:
    """To a hundredth of a millimetre, and the time that sound takes for it."""

    def rounded(values: object, decimals: int) -> Array | None:
        return None if values is None else np.round(np.array(values), decimals) + 0.0

    body = mics.body and Sphere(
        round(mics.body.radius_m, 5),
        mics.body.centre_m and tuple(round(each, 5) for each in mics.body.centre_m),
    )
    return MicArray(
        np.round(mics.mics_m, 5) + 0.0,
        channels=mics.channels,
        body=body,
        offsets_s=rounded(mics.offsets_s and np.subtract(mics.offsets_s, min(mics.offsets_s)), 8),
        corrections_s=rounded(mics.corrections_s, 8),
        front_deg=mics.front_deg,
    )
