"""Runs a command, and turns its refusals and warnings into single lines."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from pgcc.cli import messages, recordings
from pgcc.cli.arguments import parser
from pgcc.cli.job import COMMANDS
from pgcc.cli.signals import Terminated
from pgcc.errors import InputError, cause_of


def _run(options: Namespace) -> None:
    if options.command in COMMANDS:
        return recordings.run(options)
    from pgcc.cli import devices  # late, so that the usual commands start sooner

    runs = {
        "arrays": devices.run_arrays,
        "score": devices.run_score,
        "calibrate": devices.run_calibrate,
    }
    runs[options.command](options)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name may fit no encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with messages.warnings_to(messages.warn):
            _run(options)
            sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        messages.refuse(cause_of(error))
        return 1
    except KeyboardInterrupt:
        return 130
    except Terminated:
        return 143
    return 0
