"""The commands ``estimate`` and ``locate``."""

import argparse
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from pgcc._types import Array, Context
from pgcc.estimation import methods
from pgcc.estimation.analysis import Analysis, Options
from pgcc.estimation.array import array_analysis
from pgcc.estimation.pair import pair_analysis
from pgcc.geometry.array_file import chosen_array, chosen_pair
from pgcc.io.audio import Recording, open_recording
from pgcc.output import tables
from pgcc.output.plot import Picture
from pgcc.results import Series

_PROGRESS_AFTER_S = 2


def _with_progress(recording: Recording) -> Iterator[Array]:
    started, done = time.monotonic(), 0
    for block in recording.blocks:
        yield block
        done += len(block)
        if time.monotonic() - started > _PROGRESS_AFTER_S:
            break
    else:
        return
    from tqdm import tqdm  # late, so that short files start sooner

    layout, pause_s = "{l_bar}{bar}| {remaining} left", 0.2 if sys.stderr.isatty() else 10
    with tqdm(total=recording.samples, initial=done, bar_format=layout, mininterval=pause_s) as bar:
        for block in recording.blocks:
            yield block
            bar.update(len(block))


def _until_interrupted(blocks: Iterator[Array]) -> Iterator[Array]:
    """Ctrl-C is how a live recording ends; its summary and plot still follow."""
    stop = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield from takewhile(lambda _: not stop.is_set(), blocks)
    finally:
        signal.signal(signal.SIGINT, previous)


def _keeping(parts: Iterable[Series], kept: list[Series]) -> Iterator[Series]:
    for part in filter(len, parts):
        kept.append(part)
        if len(kept) % 1024 == 0:  # a live stream makes one small part a frame
            kept[:] = [part.joined(kept)]
        yield part


def run(options: argparse.Namespace) -> None:
    live = options.files == ["-"]
    context: Context = "causal" if live else "offline"
    method = methods.resolve(options.method or f"pgcc-{context}", context)
    picture = Picture(options.plot) if options.plot else None
    with open_recording(options.files, None) as recording:
        on_scores = picture.add if picture else None
        settings = Options(method, options.speed_of_sound, options.gate, live, on_scores)
        analysis: Analysis[Any]
        if options.command == "estimate":
            mics = chosen_pair(options.array, options.spacing, options.channels)
            analysis = pair_analysis(mics, recording.sample_rate, settings)
        else:
            mics = chosen_array(options.array, options.mic, options.channels)
            analysis = array_analysis(mics, recording.sample_rate, settings)
        blocks = _until_interrupted(recording.blocks) if live else _with_progress(recording)
        parts: Iterator[Series] = analysis.run(replace(recording, blocks=blocks))
        kept: list[Series] = []
        if options.summary or picture:
            parts = _keeping(parts, kept)
        if options.summary:
            for _ in parts:
                pass
            tables.write_summary(kept[0].joined(kept), sys.stdout, as_json=options.json)
        else:
            tables.write_frames(parts, sys.stdout, as_json=options.json, live=live)
    sys.stdout.flush()
    if picture:
        picture.save(kept[0].joined(kept), analysis.grid, analysis.frame_s)
