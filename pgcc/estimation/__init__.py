"""Composes input, evidence, tracker, readout and diagnostics."""
