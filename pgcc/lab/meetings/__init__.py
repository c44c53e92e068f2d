"""Scenes with several talkers, and talkers who walk, round an array."""
