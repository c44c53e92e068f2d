"""The speech detector's network and its training."""
