#!/usr/bin/env bash
# Install the wheel by itself and use it outside the checkout.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/source"
cp -r pgcc pyproject.toml README.md LICENSE "$work/source"
cd "$work"
python -m venv core
core/bin/pip wheel --quiet --no-deps ./source
core/bin/pip install --quiet pgcc-*.whl  # as users do: the newest versions that it allows
rm -r source

if core/bin/pip freeze | grep -iE '^(torch|dvc|mlflow|scipy|pandas)'; then
    echo "the core install brought in the pipeline's packages" >&2
    exit 1
fi
core/bin/pgcc-phat estimate "$root/docs/example.flac" --spacing 0.2 --summary --json --plot plot.png |
    core/bin/python -c 'import json, sys; assert abs(json.load(sys.stdin)["angle_deg"] - 30) < 3'
test -s plot.png
mkdir batch
cp "$root/docs/example.flac" batch
core/bin/python -c 'import soundfile as s; s.write("batch/example.ogg", *s.read("batch/example.flac"))'
test "$(core/bin/pgcc-phat estimate batch --spacing 0.2 --summary | grep -c '^batch/')" = 2
core/bin/pgcc-phat arrays respeaker-usb-4 | grep -q mics_m
echo "the wheel works alone"
