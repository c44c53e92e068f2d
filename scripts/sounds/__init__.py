"""Rebuilds the sounds that are not speech from their public sources."""
