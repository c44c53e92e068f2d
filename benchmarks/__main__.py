"""``python -m benchmarks [row ...]`` prints a Markdown table. Run nothing else meanwhile."""

import sys

from benchmarks import command, library, pipeline, training

USUAL = {
    "arrays": library.arrays,
    "stream": library.stream,
    "locate": library.locate,
    "start": command.start,
    "hour": command.hour,
    "simulate": pipeline.simulate,
    "epoch": training.epoch,
    "idle": pipeline.idle,
}
ROWS = USUAL | {"memory": command.memory, "meeting": command.meeting, "scale": pipeline.scale}

if __name__ == "__main__":
    names = sys.argv[1:] or list(USUAL)
    if unknown := set(names) - ROWS.keys():
        sys.exit(f"error: no row {unknown.pop()}; there are {', '.join(ROWS)}")
    print("| Work | Ours | Baseline | | Ours / baseline |\n|---|---|---|---|---|")
    for name in names:
        for row in ROWS[name]():
            print(row, flush=True)
