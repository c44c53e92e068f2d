"""Runs a command, and turns its refusals and warnings into single lines."""

import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from pgcc.cli import recordings
from pgcc.cli.arguments import NAME, parser
from pgcc.errors import InputError, SignalWarning


def _run(options: Namespace) -> None:
    if options.command in ("estimate", "locate"):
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
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", SignalWarning)
            warnings.showwarning = lambda message, *_, **__: print(
                f"{NAME}: warning: {message}", file=sys.stderr
            )
            _run(options)
            sys.stdout.flush()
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
