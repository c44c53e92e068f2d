"""Examples to the talker network."""
