"""The commands that analyse recordings."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from pgcc._types import Array
from pgcc.cli import signals
from pgcc.cli.inputs import batch_files, require_no_input
from pgcc.cli.job import COMMANDS, Job, keep, new_analysis
from pgcc.cli.progress import Progress
from pgcc.cli.turns import TurnsFile
from pgcc.io.audio import Recording, open_recording
from pgcc.io.files import STANDARD_INPUT
from pgcc.output.plot import Picture
from pgcc.output.tables import Form, Table, names_of, rows_of
from pgcc.results import Series


def run(options: Namespace) -> None:
    if files := batch_files(options):
        from pgcc.cli import batch  # late, so that one recording starts sooner

        batch.run(files, options)
    elif options.files == [STANDARD_INPUT]:
        with signals.ending_standard_input() as is_stopped:
            _run_one(options, is_stopped, live=True)
    else:
        _run_one(options, lambda: False, live=False)


def _form(options: Namespace, *, live: bool) -> Form:
    if not options.json:
        return "csv"
    by_line = COMMANDS[options.command].one_summary_row if options.summary else live
    return "json lines" if by_line else "json array"


def _watched(
    recording: Recording, progress: Progress, is_stopped: Callable[[], bool]
) -> Iterator[Array]:
    for block in recording.blocks:
        yield block
        progress.advance(len(block))
        if is_stopped():
            return


def _run_one(options: Namespace, is_stopped: Callable[[], bool], *, live: bool) -> None:
    picture = Picture(options.plot) if options.plot else None
    if picture:
        require_no_input(picture.path, options)
    turns = TurnsFile(options, options.files) if options.rttm else None
    kept: list[Series] = []
    with (
        open_recording(options.files, None, options.raw) as recording,
        closing(Table(sys.stdout, _form(options, live=live))) as table,
        closing(Progress(None if live else recording.samples)) as progress,
    ):
        on_scores = picture.add if picture else None
        analysis = new_analysis(options, recording.sample_rate, live=live, on_scores=on_scores)
        job = Job(analysis, replace(recording, blocks=_watched(recording, progress, is_stopped)))
        for part in job:
            if not options.summary:
                table.write(rows_of(part))
            if options.summary or picture or turns:
                keep(part, kept)
        if any(map(len, kept)) or (kept and not job.error):
            whole = kept[0].joined(kept)
            if options.summary:
                table.write(whole.summary_rows())
            if turns:
                turns.add(whole, options.files[0])
            if picture:
                picture.save(whole, analysis.grid, analysis.frame_s)
        if not job.error:
            table.head_if_empty(names_of(analysis.flush(), summary=options.summary))
    if job.error:
        raise job.error
