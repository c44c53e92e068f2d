"""Results in a Python session: printing, tables, plots, warnings and threads."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib.figure import Figure

import pgcc
from tests.signals import RATE, from_direction, planted

MICS = [(0.03, 0), (-0.03, 0.03), (-0.03, -0.03)]
QUICK = {"sample_rate": RATE, "method": "gcc-phat"}


@pytest.fixture(scope="module")
def track():
    return pgcc.estimate(np.pad(planted(4), [(8192, 0), (0, 0)]), spacing_m=0.2, **QUICK)


@pytest.fixture(scope="module")
def bearings():
    return pgcc.locate(from_direction(MICS, 222), mics_m=MICS, **QUICK)


def test_a_result_prints_as_one_line_with_its_answer(track, bearings):
    start, answer = repr(track).split("=")
    assert start == f"<Track: {len(track)} frames, {track.active.sum()} active, tdoa_ms"
    assert float(answer.rstrip(">")) == pytest.approx(0.25, abs=0.004)
    assert float(repr(bearings).split("azimuth_deg=")[1].rstrip(">")) == pytest.approx(222, abs=2)
    assert repr(pgcc.Stream(spacing_m=0.2, **QUICK).flush()) == "<Track: 0 frames, 0 active>"


def test_to_pandas_gives_the_commands_table(track, monkeypatch):
    table = track.to_pandas()
    assert list(table) == ["time_s", "tdoa_ms", "angle_deg", "std_ms", "active"]
    np.testing.assert_array_equal(table.tdoa_ms[table.active], track.tdoa_s[track.active] * 1e3)
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        track.to_pandas()


def test_plot_draws_the_answers(track, bearings, tmp_path):
    axes = Figure().add_subplot()
    assert track.plot(ax=axes) is axes
    np.testing.assert_array_equal(axes.lines[0].get_ydata(), track.tdoa_s * 1e3)
    assert axes.get_xlim()[0] < track.time_s[0]
    bearings.plot(tmp_path / "a.svg")
    assert "azimuth" in (tmp_path / "a.svg").read_text()
    with pytest.raises(pgcc.InputError, match="must end in"):
        track.plot(tmp_path / "talk.wav")


def test_every_recording_of_a_loop_warns_from_the_callers_line():
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("default")
        for _ in range(3):
            track = pgcc.estimate(np.zeros((RATE, 2)), spacing_m=0.2, **QUICK)
    assert [str(each.message) for each in shown] == 3 * [track.warnings[0]]
    assert {each.filename for each in shown} == {__file__}


def test_a_stream_refuses_a_second_thread_and_goes_on():
    stream, audio = pgcc.Stream(spacing_m=0.2, **QUICK), planted(4)

    with ThreadPoolExecutor(1) as other:

        class Interrupted:
            """A block during whose push the other thread tries too."""

            def __array__(self, dtype=None, copy=None):
                for attempt in other.submit(stream.push, audio), other.submit(stream.flush):
                    with pytest.raises(pgcc.InputError, match="another thread"):
                        attempt.result()
                return audio

        first = stream.push(Interrupted())
        second = other.submit(stream.push, audio).result()  # taking turns is fine
    assert len(first) + len(second) + len(stream.flush()) == 2 * len(audio) // 1024
