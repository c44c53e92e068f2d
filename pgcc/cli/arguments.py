"""The command's arguments."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from pgcc import __version__
from pgcc.errors import InputError
from pgcc.estimation import methods
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.io.raw import RawFormat

NAME = "pgcc-phat"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # "--mic -0.02,0" is no option

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{NAME}: error: {message} (see {self.prog} --help)\n")


def _numbers(kind: type, example: str, *, several: bool = True) -> Any:
    def parse(text: str) -> Any:
        try:
            plain = text.replace("\N{MINUS SIGN}", "-")
            return list(map(kind, plain.strip(" ()[]").split(","))) if several else kind(plain)
        except ValueError:
            raise argparse.ArgumentTypeError(f"expected {example}; got {text!r}") from None

    return parse


def _raw_format(text: str) -> RawFormat:
    try:
        return RawFormat.parse(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


_ARGUMENTS: dict[str, dict[str, Any]] = {
    "files": {
        "nargs": "+",
        "metavar": "FILE",
        "help": "a recording, a mono file for each microphone, or - for standard input; "
        "a folder or several recordings are a batch",
    },
    "--raw": {
        "type": _raw_format,
        "metavar": "FORMAT,RATE,CHANNELS",
        "help": "the audio has no header, and is for example s16le,48000,6",
    },
    "--side-by-side": {
        "action": "store_true",
        "help": "the files are the channels of one recording, even if they are not mono",
    },
    "folder": {
        "type": Path,
        "metavar": "FOLDER",
        "help": "holds recordings, labels.csv and array.toml",
    },
    "preset": {"nargs": "?", "metavar": "NAME", "help": "print this one's array file"},
    "--spacing": {
        "type": _numbers(
            float, "metres with a decimal point and no unit, such as 0.2", several=False
        ),
        "metavar": "METRES",
        "help": "between the two microphones",
    },
    "--mic": {
        "action": "append",
        "type": _numbers(float, "coordinates in metres, such as 0.05,0"),
        "metavar": "X,Y[,Z]",
        "help": "in metres; once a channel, in order",
    },
    "--array": {
        "metavar": "NAME_OR_FILE",
        "help": f"a preset (see {NAME} arrays) or a .toml array file",
    },
    "--channels": {
        "type": _numbers(int, "channel numbers, such as 0,3"),
        "metavar": "A,B",
        "help": "counted from 0",
    },
    "--method": {
        "help": f"{', '.join(methods.NAMES)} or an .onnx file "
        "(default: pgcc-offline; pgcc-causal for standard input)"
    },
    "--speed-of-sound": {
        "type": float,
        "default": SPEED_OF_SOUND,
        "metavar": "M_PER_S",
        "help": "default: %(default)g",
    },
    "--summary": {"action": "store_true", "help": "one answer for each recording or talker"},
    "--json": {"action": "store_true", "help": "JSON in place of CSV"},
    "--plot": {"type": Path, "metavar": "PNG", "help": "draw the evidence and the track"},
    "--rttm": {"type": Path, "metavar": "RTTM", "help": "write who spoke when to this file"},
    "--no-gate": {
        "dest": "gate",
        "action": "store_false",
        "help": "give the best guess in inactive frames too",
    },
    "--talkers": {"action": "store_true", "help": "rate talkers in place of locate"},
    "--play": {
        "type": Path,
        "metavar": "SPEECH",
        "help": "the recordings are impulse responses: play this file through them",
    },
    "--output": {
        "type": Path,
        "required": True,
        "metavar": "TOML",
        "help": "the array file to write",
    },
}
_ON_AUDIO = (
    "files --raw --side-by-side --channels --method --speed-of-sound "
    "--summary --json --plot --no-gate"
)
_ON_FOLDER = "folder --array --play --speed-of-sound --json"
# Each command's help, the arguments of which it needs exactly one, and its others.
_COMMANDS = {
    "estimate": ("the delay and angle at a pair of microphones", "--spacing --array", _ON_AUDIO),
    "locate": ("the direction at an array of microphones", "--mic --array", _ON_AUDIO),
    "talkers": ("several talkers at an array", "--mic --array", f"{_ON_AUDIO} --rttm"),
    "arrays": ("list the presets for --array", "", "preset --json"),
    "score": ("rate a method on a labelled folder", "", f"{_ON_FOLDER} --method --talkers"),
    "calibrate": ("make an array file from a labelled folder", "", f"{_ON_FOLDER} --output"),
}


def parser() -> argparse.ArgumentParser:
    whole = _Parser(prog=NAME, description="Where a talker is, from two or more microphones.")
    whole.add_argument("--version", action="version", version=__version__)
    whole.set_defaults(rttm=None)
    commands = whole.add_subparsers(dest="command", required=True)
    for name, (purpose, one_of, others) in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if one_of:
            group = command.add_mutually_exclusive_group(required=True)
            for argument in one_of.split():
                group.add_argument(argument, **_ARGUMENTS[argument])
        for argument in others.split():
            command.add_argument(argument, **_ARGUMENTS[argument])
    return whole
