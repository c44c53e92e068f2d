"""Estimators and peers on one labelled folder: ``python -m stages.score <name in recordings>``."""
