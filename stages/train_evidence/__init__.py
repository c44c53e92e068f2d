"""Speech and random rooms to our network."""
