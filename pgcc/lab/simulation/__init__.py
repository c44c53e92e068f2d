"""Scenes: a talker in a room, stored as impulse responses and rendered to audio."""
