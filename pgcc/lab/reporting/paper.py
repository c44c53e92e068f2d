"""The paper: its protocol, and its Tables 1 to 4 (RMSE in ms)."""

CITATION = (
    'Daniele Salvati, Carlo Drioli and Gian Luca Foresti, "Time Delay Estimation for Speaker '
    'Localization Using CNN-Based Parametrized GCC-PHAT Features", Interspeech 2021.'
)
TITLES = {
    "noise": "Table 1: noise, no reverberation",
    "reverb": "Table 2: reverberation, little noise",
    "reverb_noise": "Table 3: reverberation and noise",
    "matrix_size": "Table 4: size of the feature matrix",
}
AVERAGED = ("noise", "reverb", "reverb_noise")  # the paper's headline is the mean over these
AVERAGED_CONDITIONS = 30
TABLE_4 = "matrix_size"
BASELINE, CNN = "gcc-phat", "pgcc-cnn"
SIGNAL = (0.2, 16_000, 64)  # spacing in m, sample rate, and a frame's duration in ms
SIZES = {"training utterances": 889, "test utterances": 389, "epochs": 50}
# The rest of its protocol, by the keys of a run's params.
SETTINGS: dict[str, object] = {
    "signal.sample_rate": 16_000,
    "signal.frame_length": 1024,
    "signal.spacing_m": 0.2,
    "rooms.train.size_m": [5, 4, 3],
    "rooms.train.array_m": [0.5, 2, 1.3],
    "rooms.train.distance_m": [1, 1],
    "rooms.test.size_m": [4, 7, 2.8],
    "rooms.test.array_m": [0.2, 2.9, 1.7],
    "rooms.test.distance_m": [0.5, 3],
    "rooms.test.wall_gap_m": 0.5,
    "simulate.snr_db": [0, 30],
    "simulate.rt60_s": [0, 0.7],
    "features.betas.b11": [tenths / 10 for tenths in range(11)],
    "networks.pgcc-cnn.features": "b11",
    "train.learning_rate": 0.001,
    "train.adam_betas": [0.9, 0.999],
    "train.batch_size": 128,
    **{
        f"scenarios.{name}.{key}": value
        for name in TITLES
        for key, value in {"room": "test", "talker": "still", "noise": "white"}.items()
    },
}

_RT60S = [tenths / 10 for tenths in range(1, 11)]
_CONDITIONS: dict[str, list[tuple[float, float]]] = {
    "noise": [(snr_db, 0) for snr_db in range(30, -20, -5)],
    "reverb": [(30, rt60_s) for rt60_s in _RT60S],
    "reverb_noise": [(5, rt60_s) for rt60_s in _RT60S],
    "matrix_size": [(10, 0.8)],
}
_COLUMNS = {
    ("noise", "pgcc-cnn"):
        "0.0707 0.0823 0.0965 0.1176 0.1422 0.1707 0.2017 0.2528 0.2993 0.3593",
    ("noise", "gcc-phat"):
        "0.1551 0.1524 0.1613 0.1781 0.2154 0.2613 0.3141 0.3744 0.4083 0.4621",
    ("reverb", "pgcc-cnn"):
        "0.0768 0.1024 0.1304 0.1671 0.1830 0.2096 0.2209 0.2392 0.2398 0.2502",
    ("reverb", "gcc-phat"):
        "0.1629 0.1963 0.2357 0.2766 0.2840 0.3180 0.3265 0.3426 0.3492 0.3584",
    ("reverb_noise", "pgcc-cnn"):
        "0.1749 0.1971 0.2153 0.2461 0.2551 0.2617 0.2804 0.2862 0.2924 0.3037",
    ("reverb_noise", "gcc-phat"):
        "0.2648 0.3029 0.3245 0.3539 0.3729 0.3780 0.3938 0.3985 0.4055 0.4130",
    ("matrix_size", "pgcc-cnn-b3"): "0.2808",
    ("matrix_size", "pgcc-cnn"): "0.2647",
    ("matrix_size", "pgcc-cnn-b21"): "0.2676",
    ("matrix_size", "gcc-phat"): "0.3779",
}  # fmt: skip

# By (scenario, estimator, SNR in dB, RT60 in s).
RMSE_MS = {
    (scenario, estimator, *condition): float(figure)
    for (scenario, estimator), column in _COLUMNS.items()
    for condition, figure in zip(_CONDITIONS[scenario], column.split(), strict=True)
}
