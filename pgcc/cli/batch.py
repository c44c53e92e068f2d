"""A command on many recordings, as one table with a ``file`` column."""

import sys
from argparse import Namespace
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial

from pgcc.cli import messages, signals
from pgcc.cli.job import Job, new_analysis
from pgcc.cli.progress import Progress
from pgcc.cli.turns import TurnsFile
from pgcc.cli.workers import in_order
from pgcc.errors import InputError, cause_of, require
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.io.audio import open_recording
from pgcc.output.tables import Table, names_of, rows_of
from pgcc.results import Series

_MOST_NAMED = 5  # of the bad files, in the last line


@dataclass(frozen=True)
class _Outcome:
    answers: Series | None = None  # with an error, those before it
    warnings: tuple[str, ...] = ()
    error: str | None = None


def _analyse(options: Namespace, file: str) -> _Outcome:
    warnings: list[str] = []
    try:
        with (
            messages.warnings_to(warnings.append),
            open_recording(file, None, options.raw) as recording,
        ):
            job = Job(new_analysis(options, recording.sample_rate), recording)
            parts = list(job)
    except (InputError, OSError) as error:
        return _Outcome(error=cause_of(error))
    except Exception as error:  # a fault of ours must not cost the other files either
        return _Outcome(error=repr(error))
    answers = parts[0].joined(parts)
    if job.error:
        return _Outcome(answers if len(answers) else None, tuple(warnings), cause_of(job.error))
    return _Outcome(answers, tuple(warnings))


def _about(file: str, message: str) -> str:
    is_named = message.removeprefix("cannot read ").startswith((f"{file} ", f"{file}: "))
    return message if is_named else f"{file}: {message}"


def _report(file: str, outcome: _Outcome, table: Table, *, summary: bool) -> None:
    if (answers := outcome.answers) is not None:
        rows = answers.summary_rows() if summary else rows_of(answers)
        table.write({"file": file, **row} for row in rows)
    for message in outcome.warnings:
        messages.warn(_about(file, message))
    if outcome.error:
        messages.refuse(_about(file, outcome.error))


def run(files: list[str], options: Namespace) -> None:
    require(
        not options.plot,
        "--plot draws one recording, and this is a batch; give one file, "
        "or --side-by-side if the files are the channels of one",
    )
    analysis = new_analysis(options, SAMPLE_RATE)  # refuses bad settings once, not for every file
    crashed = _Outcome(error="the process that read it crashed or ran out of memory")
    settings = Namespace(**vars(options) | {"files": None})  # sent along with every file
    turns, failed = TurnsFile(options, files) if options.rttm else None, []
    with (
        signals.aborting(),
        closing(Table(sys.stdout, "json array" if options.json else "csv")) as table,
        closing(Progress(len(files), "files")) as progress,
        closing(in_order(partial(_analyse, settings), files, crashed)) as outcomes,
    ):
        for file, outcome in zip(files, outcomes, strict=True):
            on_screen = outcome.warnings or outcome.error or sys.stdout.isatty()
            with progress.hidden() if on_screen else nullcontext():
                _report(file, outcome, table, summary=options.summary)
            if turns and outcome.answers is not None:
                turns.add(outcome.answers, file)
            progress.advance(1)
            if outcome.error:
                failed.append(file)
        if len(failed) < len(files):
            table.head_if_empty(["file", *names_of(analysis.flush(), summary=options.summary)])
    names = ", ".join(failed[:_MOST_NAMED]) + ", ..." * (len(failed) > _MOST_NAMED)
    require(not failed, f"{len(failed)} of {len(files)} files failed: {names}")
