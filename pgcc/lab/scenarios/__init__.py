"""Test scenarios: their conditions, their scenes, and the labelled recordings that these make."""
