"""The training room to impulse responses."""
