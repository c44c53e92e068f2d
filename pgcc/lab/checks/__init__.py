"""Checks of outputs."""
