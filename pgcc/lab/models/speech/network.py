"""The speech detector: convolutions along the mel bands, then a recurrent layer over time."""

from torch import Tensor, nn

from pgcc.speech.detector import LOOK_AHEAD, STATE
from pgcc.speech.features import BANDS, ROWS

_CHANNELS, _DROPOUT = 48, 0.1


class SpeechNet(nn.Module):
    """`SpeechFeatures` to the log-odds of speech in each frame, and in each of the `LOOK_AHEAD`
    frames before it as they look by now. So one pass serves live and offline methods alike."""

    learns_in_cpu_bf16 = False  # a recurrent layer gains no speed from it

    def __init__(self) -> None:
        super().__init__()
        self.spectrum = nn.Sequential(
            nn.Conv2d(ROWS, _CHANNELS, (1, 7), stride=(1, 2), padding=(0, 3)),
            nn.ReLU(),
            nn.Conv2d(_CHANNELS, _CHANNELS, (1, 5), stride=(1, 2), padding=(0, 2)),
            nn.ReLU(),
            nn.Conv2d(_CHANNELS, _CHANNELS, (1, 5), stride=(1, 2), padding=(0, 2)),
            nn.ReLU(),
            nn.Flatten(),
            nn.Dropout(_DROPOUT),
            nn.Linear(_CHANNELS * BANDS // 8, STATE),
            nn.ReLU(),
        )
        self.time = nn.GRU(STATE, STATE)
        self.read = nn.Linear(STATE, LOOK_AHEAD + 1)

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """``(frames, clips, ROWS, BANDS)`` and ``(1, clips, STATE)``."""
        heard = self.spectrum(features.reshape(-1, ROWS, 1, BANDS))
        states, state = self.time(heard.view(-1, features.shape[1], STATE), state)
        return self.read(states), state
