"""Shoebox rooms: where things stand, and their impulse responses."""
