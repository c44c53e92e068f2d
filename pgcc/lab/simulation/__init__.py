"""Rooms, scenes and their audio."""
