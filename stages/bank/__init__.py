"""Random rooms for training our network."""
