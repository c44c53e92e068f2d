"""The talker network and its training."""
