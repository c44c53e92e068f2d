"""Timings of pgcc beside a baseline in the same run."""

import stages  # noqa: F401  (turns telemetry off)
