"""Scoring estimators on labelled recordings."""
