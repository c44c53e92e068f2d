"""The command ``pgcc-phat``."""

import argparse
import os
import re
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

from pgcc import __version__
from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.estimation import methods
from pgcc.estimation.analysis import Analysis, Options
from pgcc.estimation.array import array_analysis
from pgcc.estimation.pair import pair_analysis
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.io.audio import Recording, open_recording
from pgcc.output import tables
from pgcc.output.plot import Picture
from pgcc.results import Series

NAME = "pgcc-phat"
_PROGRESS_AFTER_S = 2


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # "--mic -0.02,0" is no option

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{NAME}: error: {message} (see {self.prog} --help)\n")


def _numbers(kind: type, example: str, *, several: bool = True) -> Any:
    def parse(text: str) -> Any:
        try:
            text = text.replace("\N{MINUS SIGN}", "-")
            return (
                [kind(part) for part in text.strip(" ()[]").split(",")] if several else kind(text)
            )
        except ValueError:
            raise argparse.ArgumentTypeError(f"expected {example}; got {text!r}") from None

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog=NAME, description="Where a talker is, from two or more microphones.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    estimate = commands.add_parser("estimate", help="the delay and angle at a pair of microphones")
    metres = _numbers(float, "metres with a decimal point and no unit, such as 0.2", several=False)
    estimate.add_argument(
        "--spacing",
        required=True,
        type=metres,
        metavar="METRES",
        help="between the two microphones",
    )
    locate = commands.add_parser("locate", help="the azimuth at an array of microphones")
    position = _numbers(float, "coordinates in metres, such as 0.05,0")
    locate.add_argument(
        "--mic",
        required=True,
        action="append",
        type=position,
        metavar="X,Y[,Z]",
        help="in metres; once a channel, in order",
    )
    for command in (estimate, locate):
        add = command.add_argument
        add(
            "files",
            nargs="+",
            metavar="FILE",
            help="one file, one a microphone, or - for WAV on standard input",
        )
        add(
            "--channels",
            type=_numbers(int, "channel numbers, such as 0,3"),
            metavar="A,B",
            help="counted from 0",
        )
        add(
            "--method",
            help=f"{', '.join(methods.NAMES)} or an .onnx file "
            "(default: pgcc-offline; pgcc-causal for -)",
        )
        add(
            "--speed-of-sound",
            type=float,
            default=SPEED_OF_SOUND,
            metavar="M_PER_S",
            help="default: %(default)g",
        )
        add("--summary", action="store_true", help="one answer for the recording")
        add("--json", action="store_true", help="JSON in place of CSV")
        add("--plot", type=Path, metavar="PNG", help="draw the evidence and the track")
        add(
            "--no-gate",
            dest="gate",
            action="store_false",
            help="give the best guess in inactive frames too",
        )
    return parser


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


def _run(options: argparse.Namespace) -> None:
    live = options.files == ["-"]
    context: methods.Context = "causal" if live else "offline"
    method = methods.resolve(options.method or f"pgcc-{context}", context)
    picture = Picture(options.plot) if options.plot else None
    with open_recording(options.files, None) as recording:
        on_scores = picture.add if picture else None
        settings = Options(method, options.speed_of_sound, options.gate, live, on_scores)
        analysis: Analysis[Any]
        if options.command == "estimate":
            mics = MicArray.pair(options.spacing, channels=options.channels)
            analysis = pair_analysis(mics, recording.sample_rate, settings)
        else:
            mics = MicArray(options.mic, channels=options.channels)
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


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(
                f"{NAME}: warning: {message}", file=sys.stderr
            )
            _run(options)
    except BrokenPipeError:  # the reader has all that it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        cause = (
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else error
        )
        print(f"{NAME}: error: {cause}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
