"""Faults of a pair and of an array, and their wording."""
