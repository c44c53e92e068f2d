"""From each frame's fit to a verdict on an array's stated geometry."""

import math

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics import messages
from pgcc.diagnostics.faults import Progress, frames_to_warn
from pgcc.diagnostics.geometry_monitor import Fit
from pgcc.diagnostics.spells import Spells
from pgcc.diagnostics.stretch import StretchTally
from pgcc.geometry.limits import PLAINLY_STRETCHED
from pgcc.geometry.mic_array import MicArray

_MEMORY = 0.9  # the weight of the earlier fits, at each new one
_DOUBT, _TRUST = 0.5, 0.25  # the share of misfits at which doubt begins, and ends


class GeometryVerdict:
    def __init__(self, mics: MicArray) -> None:
        self._mics = mics
        self._judged_frames = self._misfit_frames = self._near_frames = 0
        self._misfit_share, self._in_doubt = 0.0, False
        self._spells, self._stretch = Spells(1), StretchTally(0.5)

    @property
    def borne_out(self) -> bool:
        """Whether the delays have been seen to fit, and have never put the geometry in doubt."""
        return self._judged_frames > 0 and not self._misfit_frames

    def distrusted(self, fit: Fit) -> Array:
        """The frames in which the geometry is in doubt. A verdict outlasts a pause."""
        self._stretch.add(fit.stretches[fit.stretches > PLAINLY_STRETCHED], len(fit.stretches))
        self._near_frames += int(fit.near.sum())
        distrusted = np.empty(len(fit.fits), bool)
        for frame, (fits, misfit) in enumerate(zip(fit.fits, fit.misfit, strict=True)):
            if fits or misfit:
                self._judged_frames += 1
                weight = max(1 - _MEMORY, 1 / self._judged_frames)
                self._misfit_share += weight * (misfit - self._misfit_share)
                self._in_doubt = self._misfit_share > (_TRUST if self._in_doubt else _DOUBT)
            distrusted[frame] = self._in_doubt
        self._misfit_frames += int(np.sum(distrusted & fit.misfit))
        self._spells.add(distrusted[:, None])
        return distrusted

    def warning(self, progress: Progress) -> str | None:
        judged, last = self._judged_frames, progress.last
        if self._spells.seen[0] or self._misfit_frames >= frames_to_warn(
            judged / 4, last, math.inf
        ):
            return messages.MISFIT
        if self._near_frames >= frames_to_warn(judged / 2, last):
            return messages.NEAR
        stretch = self._stretch.due(progress)
        return messages.array_stretched(self._mics, stretch) if stretch else None
