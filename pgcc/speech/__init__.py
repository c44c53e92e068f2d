"""The speech detector, which listens over time."""
