"""Claps and knocks, whose first milliseconds come from the source and the rest from the walls."""

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import TINY, taper

_BLOCK = 32  # samples
_QUIET_BLOCKS = 4  # that a sudden sound is compared with
_SUDDEN = 30  # times their power
_OVER_LAST_FRAME = 8  # and times the mean before, or the end of a dropout would pass for one
_NEAR_LOUDEST = 1 / 8  # of the frame's loudest block
_LEAD, _DIRECT = 32, 96  # samples that are kept before its first block, and from there on
_SLOPE = 32  # samples
_DECAY, _RIPPLE = 0.85, 1.3  # an echo's power at most, against two frames before and one


class OnsetFocus:
    """Cuts a frame with a sudden sound down to its start, and tells the frames that follow for
    echoes, as long as they die away.

    A start too late in a frame to have reached every microphone counts in the next one.
    """

    def __init__(self, longest_lag: float, frame_length: int) -> None:
        self._kept = _LEAD + _DIRECT + _BLOCK * int(longest_lag // _BLOCK + 1)
        self._overlap = self._kept + _QUIET_BLOCKS * _BLOCK
        self._window = taper(self._kept, 2 * _SLOPE / self._kept)
        self._middle = slice(left := (frame_length - self._kept) // 2, left + self._kept)
        self._fits = self._overlap < frame_length and not frame_length % _BLOCK
        self._tail: Array | None = None
        self._level = 0.0
        self._fading: list[float] = []  # the last two frames' power, while an echo lasts

    def push(self, frames: Array) -> tuple[Array, Array]:
        """``(frames, microphones, length)`` to the same, and which frames are echoes."""
        echo = np.zeros(len(frames), bool)
        if not self._fits:
            return frames, echo
        tail = frames[:1, :, : -self._overlap - 1 : -1] if self._tail is None else self._tail
        self._tail = frames[-1:, :, -self._overlap :].copy()  # the first is like what came after

        own = _block_power(frames)
        earlier = np.concatenate([_block_power(tail), own[:-1, -self._overlap // _BLOCK :]])
        power, level = np.concatenate([earlier, own], axis=1), own.mean(axis=1)
        # Less the overlap, in which a sound of this frame may start.
        before = power[:, self._overlap // _BLOCK : -self._overlap // _BLOCK].mean(axis=1)
        before, self._level = np.append(self._level, before[:-1]), float(before[-1])
        blocks = _sudden_blocks(power, before, frames.shape[2] // _BLOCK)
        if not (self._fading or blocks.any()):
            return frames, echo
        focused = frames.copy()
        for index, block in enumerate(blocks.tolist()):
            if block:
                start = frames[index - 1, :, -self._overlap :] if index else tail[0]
                joined = np.concatenate([start, frames[index]], axis=1)
                focused[index] = 0
                focused[index, :, self._middle] = self._start(joined, block * _BLOCK)
                self._fading = [float(power[index, block:][: _DIRECT // _BLOCK * 4].mean())] * 2
            elif self._fading:
                older, newer = self._fading
                echo[index] = level[index] < min(_DECAY * older, _RIPPLE * newer)
                self._fading = [newer, float(level[index])] if echo[index] else []
        return focused, echo

    def _start(self, audio: Array, at: int) -> Array:
        quiet = audio[:, at - _QUIET_BLOCKS * _BLOCK : at].mean(axis=1, keepdims=True)
        return np.asarray((audio[:, at - _LEAD :][:, : self._kept] - quiet) * self._window)


def _block_power(audio: Array) -> Array:
    """``(frames, blocks)`` of the change from sample to sample, which leaves out offset and hum.

    It is a geometric mean over the channels, so their gains are no matter.
    """
    samples = audio.ravel()
    change = np.empty_like(samples)
    np.subtract(samples[1:], samples[:-1], out=change[1:])
    change[:: audio.shape[2]] = change[1 :: audio.shape[2]]
    sums = np.abs(change, out=change).reshape(-1, _BLOCK) @ np.ones(_BLOCK, np.float32)
    sizes = sums.reshape(*audio.shape[:2], -1)
    return np.asarray(np.exp(2 * np.log(sizes + TINY).mean(axis=1, dtype=float)))


def _sudden_blocks(power: Array, before: Array, count: int) -> Array:
    """Of each frame's first ``count`` blocks after the quiet ones, the one in which a loud sound
    suddenly starts; or 0. ``before`` is the power of the frame before."""
    quiet = sum(power[:, at : at + count] for at in range(_QUIET_BLOCKS)) / _QUIET_BLOCKS
    now, then = (power[:, at : at + count] for at in (_QUIET_BLOCKS, _QUIET_BLOCKS + 1))
    # A sound that starts at the end of a block shows fully only in the next.
    loud = np.maximum(now, then)
    least = np.maximum(_NEAR_LOUDEST * power.max(axis=1), _OVER_LAST_FRAME * before)
    sudden = (loud > _SUDDEN * quiet) & (now > loud / _SUDDEN) & (loud > least[:, None])
    return np.asarray(np.where(sudden.any(axis=1), sudden.argmax(axis=1) + _QUIET_BLOCKS, 0))
